(** Internal: who is who among landmarks. Call these under [Tracer_own.run]. *)

type identity = { kind : Landmark_graph.kind; id : string; name : string; location : string }

val register : ?id:string -> location:string -> string -> Tracer_site.t
val find : string -> Tracer_site.t option

val is_registered : Tracer_site.t -> bool
(** False for the sites of annotated code. *)

val of_site : Tracer_site.t -> identity
val of_path : Tracer_snapshot.path -> identity

val named : Landmark_graph.kind -> string -> identity
(** Of the root, a counter or a sampler. *)
