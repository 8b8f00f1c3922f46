open Tracer_graph_intf
open Printf
module Text = Tracer_text

let mean_and_deviation values =
  let count = float (Float.Array.length values) in
  let mean = Float.Array.fold_left ( +. ) 0. values /. count in
  let squares = Float.Array.fold_left (fun sum x -> sum +. ((x -. mean) ** 2.)) 0. values in
  (mean, sqrt (squares /. count))

(* Beyond this depth a number stands for the indentation, which would grow as its square. *)
let deepest_indentation = 32

let indentation depth =
  if depth <= deepest_indentation then String.make (2 * depth) ' '
  else sprintf "%*s[%d] " (2 * deepest_indentation) "" depth

let json_list out iteri to_string items =
  output_char out '[';
  iteri (fun i item -> fprintf out "%s%s" (if i = 0 then "" else ", ") (to_string item)) items;
  output_char out ']'

let json_field out (name, value) =
  fprintf out ", \"%s\": " name;
  match value with
  | Int n -> output_string out (string_of_int n)
  | Float x -> output_string out (Text.json_float x)
  | Text s -> output_string out (Text.json_string s)
  | Ids ids -> json_list out List.iteri string_of_int ids
  | Floats values -> json_list out Float.Array.iteri Text.json_float values

let kind_name = function
  | Normal -> "normal"
  | Root -> "root"
  | Counter -> "counter"
  | Sampler -> "sampler"

module Make (R : RECORDS) = struct
  open R
  module Walk = Tracer_graph_walk.Make (R)

  let is_timed node = kind node = Normal || kind node = Root
  let longest_first = List.stable_sort (fun a b -> Float.compare (time b) (time a))

  let share path node =
    match path with
    | parent :: _ when time parent > 0. -> 100. *. time node /. time parent
    | _ -> 100.

  let print_tree out ~threshold ~label graph =
    let shown = Hashtbl.create 64 and depth = ref 0 in
    let enter path node =
      let visible = (not (is_timed node)) || share path node >= threshold || path == [] in
      let first = not (Hashtbl.mem shown (id node)) in
      if visible then begin
        let duration, percent =
          if is_timed node then (Text.duration (time node), sprintf "%.1f%%" (share path node))
          else (kind_name (kind node), "")
        in
        fprintf out "%11s %10d %7s  %s%s%s\n" duration (calls node) percent (indentation !depth)
          (label node) (if first then "" else " (see above)");
        Hashtbl.replace shown (id node) ()
      end;
      if visible && first then incr depth;
      visible && first
    in
    fprintf out "%11s %10s %7s  %s\n" "time" "calls" "share" "name";
    Walk.walk graph ~order:longest_first ~enter ~leave:(fun _ -> decr depth)

  type row = { node : node; total_calls : int; outermost : node list; all : node list }

  (* The other nodes of a landmark are inside its outermost ones. *)
  let total figure row = List.fold_left (fun sum node -> sum +. figure node) 0. row.outermost

  (* A row for each landmark, the longest first. *)
  let rows graph =
    let rows = Hashtbl.create 64 and inside = Hashtbl.create 64 and met = Hashtbl.create 64 in
    let enter _ node =
      let key = landmark_id node and first = not (Hashtbl.mem met (id node)) in
      if first then begin
        let empty = { node; total_calls = 0; outermost = []; all = [] } in
        let row = Option.value (Hashtbl.find_opt rows key) ~default:empty in
        let outermost = if Hashtbl.mem inside key then row.outermost else node :: row.outermost in
        Hashtbl.replace rows key
          { row with total_calls = row.total_calls + calls node; outermost; all = node :: row.all };
        Hashtbl.add inside key ();
        Hashtbl.add met (id node) ()
      end;
      first
    in
    Walk.walk graph ~enter ~leave:(fun node -> Hashtbl.remove inside (landmark_id node));
    Hashtbl.fold (fun _ row keyed -> ((total time row, -id row.node), row) :: keyed) rows []
    |> List.sort (fun (a, _) (b, _) -> compare a b)
    |> List.rev_map snd

  let print_table out ~label rows =
    let column title figure show =
      if List.exists (fun row -> total figure row <> 0.) rows then
        [ (title, fun row -> show (total figure row)) ]
      else []
    in
    let columns =
      column "time" time Text.duration
      @ [ ("calls", fun row -> string_of_int row.total_calls) ]
      @ column "cpu" sys_time (fun seconds -> Text.duration (seconds *. 1e9))
      @ column "allocated" allocated_bytes Text.size
    in
    let print row =
      List.iter (fun (_, cell) -> fprintf out "%11s " (cell row)) columns;
      let where = Text.for_terminal (location row.node) in
      fprintf out " %s%s\n" (label row.node) (if where = "" then "" else "  " ^ where)
    in
    output_char out '\n';
    List.iter (fun (title, _) -> fprintf out "%11s " title) columns;
    output_string out " name\n";
    List.iter print rows

  let print_samplers out ~label rows =
    let print row =
      let values = Float.Array.concat (List.rev_map samples row.all) in
      if Float.Array.length values > 0 then
        let mean, deviation = mean_and_deviation values in
        fprintf out "%11.6g %11.6g %11d  %s\n" mean deviation (Float.Array.length values)
          (label row.node)
    in
    let samplers = List.filter (fun row -> kind row.node = Sampler) rows in
    if samplers != [] then fprintf out "\n%11s %11s %11s  sampler\n" "mean" "deviation" "samples";
    List.iter print samplers

  let output ?(threshold = 1.) out graph =
    let label = Walk.label graph in
    let label node = Text.for_terminal (label node) in
    let rows = rows graph in
    fprintf out "Call graph%s\n\n"
      (if title graph = "" then "" else " of " ^ Text.for_terminal (title graph));
    print_tree out ~threshold ~label graph;
    print_table out ~label rows;
    print_samplers out ~label rows;
    flush out

  let output_json out graph =
    let print index node =
      fprintf out "%s\n  {\"id\": %d, \"kind\": \"%s\"" (if index = 0 then "" else ",") (id node)
        (kind_name (kind node));
      List.iter (json_field out) (fields node);
      output_char out '}'
    in
    output_string out "{\"nodes\": [";
    Array.iteri print (node_array graph);
    output_string out "\n]";
    List.iter (json_field out) (graph_fields graph);
    output_string out "}\n";
    flush out
end
