(** The flag [--filter]: libtracer reads the files and matches the patterns, as at run time. *)

type t

val read : string list -> (t, string) result
(** With no files, nothing is left out. *)

val leaves_out : t -> name:string -> group:string -> bool
