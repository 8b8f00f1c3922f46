(** Internal: phases whose body may perform effects. The build picks the implementation. *)

val run : Tracer_phase.t -> (unit -> 'a) -> 'a
