(** The command [tracer-wrap]. *)
