(** Tail position, as far as syntax shows it. *)

open Ppxlib

val positions : expression -> expression list
(** The expression itself, and those inside it whose value is its own with nothing left to do. They
    are the very nodes, for [List.memq]. *)

val of_function : Function_node.t -> expression list
(** The same for a function's body. *)

val callee : expression -> expression option
(** The function that an application calls, also through [@@] and [|>]. *)

val ends_in_call : expression -> bool
