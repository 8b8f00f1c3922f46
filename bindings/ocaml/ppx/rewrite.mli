(** The pass over a file. *)

type settings = {
  auto : bool;  (** Time every top-level function, and the file's initialisation. *)
  remove : bool;  (** Drop the written annotations. *)
  effects : bool;  (** Every phase may be suspended by an effect. *)
  inner : bool;  (** Also time the calls inside a [let rec]. *)
  group : string;  (** Of the phases, until the file names another. *)
  filter : Filter.t;
}

val file : settings -> path:string -> Ppxlib.structure -> Ppxlib.structure
(** An annotation that is not acted on is an error. *)

val interface : settings -> Ppxlib.signature -> unit
(** Nothing can be timed there, so any annotation is an error. *)
