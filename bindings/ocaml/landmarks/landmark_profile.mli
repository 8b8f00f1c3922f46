(** Internal: the graph that [Landmark] shows, kept up from snapshots of the default tracer. Call
    these under [Tracer_own.run]. *)

val start : allocation:bool -> cpu_time:bool -> recursive:bool -> unit
(** Also for a change of options. *)

val stop : unit -> unit

val generation : unit -> int
(** Changes whenever the default tracer may have. This one needs no lock. *)

val has_moved : unit -> bool
(** Whether that has changed since {!start}. *)

val sample : string -> float -> unit
val export : label:string -> Landmark_graph.graph

val export_and_reset : label:string -> Landmark_graph.graph
(** Nothing falls between the two. *)

val reset : unit -> unit
val merge : Landmark_graph.graph -> unit
val push : unit -> unit
val pop : unit -> unit
