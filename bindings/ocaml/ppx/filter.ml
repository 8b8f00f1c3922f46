(* Whether there is a tracer with those files as its filter. *)
type t = bool

external open_tracer : string -> string = "caml_tracer_filter_open"
external is_off : string -> string -> bool = "caml_tracer_filter_is_off"

let item path = ",filter=" ^ String.concat "\\," (String.split_on_char ',' path)

let read = function
  | [] -> Ok false
  | paths -> (
      match open_tracer (String.concat "" ("output=none" :: List.map item paths)) with
      | "" -> Ok true
      | message -> Error message)

let leaves_out is_open ~name ~group = is_open && is_off name group
