open Ppxlib

type t = { parameters : (arg_label * pattern) list; body : body }
and body = Expression of expression | Cases of cases

let view e =
  match e.pexp_desc with
  | Pexp_fun (label, _, pattern, body) ->
      Some { parameters = [ (label, pattern) ]; body = Expression body }
  | Pexp_function cases -> Some { parameters = []; body = Cases cases }
  | _ -> None

let with_body e body =
  match e.pexp_desc with
  | Pexp_fun (label, default, pattern, _) ->
      { e with pexp_desc = Pexp_fun (label, default, pattern, body) }
  | _ -> { body with pexp_attributes = e.pexp_attributes }
