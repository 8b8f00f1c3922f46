(** Code that times other code, and leaves its type, its warnings and its result as they were. *)

open Ppxlib

(** [Resumable] code may be suspended by an effect. A [Promise] is timed until Lwt resolves it. *)
type style = Plain | Resumable | Promise

type t = { site : expression; style : style }

val ghost : location -> location

val silence : loc:location -> string -> attribute
(** Turns these warnings off. *)

val quiet : expression -> expression
(** Turns all warnings and alerts off, for code that has nothing of the user's inside. *)

val expression : is_tail:bool -> t -> expression -> expression
(** In a function's tail position, a call that ends it stays a tail call unless it is timed. *)

val parameters : expression -> arg_label list
(** Those written with [fun] and [function]; none if the expression is not a function. *)

val wrapper : t -> string loc -> expression -> expression
(** A function that times each full application of the function of that name and definition, or else
    makes a tail call. *)

val method_body : t -> expression -> expression
(** Times each full application, from inside: a method cannot be shadowed by a wrapper. *)
