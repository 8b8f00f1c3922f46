type t = int
type 'a ticket = bool

external create : string -> string -> string -> int -> t = "caml_tracer_site_create"

(* The results mean nothing: see HOT_STUB. *)
external c_begin : t -> (int[@untagged])
  = "caml_tracer_site_begin" "caml_tracer_site_begin_native"
  [@@noalloc]

external c_end : t -> (int[@untagged])
  = "caml_tracer_site_end" "caml_tracer_site_end_native"
  [@@noalloc]

external c_end_checked : t -> bool = "caml_tracer_site_end_checked" [@@noalloc]
external c_slice : t -> bool -> unit = "caml_tracer_site_slice" [@@noalloc]
external c_charge : unit -> unit = "caml_tracer_site_charge"
external mismatched : unit -> t option = "caml_tracer_site_mismatched"
external open_sites : unit -> t list = "caml_tracer_open_sites"
external arity : 'f -> int = "caml_tracer_arity" [@@noalloc]
external reraise : exn -> 'a = "%reraise"

let sites : (string * string * string * int, t) Hashtbl.t = Hashtbl.create 64
let places : (t, string * string * int) Hashtbl.t = Hashtbl.create 64

let define ~name ~group ~file ~line =
  let work = Tracer_own.start () in
  Tracer_own.run work @@ fun () ->
  let name, group, file = Tracer_handle.(text name, text group, text file) in
  match Hashtbl.find_opt sites (name, group, file, line) with
  | Some site -> site
  | None ->
      let site = create name group file line in
      Hashtbl.add sites (name, group, file, line) site;
      Hashtbl.add places site (name, file, line);
      site

let place site = Tracer_own.(run (start ())) (fun () -> Hashtbl.find places site)
let[@inline] recording () = !Tracer_default.mode <> Off
let null = create "" "" "" 0

(* A site is the address of its C struct plus one, and the byte before that struct is the flag. *)
external byte_at : t -> int -> char = "%bytes_unsafe_get"

let[@inline] is_on site = recording () && byte_at site (-2) = '\000'

let define_if_recording ~name ~group ~file ~line =
  if recording () then define ~name ~group ~file ~line else null

let[@inline] charge () = if !Tracer_default.mode = Metered then c_charge ()

let[@inline] enter site =
  charge ();
  ignore (c_begin site : int)

let[@inline] leave site =
  charge ();
  ignore (c_end site : int)

let[@inline] leave_checked site =
  charge ();
  c_end_checked site

let[@inline] start site = is_on site && (enter site; true)
let[@inline] abandon entered site = if entered then leave site

let[@inline] finish entered site result =
  abandon entered site;
  result

let witness _ = invalid_arg "Tracer_site.witness"
let mark site = abandon (start site) site

let takes count f = arity f >= count

let stage site f apply =
  if (not (recording ())) || takes 2 f then apply ()
  else begin
    let slice begins =
      charge ();
      c_slice site begins
    in
    slice true;
    Fun.protect apply ~finally:(fun () -> slice false)
  end
