(** An installed findlib package, as [ocamlfind] and [ocamlobjinfo] describe it. *)

exception Unusable of string

type t = {
  name : string;
  folders : string list;  (** Its own and those of all that it requires. *)
  units : string list;  (** The compilation units of its archives. *)
}

val find : string -> t
(** @raise Unusable with the cause and what to do. *)
