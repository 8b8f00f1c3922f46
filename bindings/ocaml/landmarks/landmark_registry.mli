(** Internal: who is who among landmarks. Call these under [Tracer_own.run]. *)

type identity = { kind : Landmark_graph.kind; id : string; name : string; location : string }

val register : ?id:string -> location:string -> string -> Tracer_site.Handle.t
val find : string -> Tracer_site.Handle.t option
val of_site : Tracer_site.Handle.t -> identity
val of_path : Tracer_snapshot.path -> identity

val open_path : unit -> identity list
(** The phases that are open on this thread, outermost first. *)

val named : Landmark_graph.kind -> string -> identity
(** Of the root, a counter or a sampler. *)
