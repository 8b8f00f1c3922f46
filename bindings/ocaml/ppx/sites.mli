(** The sites of one file. Those with a constant name are defined once, before all its code. *)

open Ppxlib

type t

val create : Filter.t -> t

val site : t -> loc:location -> group:string -> expression -> expression option
(** Code for the site with this name: a variable if the name is a literal, else a look-up. None
    if the filter leaves that literal out. *)

val definitions : t -> structure
(** What must come first in the file. It adds nothing to the file's interface. *)

val hidden : loc:location -> structure -> structure_item
(** Definitions that later code can use, and that stay out of the interface. *)
