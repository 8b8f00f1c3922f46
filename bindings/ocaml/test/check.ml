let failures = ref 0
let () = at_exit (fun () -> if !failures > 0 then (flush_all (); Unix._exit 1))

let test name body =
  Printexc.record_backtrace true;
  match body () with
  | () -> Printf.printf "ok: %s\n%!" name
  | exception failure ->
      let backtrace = Printexc.get_backtrace () in
      incr failures;
      Printf.printf "FAILED: %s\n%s\n%s%!" name (Printexc.to_string failure) backtrace

let holds claim truth = if not truth then failwith ("it is not so that " ^ claim)

let equal show expected actual =
  if expected <> actual then failwith ("expected " ^ show expected ^ ", got " ^ show actual)

let int = equal string_of_int
let float = equal string_of_float
let string = equal Fun.id
let strings = equal (fun items -> "[" ^ String.concat "; " items ^ "]")
let raises f = match f () with _ -> failwith "nothing was raised" | exception raised -> raised

let contains text ~part =
  let length = String.length part in
  let rec from i =
    i + length <= String.length text && (String.sub text i length = part || from (i + 1))
  in
  from 0

let written write =
  let path, out = Filename.open_temp_file "tracer-test" "" in
  write out;
  close_out out;
  let input = open_in_bin path in
  let text = really_input_string input (in_channel_length input) in
  close_in input;
  Sys.remove path;
  text

let standard_error f =
  written @@ fun out ->
  let saved = Unix.dup Unix.stderr in
  Unix.dup2 (Unix.descr_of_out_channel out) Unix.stderr;
  Fun.protect f ~finally:(fun () ->
      flush stderr;
      Unix.dup2 saved Unix.stderr;
      Unix.close saved)

let in_memory ?(options = "") f = Tracer.with_tracer ~options:("output=none," ^ options) "" f

let paths tracer =
  let open Tracer.Graph in
  let found = ref [] in
  let note ancestors node =
    (match List.rev_map (fun n -> n.name) (node :: ancestors) with
    | [] | [ _ ] -> ()
    | _root :: names ->
        found := Printf.sprintf "%s %d" (String.concat "/" names) node.calls :: !found);
    true
  in
  dfs note (fun _ _ -> ()) (Tracer.graph tracer);
  List.sort compare !found

let node tracer name =
  Tracer.Graph.(List.find (fun n -> n.name = name) (nodes (Tracer.graph tracer)))

let cell_bytes = 3 * Sys.word_size / 8
let rec cells count list = if count = 0 then list else cells (count - 1) (count :: list)
let build_list count = ignore (Sys.opaque_identity (cells count []))
