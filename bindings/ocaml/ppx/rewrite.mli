(** The pass over a file. *)

type settings = {
  auto : bool;  (** Time every top-level function, and the file's initialisation. *)
  remove : bool;  (** Only drop the annotations. *)
}

val file : settings -> path:string -> Ppxlib.structure -> Ppxlib.structure
