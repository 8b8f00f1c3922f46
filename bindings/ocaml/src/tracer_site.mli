(** Phases of whichever tracer is the default. This is what the code written by [tracer.ppx] and
    [tracer-wrap] calls; it is not meant to be used by hand. *)

type t [@@immediate]

val define : name:string -> group:string -> file:string -> line:int -> t
(** Equal arguments give the same site, which is kept until exit. *)

val define_if_recording : name:string -> group:string -> file:string -> line:int -> t
(** For a name computed at each use. With no default tracer, a site that must not be kept. *)

val place : t -> string * string * int
(** The name, file and line. *)

val recording : unit -> bool
(** Whether there is a default tracer: one load and a test. *)

val is_on : t -> bool
(** The same, and the site is not known to be throttled: one load more. *)

(** {1 Timing}

    None of these allocates. *)

val enter : t -> unit
val leave : t -> unit

val leave_checked : t -> bool
(** The same, and false if the site was not the innermost one open on this thread. *)

val mismatched : unit -> t option
(** After [leave_checked] has given false: the site that was the innermost one, if any was open. *)

type 'a ticket [@@immediate]
(** Remembers whether a site was entered. ['a] is the type of the expression being timed. *)

val start : t -> 'a ticket
(** Enters the site if {!is_on}. *)

val finish : 'a ticket -> t -> 'a -> 'a
val abandon : 'a ticket -> t -> unit

val witness : 'a ticket -> 'a
(** Never called. In dead code, it hands the type that the context expects to the ticket, and so to
    the argument of {!finish}, whose constructors and fields may need it. *)

val mark : t -> unit
(** A call that takes no time. *)

external reraise : exn -> 'a = "%reraise"

val open_sites : unit -> t list
(** Those of this thread under the present default tracer, outermost first. *)

(** {1 Functions that work between their arguments} *)

val takes : int -> 'f -> bool
(** Whether the function is known to do nothing until it has that many arguments. *)

val stage : t -> 'f -> (unit -> 'a) -> 'a
(** [stage site f apply] runs [apply], which gives [f] one argument but not its last, as a slice of
    [site] that is not a call. *)
