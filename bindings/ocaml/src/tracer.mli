(** Record when the phases of a program begin and end, as an OTF2 trace.

    {[
      Tracer.with_tracer "out/trace" @@ fun tracer ->
      Tracer.with_phase tracer "parse" @@ fun parse ->
      Tracer.with_phase_running parse (fun () -> parse_file path)
    ]}

    Everything is safe from any system thread or domain, and each has a track of its own. Whatever
    outlives its tracer does nothing. The collector's pauses are recorded in every tracer. *)

exception Error of string
(** A failure of the C library, with its message. *)

val version : string

(** {1 Tracers} *)

type t = Tracer_handle.t

val with_tracer : ?options:string -> string -> (t -> 'a) -> 'a
(** [with_tracer base f] calls [f] with a tracer whose files begin with [base], or with
    [TRACER_BASE] if that is empty, and writes the trace however [f] ends. Meanwhile it is the
    default tracer. [options] is a comma-separated list, such as ["allocation,output=profile"].
    @raise Error if the trace cannot be opened or written. *)

val start : ?options:string -> string -> t
(** The same without a scope: the tracer lasts until {!close} or the program's exit. *)

val close : t -> unit
(** Writes the trace, while other threads run. A second call does nothing.
    @raise Error if something could not be recorded or written. *)

val default : unit -> t option
(** Where annotated code records: the newest tracer still open, else that of [TRACER_BASE]. *)

val option : t -> string -> string
(** The value of an option, or of the key ["base"].
    @raise Error if the key is unknown or the tracer closed. *)

val pause : t -> unit
(** A phase is recorded if it began while its tracer was not paused. *)

val resume : t -> unit

(** {1 Phases} *)

type phase

val phase : ?group:string -> ?file:string -> ?line:int -> t -> string -> phase
(** Equal arguments give the same phase. [group] is a tag shared by phases. *)

val with_phase : t -> string -> (phase -> 'a) -> 'a
(** Calls the function with the phase of that name. It does not start the phase. *)

val with_phase_running : phase -> (unit -> 'a) -> 'a
(** Times the function. An exception ends the phase and goes on with its backtrace. This costs
    about two readings of the clock, and allocates nothing. *)

val with_phase_resumable : phase -> (unit -> 'a) -> 'a
(** For a body that performs effects. The phase is left while the body is suspended, and each
    resumption is a further slice of the same call. On OCaml 4 it is {!with_phase_running}. *)

val begin_phase : phase -> unit

val end_phase : phase -> unit
(** Closes the innermost open instance of the phase, and first whatever is open inside that. With
    no open instance it is dropped. The trace counts both repairs. *)

val depth : t -> int
(** How many phases are open on the current track. *)

val unwind : t -> int -> unit
(** Closes phases down to that depth. This is not counted as a repair. *)

(** {1 Counters, gauges and annotations}

    They count toward the phase that is open. *)

type counter
type gauge

val counter : ?unit:string -> t -> string -> counter
val add : counter -> int -> unit
val gauge : ?unit:string -> t -> string -> gauge
val set : gauge -> float -> unit

val annotate : t -> string -> string -> unit
(** [annotate tracer key text] *)

(** {1 Spans and channels} *)

(** Work that outlives a call, such as a request. Spans overlap freely, and one may end on any
    thread or domain. For Lwt, see [Tracer_lwt]. *)
module Span : sig
  type tracer := t
  type t = Tracer_handle.span

  val none : t

  val begin_ : ?parent:t -> phase -> t
  (** A call of the phase, under the call path of [parent], which may have ended. *)

  val end_ : tracer -> t -> unit
  (** Ending a span again is counted as a stray end, and harms nothing. *)

  val annotate : tracer -> t -> string -> string -> unit
  (** [annotate tracer span key text] *)
end

(** Who hands work to whom. A send and a receive with the same channel name and id are one message.
    An id may be used again: such messages match in order. *)
module Channel : sig
  type tracer := t
  type t

  val define : tracer -> string -> t

  val send : ?bytes:int -> t -> int -> unit
  (** [send channel id], before the work is handed over. *)

  val receive : t -> int -> unit
end

(** {1 Tracks} *)

(** Timelines for fibers and promises. One thread at a time may use a track. *)
module Track : sig
  type tracer := t
  type t

  val create : tracer -> string -> t

  val current : tracer -> t
  (** The calling thread's. It must not be used once its thread has ended, or it has been closed
      through another value. *)

  val switch : tracer -> t option -> unit
  (** Makes a track the calling thread's current one. [None] is the thread's own again. *)

  val rename : t -> string -> unit

  val close : t -> unit
  (** Closes what is open on the track. After that it records nothing. *)

  (** These act on the given track, whichever is current. They measure no allocation. *)

  val begin_phase : t -> phase -> unit

  val reenter_phase : t -> phase -> unit
  (** Begins a further slice of the phase, which is not a call. *)

  val end_phase : t -> phase -> unit
  val add : t -> counter -> int -> unit
  val set : t -> gauge -> float -> unit
  val annotate : t -> string -> string -> unit
end

(** {1 The collector} *)

val gc_overhead : ?seconds:float -> t -> float
(** The share, 0..1, of the last [seconds] (at most 900) spent in pauses; by default, of the whole
    run. *)

val with_gc_pause : string -> (unit -> 'a) -> 'a
(** Records the function as a pause of that name in every tracer. It is for the collections that
    the runtime does not announce: [with_gc_pause "compact" Gc.compact]. *)

(** {1 Call graphs} *)

module Graph = Tracer_graph

val graph : t -> Graph.graph
(** The call paths of all tracks so far, with open phases counted up to now.
    @raise Error if the tracer is closed. *)
