(* scenes NAME: one small program for each test of test_ocaml.py. Its trace is "out". *)

let timed tracer name body = Tracer.with_phase_running (Tracer.phase tracer name) body

let churn () =
  let kept = Array.make 20_000 [] in
  for i = 0 to 599_999 do kept.(i mod 20_000) <- [ i; i; i ] done

let collector tracer =
  timed tracer "allocates" churn;
  timed tracer "computes" (fun () -> for i = 1 to 1_000_000 do ignore (Sys.opaque_identity i) done);
  timed tracer "compacts" (fun () -> Tracer.with_gc_pause "compact" Gc.compact)

let metrics tracer =
  let phase = Tracer.phase ~group:"io" ~file:"load.ml" ~line:12 tracer "load" in
  Tracer.with_phase_running phase (fun () ->
      Tracer.add (Tracer.counter ~unit:"rows" tracer "read") 41;
      Tracer.set (Tracer.gauge tracer "depth") 2.5;
      Tracer.annotate tracer "file" "λ.csv");
  let fiber = Tracer.Track.create tracer "unnamed" in
  Tracer.Track.(
    rename fiber "fiber";
    begin_phase fiber phase;
    add fiber (Tracer.counter ~unit:"rows" tracer "read") 1;
    set fiber (Tracer.gauge tracer "depth") 3.5;
    annotate fiber "file" "b.csv";
    end_phase fiber phase;
    close fiber)

let threads tracer =
  let arrived = Atomic.make 0 in
  let meet () =
    Atomic.incr arrived;
    while Atomic.get arrived < 3 do Thread.yield () done
  in
  List.iter Thread.join (List.init 3 (fun _ -> Thread.create (timed tracer "work") meet))

let fork tracer =
  timed tracer "A" @@ fun () ->
  match Unix.fork () with
  | 0 -> timed tracer "B" (fun () -> exit 0)
  | child ->
      print_int child;
      ignore (Unix.wait ())

let leave tracer =
  timed tracer "A" (fun () ->
      ignore (Sys.opaque_identity (Array.make 99 0));
      exit 3)

(* The other thread can count only while this one has let go of the runtime lock. *)
let close tracer =
  let closing = ref false and turns = ref 0 and phase = Tracer.phase tracer "A" in
  let count () =
    while true do
      if !closing then incr turns;
      Unix.sleepf 1e-4
    done
  in
  ignore (Thread.create count ());
  for _ = 1 to 2_000_000 do Tracer.with_phase_running phase ignore done;
  closing := true;
  Tracer.close tracer;
  print_int !turns

let[@inline never] give_up () = if Sys.opaque_identity true then raise Exit
let fail tracer = timed tracer "A" give_up

let scenes =
  [ ("collector", collector); ("metrics", metrics); ("threads", threads); ("fork", fork);
    ("exit", leave); ("close", close); ("fail", fail) ]

let () = Tracer.with_tracer "out" (List.assoc Sys.argv.(1) scenes)
