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
