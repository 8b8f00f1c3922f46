(* Without effects, a body cannot be suspended. *)
let run = Tracer_phase.run
