open Ppxlib

let asked_by_environment item =
  Option.value (Sys.getenv_opt "OCAML_LANDMARKS") ~default:""
  |> String.split_on_char ','
  |> List.exists (fun given -> String.lowercase_ascii (String.trim given) = item)

let auto = ref (asked_by_environment "auto")
let remove = ref (asked_by_environment "remove")
let effects = ref false
let inner = ref false
let library = ref ""
let filter_files = ref []
let filter = lazy (Filter.read (List.rev !filter_files))

let settings () =
  match Lazy.force filter with
  | Ok filter ->
      let auto = !auto and remove = !remove and effects = !effects and inner = !inner in
      { Rewrite.auto; remove; effects; inner; group = !library; filter }
  | Error message -> Location.raise_errorf "tracer.ppx --filter: %s" message

(* The module is named after the file, whatever its line directives say. *)
let rewrite context items =
  Rewrite.file (settings ()) ~path:(Expansion_context.Base.input_name context) items

let check_interface _ items =
  Rewrite.interface (settings ()) items;
  items

let () =
  Driver.add_arg "--auto" (Arg.Set auto) ~doc:" Time every top-level function and file";
  Driver.add_arg "--remove" (Arg.Set remove) ~doc:" Drop the written annotations";
  Driver.add_arg "--effects" (Arg.Set effects) ~doc:" Leave a phase while an effect suspends it";
  Driver.add_arg "--inner" (Arg.Set inner) ~doc:" Also time the calls inside a let rec";
  Driver.Cookies.add_simple_handler "library-name" Ast_pattern.(estring __) ~f:(fun name ->
      library := Option.value name ~default:"");
  Driver.add_arg "--filter"
    (Arg.String (fun path -> filter_files := path :: !filter_files))
    ~doc:"FILE Do not time what this filter file leaves out";
  Driver.add_arg "--thread" (Arg.Unit ignore) ~doc:" Needless: threads are always safe";
  (* After other rewriters, which would not expect a second `let` inside their extensions. *)
  Driver.V2.register_transformation "tracer" ~intf:check_interface
    ~instrument:(Driver.Instrument.V2.make rewrite ~position:After)
