(** The attributes that we act on. Each may be spelled [landmark] or [tracer]. *)

open Ppxlib

(** What [[@landmark]] and [[@landmark name]] say. *)
type t = { name : expression option; loc : location }

val only : attributes -> attributes
(** Ours, unread. *)

val take : attributes -> t list * attributes
(** Ours, and the rest. *)

type directive = Auto of bool | Disable | Group of string

val directive : structure_item -> directive option
(** Of [[@@@landmark "auto"]] and its kin. *)

val is_derived : attributes -> bool
(** Whether these mark code that another preprocessor wrote. *)

val refuse_all : Ast_traverse.iter
(** Raises an error at the first of ours that it meets, outside extensions and derived code. *)
