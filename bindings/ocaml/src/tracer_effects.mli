(** Internal: bodies that an effect may suspend. *)

val resumable :
  leave:('phase -> unit) -> reenter:('phase -> unit) -> 'phase -> (unit -> 'a) -> unit -> 'a
(** The body, which calls [leave] as it is suspended and [reenter] as it is resumed. *)
