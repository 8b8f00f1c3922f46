let usage =
  {|usage: tracer-wrap PACKAGE
       tracer-wrap --version

Prints an OCaml file that shadows the modules of an installed findlib package. Each of their
functions becomes a phase in the group PACKAGE. Compile the file with PACKAGE and tracer, and open
it where the package is used. A comment at its top lists what could not be wrapped.

Example, for a main.ml that uses Str:
  tracer-wrap str > traced_str.ml
  ocamlfind ocamlopt -package str,tracer -c traced_str.ml
  ocamlfind ocamlopt -package str,tracer -linkpkg -open Traced_str traced_str.cmx main.ml -o main
  TRACER_BASE=out ./main
  tracer report --by group out
|}

let fail ?(status = 1) format =
  Printf.ksprintf (fun message -> prerr_endline ("tracer-wrap: " ^ message); exit status) format

let misused problem =
  fail ~status:2 "%s\nusage: tracer-wrap PACKAGE (`tracer-wrap --help` has an example)" problem

let plan name =
  match Plan.of_package (Package.find name) with
  | [] -> fail "the package \"%s\" has no .cmi file: install its development files" name
  | items -> items
  | exception Package.Unusable message -> fail "%s" message
  | exception Sys_error cause -> fail "%s: check that \"%s\" is installed and readable" cause name
  | exception ((Cmi_format.Error _ | Persistent_env.Error _ | Env.Error _) as failure) ->
      let cause = String.trim (Format.asprintf "%a" Location.report_exception failure) in
      fail "%s\nBuild the package and tracer-wrap with one OCaml; this one is for %s." cause
        Sys.ocaml_version

let wrap name =
  let items = plan name in
  try
    Emit.file stdout ~group:name items;
    flush stdout
  with Sys_error cause ->
    close_out_noerr stdout;
    fail "cannot write the wrappers: %s; send the output elsewhere" cause

let () =
  match List.tl (Array.to_list Sys.argv) with
  | arguments when List.exists (fun a -> List.mem a [ "-h"; "-help"; "--help" ]) arguments ->
      print_string usage
  | [ "--version" ] -> print_endline ("tracer-wrap " ^ Version.number)
  | [] | [ "" ] -> misused "name a package, such as str"
  | [ flag ] when flag.[0] = '-' -> misused ("there is no option " ^ flag)
  | [ name ] -> wrap name
  | _ -> misused "give one package and nothing else"
