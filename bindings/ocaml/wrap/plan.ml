open Types

type item =
  | Function of { name : string; labels : Asttypes.arg_label list; file : string; line : int }
  | Module of { name : string; items : item list }
  | Passed of { name : string; reason : string }

(* Abbreviations are not expanded: a parser or a printer is a value to those who use it. *)
let rec labels_of type_ =
  match Type_view.desc type_ with
  | Tarrow (label, _, result, _) -> label :: labels_of result
  | _ -> []

let of_value env name value =
  let passed reason = Some (Passed { name; reason }) in
  match (value.val_kind, labels_of value.val_type) with
  | Val_prim { prim_name; _ }, _ when String.starts_with ~prefix:"%" prim_name ->
      passed "a primitive of the compiler"
  | _, [] when labels_of (Ctype.expand_head env value.val_type) <> [] ->
      passed "a function behind a type abbreviation"
  | _, [] -> None
  | _, labels ->
      let { Lexing.pos_fname = file; pos_lnum = line; _ } = value.val_loc.loc_start in
      Some (Function { name; labels; file; line = max 0 line })

(* [inside] has the modules that we are in, since an alias can lead back to one of them. *)
let rec of_module (package : Package.t) env ~inside name path =
  let passed reason = Passed { name; reason } in
  let target = Env.normalize_module_path None env path in
  if not (List.mem (Ident.name (Path.head target)) package.units) then
    passed "a module of another package"
  else if List.exists (Path.same target) inside then passed "an alias of a module around it"
  else
    match Mtype.scrape env (Env.find_module target env).md_type with
    | Mty_signature signature ->
        let of_item = of_item package env ~inside:(target :: inside) target in
        Module { name; items = List.filter_map of_item signature }
    | Mty_functor _ -> passed "a functor"
    | Mty_ident _ | Mty_alias _ -> passed "a module of an abstract type"
    | exception Not_found -> passed "a module whose interface is not installed"

and of_item package env ~inside parent item =
  let path_of id = Path.Pdot (parent, Ident.name id) in
  match item with
  | Sig_value (id, _, Exported) -> of_value env (Ident.name id) (Env.find_value (path_of id) env)
  | Sig_module (id, _, _, _, Exported) ->
      Some (of_module package env ~inside (Ident.name id) (path_of id))
  | Sig_class (id, _, _, Exported) -> Some (Passed { name = Ident.name id; reason = "a class" })
  | _ -> None

let rec is_hidden_by_dune ?(from = 0) name =
  from + 1 < String.length name
  && (String.sub name from 2 = "__" || is_hidden_by_dune ~from:(from + 1) name)

let of_package (package : Package.t) =
  Clflags.include_dirs := List.rev package.folders;
  Compmisc.init_path ();
  let env = Compmisc.initial_env () in
  let path_of name = Path.Pident (Ident.create_persistent name) in
  let has_interface name =
    match Env.find_module (path_of name) env with _ -> true | exception Not_found -> false
  in
  List.filter (fun name -> (not (is_hidden_by_dune name)) && has_interface name) package.units
  |> List.map (fun name -> of_module package env ~inside:[] name (path_of name))
