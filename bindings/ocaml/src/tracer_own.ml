type work = int

external start : unit -> work = "caml_tracer_program_bytes"
external disown_since : work -> unit = "caml_tracer_disown_since"
external lock : unit -> unit = "caml_tracer_lock"
external unlock : unit -> unit = "caml_tracer_unlock" [@@noalloc]

let run work f =
  lock ();
  match f () with
  | result ->
      unlock ();
      disown_since work;
      result
  | exception failure ->
      unlock ();
      raise failure
