open Ppxlib
open Ast_builder.Default

type settings = { auto : bool; remove : bool; filter : Filter.t }

(* What the code around an item says about it. [path] is as "File.Sub". *)
type scope = { auto : bool; group : string; path : string }

let remover =
  object
    inherit Ast_traverse.map as super
    method! attributes attributes = snd (Annotation.take attributes)

    method! structure items =
      super#structure (List.filter (fun item -> Annotation.directive item = None) items)
  end

(* The tuple in `C (x, y)` may be the constructor's several arguments, and then must stay one. *)
let with_annotations_of_arguments e =
  match e.pexp_desc with
  | Pexp_construct (name, Some ({ pexp_desc = Pexp_tuple _; pexp_attributes; _ } as tuple)) ->
      let tuple = { tuple with pexp_attributes = snd (Annotation.take pexp_attributes) } in
      let pexp_attributes = Annotation.only pexp_attributes @ e.pexp_attributes in
      { e with pexp_desc = Pexp_construct (name, Some tuple); pexp_attributes }
  | _ -> e

class rewriter sites =
  object (self)
    inherit [scope] Ast_traverse.map_with_context as super
    method! attribute _ attribute = attribute
    method! extension _ extension = extension

    method private site scope ~default (annotation : Annotation.t) =
      let loc = Timing.ghost annotation.loc in
      let name = Option.value annotation.name ~default:(estring ~loc default) in
      Sites.site sites ~loc ~group:scope.group name

    method private unnamed scope (loc : location) =
      Printf.sprintf "%s:%d" scope.path loc.loc_start.pos_lnum

    (* A function comes back as it was, with the sites for its wrapper. Anything else is timed. *)
    method private binding scope binding =
      let annotations, pvb_attributes = Annotation.take binding.pvb_attributes in
      let binding = self#value_binding scope { binding with pvb_attributes } in
      let sites default = List.filter_map (self#site scope ~default) in
      match Bindings.name binding with
      | Some name when Timing.parameters binding.pvb_expr <> [] ->
          if annotations = [] && scope.auto then
            let implied = { Annotation.name = None; loc = binding.pvb_loc } in
            (binding, sites (scope.path ^ "." ^ name.txt) [ implied ])
          else (binding, sites name.txt annotations)
      | name ->
          let default =
            match name with Some name -> name.txt | None -> self#unnamed scope binding.pvb_loc
          in
          let time e site = Timing.expression ~site e in
          let pvb_expr = List.fold_left time binding.pvb_expr (sites default annotations) in
          ({ binding with pvb_expr }, [])

    method private bindings scope recursion bindings =
      let group = List.map (self#binding scope) bindings in
      (List.map fst group, Bindings.shadows recursion group)

    method! expression scope e =
      let scope = { scope with auto = false } and loc = Timing.ghost e.pexp_loc in
      let e = with_annotations_of_arguments e in
      let annotations, pexp_attributes = Annotation.take e.pexp_attributes in
      let e = { e with pexp_attributes } in
      let inside =
        match e.pexp_desc with
        | Pexp_let (recursion, bindings, body) ->
            let bindings, shadows = self#bindings scope recursion bindings in
            let body = self#expression scope body in
            let body = if shadows = [] then body else pexp_let ~loc Nonrecursive shadows body in
            { e with pexp_desc = Pexp_let (recursion, bindings, body) }
        | _ -> super#expression scope e
      in
      let sites = List.filter_map (self#site scope ~default:(self#unnamed scope loc)) annotations in
      List.fold_left (fun e site -> Timing.expression ~site e) inside sites

    method! class_expr scope c =
      let scope = { scope with auto = false } and loc = Timing.ghost c.pcl_loc in
      match c.pcl_desc with
      | Pcl_let (recursion, bindings, body) ->
          let bindings, shadows = self#bindings scope recursion bindings in
          let body = self#class_expr scope body in
          let body = if shadows = [] then body else pcl_let ~loc Nonrecursive shadows body in
          { c with pcl_desc = Pcl_let (recursion, bindings, body) }
      | _ -> super#class_expr scope c

    method! class_field scope field =
      let field = super#class_field scope field in
      match field.pcf_desc with
      | Pcf_method (name, privacy, Cfk_concrete (override, body)) ->
          let annotations, pcf_attributes = Annotation.take field.pcf_attributes in
          let sites = List.filter_map (self#site scope ~default:name.txt) annotations in
          let time body site = Timing.method_body ~site body in
          let body = Cfk_concrete (override, List.fold_left time body sites) in
          { field with pcf_attributes; pcf_desc = Pcf_method (name, privacy, body) }
      | _ -> field

    method! module_binding scope binding =
      let name = Option.value binding.pmb_name.txt ~default:"_" in
      super#module_binding { scope with path = scope.path ^ "." ^ name } binding

    method private item scope item =
      let loc = Timing.ghost item.pstr_loc in
      match item.pstr_desc with
      | Pstr_value (recursion, bindings) ->
          let bindings, shadows = self#bindings scope recursion bindings in
          { item with pstr_desc = Pstr_value (recursion, bindings) }
          :: (if shadows = [] then [] else [ pstr_value ~loc Nonrecursive shadows ])
      | Pstr_eval (e, attributes) ->
          (* In `expr [@@landmark]`, the attribute is the item's. *)
          let e = { e with pexp_attributes = e.pexp_attributes @ Annotation.only attributes } in
          let others = snd (Annotation.take attributes) in
          [ { item with pstr_desc = Pstr_eval (self#expression scope e, others) } ]
      | Pstr_include { pincl_attributes; _ } when Annotation.is_derived pincl_attributes -> [ item ]
      | _ -> [ self#structure_item scope item ]

    method! structure scope items =
      let step scope item =
        match Annotation.directive item with
        | Some (Auto auto) -> ({ scope with auto }, [])
        | Some (Group group) -> ({ scope with group }, [])
        | Some Disable ->
            Location.raise_errorf ~loc:item.pstr_loc
              {|"disable" is for a whole file: move it to the top level, or use "auto-off" here|}
        | None -> (scope, self#item scope item)
      in
      List.concat_map Fun.id (snd (List.fold_left_map step scope items))
  end

let with_load_phase sites ~stem = function
  | [] -> []
  | first :: _ as items -> (
      let loc = Timing.ghost first.pstr_loc in
      match Sites.site sites ~loc ~group:"" (estring ~loc ("load(" ^ stem ^ ")")) with
      | None -> items
      | Some site ->
          let before = [%stri let __tracer_load = Tracer_site.start [%e site]] in
          let after = [%stri let _ = Tracer_site.abandon __tracer_load [%e site]] in
          (Sites.hidden ~loc [ before ] :: items) @ [ after ])

let file (settings : settings) ~path items =
  if settings.remove || List.exists (fun item -> Annotation.directive item = Some Disable) items
  then remover#structure items
  else
    let stem = List.hd (String.split_on_char '.' (Filename.basename path)) in
    let scope = { auto = settings.auto; group = ""; path = String.capitalize_ascii stem } in
    let sites = Sites.create settings.filter in
    let items = (new rewriter sites)#structure scope items in
    Annotation.refuse_all#structure items;
    let items = if settings.auto then with_load_phase sites ~stem items else items in
    Sites.definitions sites @ items

let interface (settings : settings) items =
  if not settings.remove then Annotation.refuse_all#signature items
