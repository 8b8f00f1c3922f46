(** Expressions written with [fun] or [function], whose nodes changed in ppxlib 0.36. *)

open Ppxlib

type t = {
  parameters : (arg_label * pattern) list;  (** Without that of a [function]. *)
  body : body;
}

and body = Expression of expression | Cases of cases

val view : expression -> t option
(** The body may be a further function. *)

val with_body : expression -> expression -> expression
(** The function with another body. In place of its cases goes a [fun]. *)
