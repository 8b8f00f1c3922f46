(* The classic example: 820 calls of "fact" and 5,150 of "fib".

     ocamlfind ocamlopt -package tracer -linkpkg classic.ml -o classic
     ./classic out && tracer report out *)

let rec fact phase n =
  Tracer.with_phase_running phase (fun () -> if n = 0 then 1. else float n *. fact phase (n - 1))

let rec fib phase n =
  Tracer.with_phase_running phase (fun () ->
      if n < 2 then n else fib phase (n - 1) + fib phase (n - 2))

let run tracer =
  let factorials = Tracer.with_phase tracer "fact" (fun phase -> Array.init 40 (fact phase)) in
  let fibonacci = Tracer.with_phase tracer "fib" (fun phase -> Array.init 16 (fib phase)) in
  Printf.printf "39! = %g, fib(15) = %d\n" factorials.(39) fibonacci.(15)

let () =
  (* An empty base stands for $TRACER_BASE. *)
  let base = if Array.length Sys.argv > 1 then Sys.argv.(1) else "" in
  try Tracer.with_tracer base run
  with Tracer.Error message ->
    prerr_endline ("classic: " ^ message);
    exit 1
