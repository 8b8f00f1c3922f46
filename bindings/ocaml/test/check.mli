(** A small harness, so that the tests need nothing but a compiler. *)

val test : string -> (unit -> unit) -> unit
(** Runs a test at once. If any failed, the program ends with status 1. *)

val holds : string -> bool -> unit
val int : int -> int -> unit
(** The expected value comes first, here and below. *)

val float : float -> float -> unit
val string : string -> string -> unit
val strings : string list -> string list -> unit

val raises : (unit -> 'a) -> exn
val contains : string -> part:string -> bool

val written : (out_channel -> unit) -> string
val standard_error : (unit -> unit) -> string

val in_memory : ?options:string -> (Tracer.t -> 'a) -> 'a
(** With a tracer that writes no file. *)

val paths : Tracer.t -> string list
(** Each call path but the root, as ["outer/inner 3"] with its calls, sorted. *)

val node : Tracer.t -> string -> Tracer.Graph.node
(** The first of that name. *)

val cell_bytes : int
(** The size of a list cell: a header and two fields. *)

val build_list : int -> unit
(** Allocates that many cells, and nothing else. *)
