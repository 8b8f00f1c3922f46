(** The attributes that we act on. Each may be spelled [landmark] or [tracer]. *)

open Ppxlib

(** What [[@landmark]] and [[@landmark name]] say. *)
type t = {
  name : expression option;
  loc : location;
  qualified : bool;  (** The default name has the module's path, as under [landmark]. *)
  promise : bool;  (** It is [[@tracer.lwt]]. *)
}

val implied : location -> t
(** That of auto mode. *)

val only : attributes -> attributes
(** Ours, unread. *)

val take : attributes -> t list * attributes
(** Ours, and the rest. *)

val take_off : attributes -> bool * attributes
(** Whether [[@tracer.off]] is among them, and the rest. *)

type directive = Auto of bool | Disable | Group of string

val directive : structure_item -> directive option
(** Of [[@@@landmark "auto"]] and its kin. *)

val is_derived : attributes -> bool
(** Whether these mark code that another preprocessor wrote. *)

val refuse_all : Ast_traverse.iter
(** Raises an error at the first of ours that it meets, outside extensions and derived code. *)
