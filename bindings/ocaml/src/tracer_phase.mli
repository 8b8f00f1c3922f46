(** Internal: phases. Nothing here but [define] allocates. *)

type pointer
type t = private { pointer : pointer; owner : Tracer_handle.t }

val define : Tracer_handle.t -> name:string -> group:string -> file:string -> line:int -> t
val enter : t -> unit

val reenter : t -> unit
(** Begins a further slice, which is not a call. *)

val leave : t -> unit
val run : t -> (unit -> 'a) -> 'a
