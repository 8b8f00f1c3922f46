(** The flag [--inner]: timing the calls between the functions of one [let rec]. *)

open Ppxlib

val rewrite : (string * (string loc -> expression)) list -> expression -> expression
(** Given each function's name with what times a use of it, puts that in place of every use but a
    tail call. It leaves the code alone wherever the name might mean something else. *)
