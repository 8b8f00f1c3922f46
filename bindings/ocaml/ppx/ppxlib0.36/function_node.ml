open Ppxlib

type t = { parameters : (arg_label * pattern) list; body : body }
and body = Expression of expression | Cases of cases

let parameter { pparam_desc; _ } =
  match pparam_desc with
  | Pparam_val (label, _, pattern) -> Some (label, pattern)
  | Pparam_newtype _ -> None

let view e =
  match e.pexp_desc with
  | Pexp_function (parameters, _, body) ->
      let body =
        match body with
        | Pfunction_body body -> Expression body
        | Pfunction_cases (cases, _, _) -> Cases cases
      in
      Some { parameters = List.filter_map parameter parameters; body }
  | _ -> None

let with_body e body =
  match e.pexp_desc with
  | Pexp_function ([], _, _) -> { body with pexp_attributes = e.pexp_attributes }
  | Pexp_function (parameters, result, old) ->
      let kept = match old with Pfunction_cases (_, _, kept) -> kept | Pfunction_body _ -> [] in
      let body = { body with pexp_attributes = kept @ body.pexp_attributes } in
      { e with pexp_desc = Pexp_function (parameters, result, Pfunction_body body) }
  | _ -> body
