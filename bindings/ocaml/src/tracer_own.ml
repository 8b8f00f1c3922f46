type work = int

external start : unit -> work = "caml_tracer_program_bytes"
external stop_counting : work -> unit = "caml_tracer_own_begin"
external resume_counting : unit -> unit = "caml_tracer_own_end"
external lock : unit -> unit = "caml_tracer_lock"
external unlock : unit -> unit = "caml_tracer_unlock" [@@noalloc]

let finish () =
  resume_counting ();
  unlock ()

let run work f =
  lock ();
  stop_counting work;
  match f () with
  | result ->
      finish ();
      result
  | exception failure ->
      finish ();
      raise failure

let disown work =
  stop_counting work;
  resume_counting ()
