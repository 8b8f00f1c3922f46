open Check
open Landmark.Graph

let make ?(kind = Normal) ?(location = "") ?(samples = []) id name calls time children =
  { id; kind; landmark_id = name ^ location; name; location; calls; time; children; sys_time = 0.;
    allocated_bytes = 10 * calls; allocated_bytes_major = 0; distrib = Float.Array.of_list samples }

(* ROOT 100 -+- a 60 --- b 40 --- a 10
             +- b 30                       and "lost", which nothing leads to *)
let tree =
  graph_of_nodes ~label:"tree"
    [ make 5 "lost" 7 5. []; make ~kind:Root 0 "ROOT" 0 100. [ 1; 4 ]; make 1 "a" 1 60. [ 2 ];
      make 2 "b" 2 40. [ 3 ]; make 3 "a" 4 10. []; make 4 "b" 8 30. [] ]

(* ROOT -> a, ROOT -> b, a -> b, b -> a *)
let cyclic = aggregate_landmarks (prune tree)
let names = List.map (fun n -> n.name)
let at = Array.get tree.nodes
let path ancestors node = String.concat "/" (List.rev (names (node :: ancestors)))

let log walk =
  let lines = ref [] in
  walk (fun mark ancestors node -> lines := (path ancestors node ^ mark) :: !lines);
  List.rev !lines

let () =
  test "a node's id is its index" @@ fun () ->
  strings [ "ROOT"; "a"; "b"; "a"; "b"; "lost" ] (names (nodes tree));
  strings [ "a"; "b" ] (names (children tree (root tree)));
  int 22 (total_number_of_calls tree)

let () =
  test "gaps between ids are closed, and a missing child is refused" @@ fun () ->
  let graph = graph_of_nodes ~root:9 [ make 9 "top" 1 1. [ 4 ]; make 4 "leaf" 1 1. [] ] in
  int 1 graph.root;
  strings [ "leaf" ] (names (children graph (root graph)));
  holds "the id is named"
    (raises (fun () -> graph_of_nodes [ make 0 "top" 1 1. [ 3 ] ])
    = Invalid_argument "Graph: no node has the id 3")

let () =
  test "prune and subgraph keep what is reached" @@ fun () ->
  strings [ "ROOT"; "a"; "b"; "a"; "b" ] (names (nodes (prune tree)));
  let sub = subgraph tree (at 2) in
  strings [ "b"; "a" ] (names (nodes sub));
  float 10. (List.hd (children sub (root sub))).time;
  strings [ "b"; "a" ] (names (nodes (subgraph cyclic cyclic.nodes.(2))))

let () =
  test "aggregation sums each landmark and unites its children" @@ fun () ->
  let show n =
    Printf.sprintf "%s %d %g %d -> %s" n.name n.calls n.time n.allocated_bytes
      (String.concat "," (names (children cyclic n)))
  in
  strings [ "ROOT 0 100 0 -> a,b"; "a 5 70 50 -> b"; "b 10 70 100 -> a" ]
    (List.map show (nodes cyclic))

let () =
  test "path_dfs takes every path and stops at cycles" @@ fun () ->
  strings
    [ "ROOT"; "ROOT/a"; "ROOT/a/b"; "ROOT/a/b/a cycle"; "ROOT/b met"; "ROOT/b/a met";
      "ROOT/b/a/b cycle" ]
    (log (fun note ->
         path_dfs (fun met -> note (if met then " met" else "")) (note " cycle") cyclic))

let () =
  test "dfs enters each node once, and children only if told to" @@ fun () ->
  let walk deeper graph note = dfs (fun p n -> note "" p n; deeper n) (note " again") graph in
  strings [ "ROOT"; "ROOT/a"; "ROOT/a/b"; "ROOT/a/b/a again"; "ROOT/b again" ]
    (log (walk (fun _ -> true) cyclic));
  strings [ "ROOT"; "ROOT/a"; "ROOT/b" ] (log (walk (fun n -> n.name <> "a") tree))

