(** Timing the functions of one [let].

    The definitions stay as they were written, and a second [let] shadows them with wrappers. So
    their types and warnings cannot change, and recursive calls remain direct, and tail calls. *)

open Ppxlib

val name : value_binding -> string loc option
(** Of the variable that is bound, if the pattern is just that. *)

val shadows : rec_flag -> (value_binding * expression list) list -> value_binding list
(** Given each definition with its sites, the bindings of the second [let]: none if there is no
    site. A definition with a site must be a function with a {!name}. *)
