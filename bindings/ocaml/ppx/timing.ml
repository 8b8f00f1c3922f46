open Ppxlib
open Ast_builder.Default

let ghost loc = { loc with loc_ghost = true }

let flag ~loc name setting =
  let payload = PStr [ pstr_eval ~loc (estring ~loc setting) [] ] in
  attribute ~loc ~name:{ txt = name; loc } ~payload

let silence ~loc warnings = flag ~loc "ocaml.warning" warnings

let quiet e =
  let loc = e.pexp_loc in
  { e with pexp_attributes = [ silence ~loc "-a"; flag ~loc "ocaml.alert" "-all" ] }

(* Whether the expression takes no time, and has a type that the compiler may generalize. *)
let rec is_value e =
  let all = List.for_all is_value in
  match e.pexp_desc with
  | Pexp_ident _ | Pexp_constant _ | Pexp_fun _ | Pexp_function _ | Pexp_array [] -> true
  | Pexp_construct (_, argument) | Pexp_variant (_, argument) -> all (Option.to_list argument)
  | Pexp_tuple items -> all items
  | Pexp_let (_, bindings, body) -> all (body :: List.map (fun b -> b.pvb_expr) bindings)
  | Pexp_field (e, _) | Pexp_constraint (e, _) | Pexp_coerce (e, _, _) | Pexp_newtype (_, e) ->
      is_value e
  | Pexp_open ({ popen_expr = { pmod_desc = Pmod_ident _; _ }; _ }, e) | Pexp_lazy e -> is_value e
  | Pexp_match (subject, cases) ->
      all (subject :: List.concat_map (fun c -> c.pc_rhs :: Option.to_list c.pc_guard) cases)
  | Pexp_record (fields, base) -> all (Option.to_list base @ List.map snd fields)
  | _ -> false

(* Under a handler these calls are no longer tail calls, and the compiler would say so. *)
let without_tailcall_claims =
  object
    inherit Ast_traverse.map as super

    method! expression e =
      match e.pexp_desc with Pexp_fun _ | Pexp_function _ -> e | _ -> super#expression e

    method! attributes =
      List.filter (fun a -> not (List.mem a.attr_name.txt [ "tailcall"; "ocaml.tailcall" ]))
  end

let guarded ~loc ~site body =
  [%expr
    let __tracer_site = [%e site] in
    let __tracer_ticket = Tracer_site.start __tracer_site in
    if [%e quiet [%expr false]] then Tracer_site.witness __tracer_ticket
    else
      Tracer_site.finish __tracer_ticket __tracer_site
        (try [%e body]
         with __tracer_failure ->
           Tracer_site.abandon __tracer_ticket __tracer_site;
           Tracer_site.reraise __tracer_failure)]

(* A handler around a value would keep its type from being generalized. One before a ";" or in a
   condition does not. *)
let rec expression ~site e =
  let loc = ghost e.pexp_loc in
  match e.pexp_desc with
  | _ when is_value e -> [%expr Tracer_site.mark [%e site]; [%e e]]
  | Pexp_sequence _ when is_value (last e) ->
      let work = expression ~site (without_last e) in
      { e with pexp_desc = Pexp_sequence (work, last e) }
  | Pexp_ifthenelse (condition, yes, Some no) when is_value yes && is_value no ->
      { e with pexp_desc = Pexp_ifthenelse (expression ~site condition, yes, Some no) }
  | Pexp_constraint (inner, type_) ->
      { e with pexp_desc = Pexp_constraint (expression ~site inner, type_) }
  | _ -> guarded ~loc ~site (without_tailcall_claims#expression e)

and last e = match e.pexp_desc with Pexp_sequence (_, rest) -> last rest | _ -> e

and without_last e =
  match e.pexp_desc with
  | Pexp_sequence (first, ({ pexp_desc = Pexp_sequence _; _ } as rest)) ->
      { e with pexp_desc = Pexp_sequence (first, without_last rest) }
  | Pexp_sequence (first, _) -> first
  | _ -> e

let rec parameters e =
  match e.pexp_desc with
  | Pexp_fun (label, _, _, body) -> label :: parameters body
  | Pexp_function _ -> [ Nolabel ]
  | Pexp_constraint (e, _) | Pexp_newtype (_, e) -> parameters e
  | _ -> []

(* The dead branch gives the wrapper the very type of the function, abbreviations included. *)
let wrapper ~site name labels =
  let loc = ghost name.loc in
  let original = pexp_ident ~loc { txt = Lident name.txt; loc } in
  let variables = List.mapi (fun i label -> (label, Printf.sprintf "__tracer_%d" i)) labels in
  let call = pexp_apply ~loc original (List.map (fun (l, v) -> (l, evar ~loc v)) variables) in
  (* A site that is looked up by a computed name does not exist until there is a tracer. *)
  let is_on =
    if is_value site then [%expr Tracer_site.is_on [%e site]] else [%expr Tracer_site.recording ()]
  in
  let body =
    [%expr
      if [%e is_on] then begin
        let __tracer_site = [%e site] in
        Tracer_site.enter __tracer_site;
        match [%e call] with
        | result ->
            Tracer_site.leave __tracer_site;
            result
        | exception failure ->
            Tracer_site.leave __tracer_site;
            Tracer_site.reraise failure
      end
      else [%e call]]
  in
  let abstract (label, variable) body = pexp_fun ~loc label None (pvar ~loc variable) body in
  quiet [%expr if false then [%e original] else [%e List.fold_right abstract variables body]]

let rec method_body ~site e =
  let rebuilt desc = { e with pexp_desc = desc } and loc = ghost e.pexp_loc in
  match e.pexp_desc with
  | Pexp_poly (body, type_) -> rebuilt (Pexp_poly (method_body ~site body, type_))
  | Pexp_newtype (name, body) -> rebuilt (Pexp_newtype (name, method_body ~site body))
  | Pexp_constraint (body, type_) -> rebuilt (Pexp_constraint (method_body ~site body, type_))
  | Pexp_fun (label, default, pattern, body) ->
      rebuilt (Pexp_fun (label, default, pattern, method_body ~site body))
  | Pexp_function cases ->
      let body = rebuilt (Pexp_match ([%expr __tracer_0], cases)) in
      [%expr fun __tracer_0 -> [%e expression ~site body]]
  | _ -> expression ~site e
