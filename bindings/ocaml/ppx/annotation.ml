open Ppxlib

type t = { name : expression option; loc : location }
type directive = Auto of bool | Disable | Group of string

let read attribute =
  let loc = attribute.attr_loc in
  match attribute.attr_payload with
  | PStr [] -> { name = None; loc }
  | PStr [ { pstr_desc = Pstr_eval (name, _); _ } ] -> { name = Some name; loc }
  | _ ->
      Location.raise_errorf ~loc "[@@%s] takes a string expression as the name, or nothing"
        attribute.attr_name.txt

let is_ours attribute = List.mem attribute.attr_name.txt [ "landmark"; "tracer" ]
let only = List.filter is_ours

let take attributes =
  let ours, others = List.partition is_ours attributes in
  (List.map read ours, others)

let word attribute =
  match attribute.attr_payload with
  | PStr [ { pstr_desc = Pstr_eval (e, _); _ } ] -> (
      match e.pexp_desc with Pexp_constant (Pconst_string (word, _, _)) -> Some word | _ -> None)
  | _ -> None

let directive item =
  match item.pstr_desc with
  | Pstr_attribute attribute -> (
      let refuse = Location.raise_errorf ~loc:item.pstr_loc "[@@@@@@%s] takes %s" in
      match (attribute.attr_name.txt, word attribute) with
      | ("landmark" | "tracer"), Some "auto" -> Some (Auto true)
      | ("landmark" | "tracer"), Some "auto-off" -> Some (Auto false)
      | ("landmark" | "tracer"), Some "disable" -> Some Disable
      | (("landmark" | "tracer") as name), _ -> refuse name {|"auto", "auto-off" or "disable"|}
      | ("landmark.group" | "tracer.group"), Some group -> Some (Group group)
      | (("landmark.group" | "tracer.group") as name), None -> refuse name "a string literal"
      | _ -> None)
  | _ -> None
