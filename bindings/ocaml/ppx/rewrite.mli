(** The pass over a file. *)

type settings = {
  auto : bool;  (** Time every top-level function, and the file's initialisation. *)
  remove : bool;  (** Only drop the annotations. *)
  filter : Filter.t;
}

val file : settings -> path:string -> Ppxlib.structure -> Ppxlib.structure
(** An annotation that is not acted on is an error. *)

val interface : settings -> Ppxlib.signature -> unit
(** Nothing can be timed there, so any annotation is an error. *)
