open Ppxlib

let asked_by_environment item =
  Option.value (Sys.getenv_opt "OCAML_LANDMARKS") ~default:""
  |> String.split_on_char ','
  |> List.exists (fun given -> String.lowercase_ascii (String.trim given) = item)

let auto = ref (asked_by_environment "auto")
let remove = ref (asked_by_environment "remove")
let filter_files = ref []
let filter = lazy (Filter.read (List.rev !filter_files))

let settings () =
  match Lazy.force filter with
  | Ok filter -> { Rewrite.auto = !auto; remove = !remove; filter }
  | Error message -> Location.raise_errorf "tracer.ppx --filter: %s" message

let rewrite context items =
  let path = Code_path.file_path (Expansion_context.Base.code_path context) in
  Rewrite.file (settings ()) ~path items

let check_interface _ items =
  Rewrite.interface (settings ()) items;
  items

let () =
  Driver.add_arg "--auto" (Arg.Set auto) ~doc:" Time every top-level function and file";
  Driver.add_arg "--remove" (Arg.Set remove) ~doc:" Drop all annotations";
  Driver.add_arg "--filter"
    (Arg.String (fun path -> filter_files := path :: !filter_files))
    ~doc:"FILE Do not time what this filter file leaves out";
  Driver.add_arg "--thread" (Arg.Unit ignore) ~doc:" Needless: threads are always safe";
  (* After other rewriters, which would not expect a second `let` inside their extensions. *)
  Driver.V2.register_transformation "tracer" ~intf:check_interface
    ~instrument:(Driver.Instrument.V2.make rewrite ~position:After)
