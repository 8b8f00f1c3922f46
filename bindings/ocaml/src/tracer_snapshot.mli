(** Internal: the call paths of a tracer, with the binding's counters set apart from the user's. *)

type path = {
  parent : int;  (** The index of an earlier path. The root is the first. *)
  phase : int;  (** The same for the same phase, and 0 for the root. *)
  name : string;
  location : string;
  calls : int;
  ns : float;  (** This and the next three include the children's. *)
  cpu_ns : int;
  bytes : int;
  major_bytes : int;
  counters : (string * int) list;  (** What was added in this path itself, if not 0. *)
}

val take : Tracer_handle.t -> path array

val location : file:string -> line:int -> string
(** ["file:line"], or the file alone for line 0. *)

val split_location : string -> string * int
(** The inverse of {!val-location}, for any string. *)
