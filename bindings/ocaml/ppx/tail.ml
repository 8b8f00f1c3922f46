open Ppxlib

let operator e =
  match e.pexp_desc with Pexp_ident { txt = Lident name; _ } -> name | _ -> ""

let results cases = List.map (fun case -> case.pc_rhs) cases

let next e =
  match e.pexp_desc with
  | Pexp_let (_, _, last)
  | Pexp_sequence (_, last)
  | Pexp_constraint (last, _)
  | Pexp_coerce (last, _, _)
  | Pexp_newtype (_, last)
  | Pexp_poly (last, _)
  | Pexp_open (_, last)
  | Pexp_letmodule (_, _, last)
  | Pexp_letexception (_, last)
  | Pexp_letop { body = last; _ } ->
      [ last ]
  | Pexp_ifthenelse (_, yes, no) -> yes :: Option.to_list no
  | Pexp_match (_, cases) | Pexp_try (_, cases) -> results cases
  | Pexp_apply (f, [ _; (_, last) ]) when List.mem (operator f) [ "&&"; "||" ] -> [ last ]
  | _ -> []

let positions e =
  let rec add found e = List.fold_left add (e :: found) (next e) in
  add [] e

let of_function (f : Function_node.t) =
  match f.body with
  | Expression body -> positions body
  | Cases cases -> List.concat_map positions (results cases)

let rec callee e =
  let innermost f = Some (Option.value (callee f) ~default:f) in
  match e.pexp_desc with
  | Pexp_apply (op, [ (_, f); _ ]) when operator op = "@@" -> innermost f
  | Pexp_apply (op, [ _; (_, f) ]) when operator op = "|>" -> innermost f
  | Pexp_apply (f, _) -> innermost f
  | _ -> None

let is_call e =
  match e.pexp_desc with Pexp_apply _ | Pexp_send _ | Pexp_letop _ -> true | _ -> false

let ends_in_call e = List.exists is_call (positions e)
