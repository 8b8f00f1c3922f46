(** What differs between versions of the compiler's libraries. *)

val desc : Types.type_expr -> Types.type_desc
