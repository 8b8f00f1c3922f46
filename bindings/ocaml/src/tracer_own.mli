(** Internal: the binding's own work, done by one thread at a time and left out of the program's
    allocation. *)

type work = int

val start : unit -> work
(** Separate from {!run}, so that the closure given to that is ours too. Allocates nothing. *)

val run : work -> (unit -> 'a) -> 'a
(** Calls may nest. *)

val disown : work -> unit
(** Leaves what was allocated since {!start} out, with no lock. *)
