type identity = { kind : Landmark_graph.kind; id : string; name : string; location : string }

let by_id : (string, Tracer_site.Handle.t) Hashtbl.t = Hashtbl.create 64
let by_site : (Tracer_site.Handle.t, identity) Hashtbl.t = Hashtbl.create 64

(* By the name and location that a snapshot shows, where bad UTF-8 has been mended. *)
let by_place : (string * string, identity) Hashtbl.t = Hashtbl.create 64
let legible s = Tracer_text.for_terminal (Tracer_handle.text s)
let place name location = (legible name, legible location)
let default_id name location = Printf.sprintf "%S@%s" name location

let register ?id ~location name =
  let id = match id with Some id -> id | None -> default_id name location in
  match Hashtbl.find_opt by_id id with
  | Some site -> site
  | None ->
      (* The C library would take two landmarks that differ only in their ids for one phase. *)
      let taken = Hashtbl.mem by_place (place name location) in
      let shown = if taken then Printf.sprintf "%s#%S" location id else location in
      let file, line = Tracer_snapshot.split_location shown in
      let site = Tracer_site.(Handle.of_site (define ~name ~group:"" ~file ~line)) in
      let identity = { kind = Normal; id; name; location } in
      Hashtbl.add by_id id site;
      Hashtbl.add by_site site identity;
      Hashtbl.add by_place (place name shown) identity;
      site

let find = Hashtbl.find_opt by_id
let of_site = Hashtbl.find by_site

let at name location =
  match Hashtbl.find_opt by_place (place name location) with
  | Some identity -> identity
  | None -> { kind = Normal; id = default_id name location; name; location }

let open_path () =
  let identify (name, file, line) = at name (Tracer_snapshot.location ~file ~line) in
  List.rev (List.rev_map identify (Tracer_site.open_phases ()))

let of_path (path : Tracer_snapshot.path) = at path.name path.location
let named kind name = { kind; id = name; name; location = "" }
