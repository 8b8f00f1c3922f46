open Check

let timed tracer name body = Tracer.with_phase_running (Tracer.phase tracer name) body

let () =
  test "phases nest, recurse and return their results" @@ fun () ->
  in_memory @@ fun tracer ->
  int 7 (timed tracer "a" (fun () -> timed tracer "a" (fun () -> Tracer.depth tracer + 5)));
  timed tracer "a" (fun () -> timed tracer "b" ignore);
  strings [ "a 2"; "a/a 1"; "a/b 1" ] (paths tracer)

let[@inline never] thrower () = if Sys.opaque_identity true then raise Exit
let thrower_line = __LINE__ - 1

let () =
  test "an exception ends the phase and keeps its backtrace" @@ fun () ->
  let body tracer =
    ignore (raises (fun () -> timed tracer "a" thrower));
    int 0 (Tracer.depth tracer);
    timed tracer "a" thrower
  in
  match in_memory ~options:"allocation" body with
  | () -> holds "Exit was raised" false
  | exception Exit when Sys.backend_type = Bytecode -> () (* dune links it without locations *)
  | exception Exit ->
      let origin = (Option.get (Printexc.backtrace_slots (Printexc.get_raw_backtrace ()))).(0) in
      int thrower_line (Option.get (Printexc.Slot.location origin)).line_number

let () =
  test "a failure is an exception with the cause" @@ fun () ->
  let says part f =
    match raises f with
    | Tracer.Error message -> holds message (contains message ~part)
    | other -> raise other
  in
  says "colour" (fun () -> in_memory ~options:"colour" ignore);
  says "/dev/null" (fun () -> Tracer.with_tracer "/dev/null/trace" ignore);
  says "NUL" (fun () -> Tracer.with_tracer "a\000b" ignore);
  says "nonsense" (fun () -> in_memory (fun tracer -> Tracer.option tracer "nonsense"))

let () =
  test "what outlives its tracer does nothing" @@ fun () ->
  let handles t = Tracer.(t, phase t "a", counter t "c", gauge t "g", Track.create t "t") in
  let old, p, c, g, track = in_memory handles in
  in_memory @@ fun tracer ->
  int 1 (Tracer.with_phase_running p (fun () -> 1));
  int 2 (timed old "late" (fun () -> 2));
  Tracer.(begin_phase p; add c 1; set g 1.; annotate old "k" "v"; end_phase p);
  Tracer.Track.(begin_phase track p; switch old (Some track); close track; close (current old));
  Tracer.(pause old; unwind old 0; close old);
  strings [] (paths tracer)

let () =
  test "the default is the newest tracer still open" @@ fun () ->
  let is tracer = match Tracer.default () with Some t -> t == tracer | None -> false in
  let start () = Tracer.start ~options:"output=none" "" in
  let first = start () in
  let second = start () in
  in_memory (fun third -> holds "it is the third" (is third));
  holds "it is the second again" (is second);
  Tracer.close first;
  holds "it is still the second" (is second);
  Tracer.close second;
  holds "there is none" (Option.is_none (Tracer.default ()))

let () =
  test "pause, unwind, locations and counters show in the graph" @@ fun () ->
  in_memory @@ fun tracer ->
  let items = Tracer.counter tracer "items" and a = Tracer.phase ~file:"x.ml" ~line:3 tracer "a" in
  Tracer.pause tracer;
  timed tracer "unseen" ignore;
  Tracer.resume tracer;
  Tracer.begin_phase a;
  Tracer.add items 5;
  Tracer.begin_phase (Tracer.phase tracer "b\000c");
  Tracer.add items 2;
  Tracer.unwind tracer 0;
  strings [ "a 1"; "a/b\u{FFFD}c 1"; "a/b\u{FFFD}c/items 2"; "a/items 5" ] (paths tracer);
  string "x.ml:3" (node tracer "a").location;
  holds "a counter is of its kind" ((node tracer "items").kind = Counter);
  string "ROOT" (Tracer.Graph.root (Tracer.graph tracer)).name

let () =
  test "each track has its own stack, and a closed one records nothing" @@ fun () ->
  in_memory @@ fun tracer ->
  let open Tracer.Track in
  let fiber = create tracer "fiber" and job = Tracer.phase tracer "job" in
  begin_phase fiber job;
  timed tracer "main" ignore;
  switch tracer (Some fiber);
  timed tracer "step" ignore;
  switch tracer None;
  end_phase fiber job;
  reenter_phase fiber job;
  end_phase fiber job;
  close fiber;
  let _successor = create tracer "successor" in
  begin_phase fiber job;
  strings [ "job 1"; "job/step 1"; "main 1" ] (paths tracer)

