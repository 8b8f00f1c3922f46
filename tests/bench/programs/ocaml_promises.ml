(* ocaml_promises finalize|with_phase COUNT: the time for one promise, inside a span. *)

let () =
  let count = int_of_string Sys.argv.(2) and tracer = Tracer.start "out" in
  let around =
    if Sys.argv.(1) = "finalize" then fun body -> Lwt.finalize body Lwt.return
    else Tracer_lwt.with_phase "step"
  in
  let loop () =
    for _ = 1 to count do
      let promise, resolver = Lwt.wait () in
      let result = around (fun () -> promise) in
      Lwt.wakeup resolver ();
      assert (not (Lwt.is_sleeping result))
    done;
    Lwt.return ()
  in
  let start = Unix.gettimeofday () in
  ignore (Tracer_lwt.with_phase "all" loop);
  Printf.printf "pair_ns %.3f\n%!" ((Unix.gettimeofday () -. start) *. 1e9 /. float count);
  assert (Sys.argv.(1) = "finalize" || Tracer.Graph.total_number_of_calls (Tracer.graph tracer) > count);
  (* The archive is the C benchmark's business. *)
  Unix._exit 0
