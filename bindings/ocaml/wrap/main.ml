let usage =
  {|usage: tracer-wrap PACKAGE

Prints an OCaml file that shadows the modules of an installed findlib package. Each of their
functions becomes a phase in the group PACKAGE. Compile the file with PACKAGE and tracer, and open
it where the package is used. A comment at its top lists what could not be wrapped.
|}

let fail message =
  prerr_endline ("tracer-wrap: " ^ message);
  exit 1

let wrap name =
  match Plan.of_package (Package.find name) with
  | [] -> fail (Printf.sprintf "the package \"%s\" has no installed .cmi file" name)
  | items ->
      Emit.file stdout ~group:name items;
      flush stdout

let () =
  match List.tl (Array.to_list Sys.argv) with
  | [ ("-h" | "-help" | "--help") ] -> print_string usage
  | [ name ] when name <> "" && name.[0] <> '-' -> (
      try wrap name with
      | Package.Unusable message | Sys_error message -> fail message
      | (Cmi_format.Error _ | Persistent_env.Error _ | Env.Error _) as failure ->
          fail (String.trim (Format.asprintf "%a" Location.report_exception failure)))
  | _ ->
      prerr_string usage;
      exit 2