let () =
  test "system threads that interleave do not nest in one another" @@ fun () ->
  in_memory @@ fun tracer ->
  let inner () = timed tracer "inner" Thread.yield in
  let work () = for _ = 1 to 50 do timed tracer "outer" inner done in
  List.iter Thread.join (List.init 4 (fun _ -> Thread.create work ()));
  strings [ "outer 200"; "outer/inner 200" ] (paths tracer)

let bytes tracer name = Float.to_int (node tracer name).allocated_bytes

let () =
  test "allocation is exact, across collections and free of our own" @@ fun () ->
  in_memory ~options:"allocation" @@ fun tracer ->
  let outer () =
    build_list 10;
    timed tracer "small" (fun () -> build_list 1000);
    timed tracer "large" (fun () -> build_list 300_000);
    timed tracer "array" (fun () -> ignore (Sys.opaque_identity (Array.make 9_999 0)));
    timed tracer "nothing" ignore;
    ignore (Sys.opaque_identity (Tracer.graph tracer))
  in
  timed tracer "outer" outer;
  let array = 10_000 * Sys.word_size / 8 in
  int (1000 * cell_bytes) (bytes tracer "small");
  int (300_000 * cell_bytes) (bytes tracer "large");
  int array (bytes tracer "array");
  int 0 (bytes tracer "nothing");
  (* Bytecode allocates even closed functions. *)
  if Sys.backend_type = Native then int ((301_010 * cell_bytes) + array) (bytes tracer "outer")

let () =
  test "two tracers measure allocation at once" @@ fun () ->
  in_memory ~options:"allocation" @@ fun first ->
  in_memory ~options:"allocation" @@ fun second ->
  let a = Tracer.phase first "a" and b = Tracer.phase second "b" in
  Tracer.(begin_phase a; build_list 1; begin_phase b; build_list 2);
  Tracer.(end_phase a; build_list 4; end_phase b);
  int (3 * cell_bytes) (bytes first "a");
  int (6 * cell_bytes) (bytes second "b")

let () =
  test "a phase allocates nothing" @@ fun () ->
  let check tracer =
    let phase = Tracer.phase tracer "a" and body () = () in
    let words_for count =
      let before = Gc.minor_words () in
      for _ = 1 to count do Tracer.with_phase_running phase body done;
      Gc.minor_words () -. before
    in
    float (words_for 0) (words_for 1000)
  in
  in_memory check;
  in_memory ~options:"allocation" check

let () =
  test "cpu-time leaves out sleep" @@ fun () ->
  in_memory ~options:"cpu-time" @@ fun tracer ->
  timed tracer "sleep" (fun () -> Unix.sleepf 0.1);
  timed tracer "spin" (fun () ->
      let until = Sys.time () +. 0.05 in
      while Sys.time () < until do () done);
  holds "sleep takes time" ((node tracer "sleep").time >= 1e8);
  holds "but no CPU" ((node tracer "sleep").sys_time < 0.02);
  holds "spinning does" ((node tracer "spin").sys_time > 0.02)

let () =
  test "gc_overhead is the share of the pauses" @@ fun () ->
  let began = Unix.gettimeofday () in
  in_memory @@ fun tracer ->
  Tracer.with_gc_pause "long" (fun () -> Unix.sleepf 0.05);
  let overhead = Tracer.gc_overhead tracer in
  let least = 0.05 /. (Unix.gettimeofday () -. began) in
  holds "it covers the pause" (overhead >= 0.9 *. least && overhead <= 1.);
  holds "so does a window" (Tracer.gc_overhead ~seconds:60. tracer > 0.)

let () =
  test "spans overlap, and count under their parent" @@ fun () ->
  in_memory @@ fun tracer ->
  let begin_ ?parent name = Tracer.Span.begin_ ?parent (Tracer.phase tracer name) in
  let first = begin_ "request" and second = begin_ "request" in
  let query = begin_ ~parent:first "query" in
  List.iter (Tracer.Span.end_ tracer) [ first; second; query; Tracer.Span.none ];
  strings [ "request 2"; "request/query 1" ] (paths tracer)
