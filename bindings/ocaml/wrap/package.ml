exception Unusable of string

type t = { name : string; folders : string list; units : string list }

let unusable format = Printf.ksprintf (fun message -> raise (Unusable message)) format

(* The lines that a command prints, less the empty ones. Its complaints go to our standard error. *)
let lines_of program arguments =
  let rec read channel lines =
    match input_line channel with
    | "" -> read channel lines
    | line -> read channel (line :: lines)
    | exception End_of_file -> List.rev lines
  in
  match Unix.open_process_args_in program (Array.of_list (program :: arguments)) with
  | exception Unix.Unix_error (error, _, _) ->
      unusable "cannot run %s: %s; install OCaml and findlib, on PATH" program
        (Unix.error_message error)
  | channel ->
      let lines = read channel [] in
      if Unix.close_process_in channel = WEXITED 0 then Some lines else None

let query name flags =
  match lines_of "ocamlfind" (("query" :: flags) @ [ name ]) with
  | Some lines -> lines
  | None ->
      unusable "cannot find the package \"%s\": `ocamlfind list` shows those on OCAMLPATH" name

(* ocamlobjinfo has "Unit name: M" for bytecode, and "Name: M" for native code. *)
let units_of archive =
  let unit_in line =
    match String.split_on_char ':' line with
    | [ ("Unit name" | "Name"); name ] -> Some (String.trim name)
    | _ -> None
  in
  match lines_of "ocamlobjinfo" [ archive ] with
  | Some lines -> List.filter_map unit_in lines
  | None -> unusable "cannot read %s: rebuild it with the OCaml that is on PATH" archive

let find name =
  let predicates mode = [ "-predicates"; mode ^ ",mt,mt_posix" ] in
  let archives mode = List.filter Sys.file_exists (query name ("-a-format" :: predicates mode)) in
  let archives = match archives "byte" with [] -> archives "native" | found -> found in
  let ask flags = query name (flags @ predicates "byte") in
  match List.concat_map units_of archives with
  | [] when name = "stdlib" ->
      unusable "the standard library cannot be wrapped; `tracer sample` shows the time spent in it"
  | [] ->
      let others = ask [ "-format"; "%(requires)" ] in
      unusable "the package \"%s\" has no library of its own%s" name
        (if others = [] then "; `ocamlfind list` shows any subpackage to wrap instead"
         else "; wrap one that it requires: " ^ String.concat ", " others)
  | units -> { name; folders = List.rev (ask [ "-r"; "-format"; "%d" ]); units }
