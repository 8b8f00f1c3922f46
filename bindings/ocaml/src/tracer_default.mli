(** Internal: opening and closing tracers, and which is the default. That is the newest of those
    from [start] still open; else the one of [TRACER_BASE] or of C code; else the fallback. *)

val mode : Tracer_handle.mode ref
(** The default tracer's, and [Off] without one. Only this module sets it. *)

val turn : int ref
(** A number that grows each time a default tracer is chosen, and 0 without one. *)

val current : Tracer_handle.t option ref
(** Only this module sets these two. *)

val get : unit -> Tracer_handle.t option
(** Also notices a default that C code has set. *)

val start : options:string -> string -> Tracer_handle.t
val close : Tracer_handle.t -> unit

(** Someone who needs a default tracer at all times, and to hear of each change. *)
type follower = {
  allocation : bool;
  cpu_time : bool;
  moved_to : Tracer_handle.t option -> unit;
      (** Called under {!Tracer_own.run} while the earlier default is still open and in force. *)
}

val follow : follower option -> unit
(** There is one follower at most. It hears at once of the present default, and [None] at the end.
    While there is one, a tracer that writes no file is the fallback. *)