let () =
  test "depth, shallow ancestor and intensity" @@ fun () ->
  let each f = List.map (fun i -> f (at i)) [ 0; 1; 2; 3; 4 ] in
  List.iter2 int [ 0; 1; 2; 3; 1 ] (each (depth tree));
  List.iter2 int [ 0; 1; 1 ] (List.map (depth cyclic) (nodes cyclic));
  List.iter2 int [ 0; 0; 1; 1; 0 ] (each (fun n -> (shallow_ancestor tree n).id));
  List.iter2 float [ 0.1; 0.2; 30. /. 60.; 10. /. 60.; 0.3 ] (each (intensity tree));
  float 1. (intensity ~proj:(fun n -> Float.of_int n.calls) tree (at 3));
  float 0. (intensity cyclic (root cyclic));
  holds "a lost node has no depth" (raises (fun () -> depth tree (at 5)) = Not_found)

let () =
  test "a label has the file only where names clash" @@ fun () ->
  let f id location = make ~location id "f" 1 1. [] in
  let graph =
    graph_of_nodes
      [ make ~location:"a.ml:9" 0 "g" 1 1. []; f 1 "a.ml:1"; f 2 "b.ml:1"; f 3 "b.ml:2" ]
  in
  strings [ "g"; "f (a.ml)"; "f (b.ml:1)"; "f (b.ml:2)" ] (List.map (label graph) (nodes graph));
  string "a" (label tree (at 1))

let words text =
  let squeeze line = String.concat " " (List.filter (( <> ) "") (String.split_on_char ' ' line)) in
  List.filter (( <> ) "") (List.map squeeze (String.split_on_char '\n' text))

let () =
  test "the text hides small shares, and does not count recursion twice" @@ fun () ->
  strings
    [ "Call graph of tree"; "time calls share name"; "100 ns 0 100.0% ROOT"; "60 ns 1 60.0% a";
      "40 ns 2 66.7% b"; "30 ns 8 30.0% b"; "time calls allocated name"; "100 ns 0 0 B ROOT";
      "70 ns 10 100 B b"; "60 ns 5 10 B a" ]
    (words (written (fun out -> output ~threshold:26. out tree)));
  holds "a cycle shows" (contains (written (fun out -> output out cyclic)) ~part:"a (see above)")

let () =
  test "the text gives a sampler's mean and deviation, and no control character" @@ fun () ->
  let samples = [ 2.; 4.; 4.; 4.; 5.; 5.; 7.; 9. ] in
  let sampler = make ~kind:Sampler ~samples 1 "s\027[2J" 8 0. [] in
  let graph = graph_of_nodes [ make 0 "ROOT" 0 1. [ 1 ]; sampler ] in
  let text = written (fun out -> output out graph) in
  holds "they are 5 and 2" (List.mem "5 2 8 s\\x1b[2J" (words text))

let () =
  test "the early record has the same functions" @@ fun () ->
  let open Tracer.Graph in
  let make id landmark_id time sons =
    { id; kind = Normal; landmark_id; name = string_of_int landmark_id; location = ""; calls = 1;
      time; sons; sys_time = 0.; allocated_bytes = 0.; distrib = [| time |] }
  in
  let graph = graph_of_nodes [ make 0 0 9. [ 1 ]; make 1 7 5. [ 2 ]; make 2 7 3. [] ] in
  let looped = (aggregate_landmarks graph).nodes.(1) in
  holds "a landmark inside itself is its own son" (looped.sons = [ 1 ]);
  holds "its samples are joined" (looped.distrib = [| 5.; 3. |]);
  float 8. looped.time;
  let sub = subgraph graph graph.nodes.(1) in
  float 5. sub.nodes.(0).time;
  float 3. (List.hd (sons sub (root sub))).time

(* Bytecode's stack is limited by OCaml, so there a recursion as deep as this cannot pass. *)
let () =
  test "no function recurses as deep as the graph" @@ fun () ->
  let size = 30_000 and settings = Gc.get () in
  let link i = make i (string_of_int i) 1 1. (if i + 1 < size then [ i + 1 ] else []) in
  let links = List.init size link in
  Gc.set { settings with stack_limit = 20_000 };
  let chain = graph_of_nodes links and visits = ref 0 in
  let last = chain.nodes.(size - 1) in
  path_dfs (fun _ _ _ -> incr visits) (fun _ _ -> ()) chain;
  int size !visits;
  int (size - 1) (depth chain last);
  float 1. (intensity chain last);
  int size (total_number_of_calls (aggregate_landmarks (prune chain)));
  let text = written (fun out -> output out chain; output_json out chain) in
  holds "the output is linear in size" (String.length text < 500 * size);
  Gc.set settings
