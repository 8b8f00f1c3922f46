(** The OCaml source that shadows a package's modules. *)

val file : out_channel -> group:string -> Plan.item list -> unit
