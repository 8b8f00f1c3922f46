open Ppxlib
open Ast_builder.Default

let name binding =
  match binding.pvb_pat.ppat_desc with
  | Ppat_var name | Ppat_constraint ({ ppat_desc = Ppat_var name; _ }, _) -> Some name
  | _ -> None

let mentions name =
  object
    inherit [bool] Ast_traverse.fold as super

    method! expression e found =
      match e.pexp_desc with
      | Pexp_ident { txt = Lident variable; _ } -> found || variable = name
      | _ -> super#expression e found
  end

let with_names names attributes =
  let is_named a name = a.attr_name.txt = name || a.attr_name.txt = "ocaml." ^ name in
  List.filter (fun a -> List.exists (is_named a) names) attributes

(* Callers see the wrapper, so it is what [@inlined] and alerts must find. *)
let caller's_attributes = with_names [ "doc"; "deprecated"; "alert"; "warning"; "warnerror" ]

let as_inlinable binding wrapper =
  match wrapper.pexp_desc with
  | Pexp_ifthenelse (never, original, Some f) ->
      let f = { f with pexp_attributes = with_names [ "inline" ] binding.pvb_attributes } in
      { wrapper with pexp_desc = Pexp_ifthenelse (never, original, Some f) }
  | _ -> wrapper

let shadow ~used_by_siblings binding name sites =
  let loc = Timing.ghost binding.pvb_loc in
  let labels = Timing.parameters binding.pvb_expr in
  let rec wrapped = function
    | [] -> Timing.quiet (evar ~loc name.txt)
    | [ site ] -> as_inlinable binding (Timing.wrapper ~site name labels)
    | site :: others ->
        [%expr
          let [%p pvar ~loc name.txt] = [%e wrapped others] in
          [%e wrapped [ site ]]]
  in
  let unused = if used_by_siblings then [ Timing.silence ~loc "-26-27-32" ] else [] in
  {
    (value_binding ~loc ~pat:(ppat_var ~loc:name.loc name) ~expr:(wrapped sites)) with
    pvb_attributes = caller's_attributes binding.pvb_attributes @ unused;
  }

let shadows recursion group =
  let shadow_of (binding, sites) =
    let used_by name (other, _) =
      other != binding && (mentions name.txt)#expression other.pvb_expr false
    in
    Option.map
      (fun name ->
        let used_by_siblings = recursion = Recursive && List.exists (used_by name) group in
        shadow ~used_by_siblings binding name sites)
      (name binding)
  in
  (* The untimed ones are bound again too, to keep their order in the inferred interface. *)
  if List.for_all (fun (_, sites) -> sites = []) group then [] else List.filter_map shadow_of group
