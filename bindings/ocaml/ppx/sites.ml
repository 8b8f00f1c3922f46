open Ppxlib
open Ast_builder.Default

type t = { sites : structure_item Queue.t; filter : Filter.t }

let create filter = { sites = Queue.create (); filter }

let site { sites; filter } ~loc ~group name =
  let define using =
    [%expr
      [%e using] ~name:[%e name] ~group:[%e estring ~loc group]
        ~file:[%e estring ~loc loc.loc_start.pos_fname]
        ~line:[%e eint ~loc loc.loc_start.pos_lnum]]
  in
  match name.pexp_desc with
  | Pexp_constant (Pconst_string (name, _, _)) when Filter.leaves_out filter ~name ~group -> None
  | Pexp_constant (Pconst_string _) ->
      let variable = Printf.sprintf "__tracer_site_%d" (Queue.length sites) in
      Queue.add [%stri let [%p pvar ~loc variable] = [%e define [%expr Tracer_site.define]]] sites;
      Some (evar ~loc variable)
  | _ -> Some (define [%expr Tracer_site.define_if_recording])

let hidden ~loc items =
  pstr_open ~loc (open_infos ~loc ~override:Fresh ~expr:(pmod_structure ~loc items))

let definitions { sites; _ } =
  match List.of_seq (Queue.to_seq sites) with
  | [] -> []
  | first :: _ as items -> [ hidden ~loc:first.pstr_loc items ]
