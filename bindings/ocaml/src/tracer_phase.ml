module Handle = Tracer_handle

type pointer = int
type t = { pointer : pointer; owner : Handle.t }

external c_define : Handle.pointer -> string -> string -> string -> int -> pointer
  = "caml_tracer_phase_define"

(* The results mean nothing: see HOT_STUB. *)
external c_begin : pointer -> (int[@untagged])
  = "caml_tracer_phase_begin" "caml_tracer_phase_begin_native"
  [@@noalloc]

external c_end : pointer -> (int[@untagged])
  = "caml_tracer_phase_end" "caml_tracer_phase_end_native"
  [@@noalloc]

external c_reenter : Handle.pointer -> pointer -> unit = "caml_tracer_phase_reenter" [@@noalloc]

let null = 0

let define (owner : Handle.t) ~name ~group ~file ~line =
  let work = Tracer_own.start () in
  Tracer_own.run work @@ fun () ->
  let pointer =
    if owner.mode = Off then null
    else Handle.(c_define owner.pointer (text name) (text group) (text file) line)
  in
  { pointer; owner }

let[@inline] enter phase =
  Handle.charge phase.owner;
  ignore (c_begin phase.pointer : int)

let[@inline] leave phase =
  Handle.charge phase.owner;
  ignore (c_end phase.pointer : int)

let reenter phase =
  Handle.charge phase.owner;
  c_reenter phase.owner.pointer phase.pointer

let run phase body =
  if phase.owner.mode = Off then body ()
  else begin
    enter phase;
    match body () with
    | result ->
        leave phase;
        result
    | exception failure ->
        leave phase;
        raise failure
  end
