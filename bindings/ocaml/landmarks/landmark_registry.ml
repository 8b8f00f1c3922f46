type identity = { kind : Landmark_graph.kind; id : string; name : string; location : string }

let by_id : (string, Tracer_site.t) Hashtbl.t = Hashtbl.create 64
let by_site : (Tracer_site.t, identity) Hashtbl.t = Hashtbl.create 64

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
      let site = Tracer_site.define ~name ~group:"" ~file ~line in
      let identity = { kind = Normal; id; name; location } in
      Hashtbl.add by_id id site;
      Hashtbl.add by_site site identity;
      Hashtbl.add by_place (place name shown) identity;
      site

let find = Hashtbl.find_opt by_id
let is_registered = Hashtbl.mem by_site

let at name location =
  match Hashtbl.find_opt by_place (place name location) with
  | Some identity -> identity
  | None -> { kind = Normal; id = default_id name location; name; location }

let of_site site =
  match Hashtbl.find_opt by_site site with
  | Some identity -> identity
  | None ->
      let name, file, line = Tracer_site.place site in
      at name (Tracer_snapshot.location ~file ~line)

let of_path (path : Tracer_snapshot.path) = at path.name path.location
let named kind name = { kind; id = name; name; location = "" }
