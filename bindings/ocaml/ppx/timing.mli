(** Code that times other code, and leaves its type, its warnings and its result as they were. *)

open Ppxlib

val ghost : location -> location

val silence : loc:location -> string -> attribute
(** Turns these warnings off. *)

val quiet : expression -> expression
(** Turns all warnings and alerts off, for code that has nothing of the user's inside. *)

val expression : site:expression -> expression -> expression

val parameters : expression -> arg_label list
(** Those written with [fun] and [function]; none if the expression is not a function. *)

val wrapper : site:expression -> string loc -> arg_label list -> expression
(** A function that times each full application of the function of that name. With no default
    tracer, or once the site is throttled, it makes a tail call. *)

val method_body : site:expression -> expression -> expression
(** Times each full application, from inside: a method cannot be shadowed by a wrapper. *)
