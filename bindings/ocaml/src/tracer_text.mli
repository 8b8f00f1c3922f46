(** Internal: users' names and our figures, as text. Invalid UTF-8 becomes U+FFFD. *)

val for_terminal : string -> string
(** With control characters spelled out. *)

val json_string : string -> string
val json_float : float -> string

val duration : float -> string
(** Of nanoseconds, in the unit that reads best. *)

val size : float -> string
(** Of bytes, likewise. *)
