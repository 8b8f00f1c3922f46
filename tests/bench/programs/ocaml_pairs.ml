(* ocaml_pairs HOW MODE PAIRS: the time and allocation of one empty phase.
   HOW is running, annotated or landmark. MODE is on, allocation or off. *)

let[@inline never] nothing () = ()
let[@landmark] [@inline never] annotated () = ()
let landmark = Landmark.register "landmark"

let loop_of how phase =
  match how with
  | "running" -> fun n -> for _ = 1 to n do Tracer.with_phase_running phase nothing done
  | "annotated" -> fun n -> for _ = 1 to n do annotated () done
  | "landmark" -> fun n -> for _ = 1 to n do Landmark.enter landmark; Landmark.exit landmark done
  | _ -> invalid_arg how

let words_of loop count =
  let before = Gc.minor_words () in
  loop count;
  Gc.minor_words () -. before

let measure loop pairs =
  let start = Landmark.clock () in
  let words = words_of loop pairs -. words_of loop 0 in
  let elapsed = Int64.(to_float (sub (Landmark.clock ()) start)) in
  Printf.printf "pair_ns %.3f\nworst_words %.0f\n" (elapsed /. float pairs) words

let recorded tracer =
  let open Tracer.Graph in
  total_number_of_calls (Tracer.graph tracer)

let () =
  let how = Sys.argv.(1) and mode = Sys.argv.(2) and pairs = int_of_string Sys.argv.(3) in
  let allocation = mode = "allocation" in
  let tracer = Tracer.start ~options:(if allocation then "allocation" else "") "out" in
  let loop = loop_of how (Tracer.phase tracer "running") in
  if mode = "off" then Tracer.close tracer
  else if how = "landmark" then
    Landmark.(
      start_profiling
        ~profiling_options:{ default_options with allocated_bytes = allocation; output = Silent }
        ());
  measure loop pairs;
  if mode <> "off" then assert (recorded tracer >= pairs);
  (* The archive is the C benchmark's business. *)
  flush stdout;
  Unix._exit 0
