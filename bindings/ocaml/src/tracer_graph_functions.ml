module Make (R : Tracer_graph_intf.RECORDS) = struct
  open R
  include Tracer_graph_walk.Make (R)
  include Tracer_graph_output.Make (R)

  let nodes graph = Array.to_list (node_array graph)
  let total_number_of_calls graph = Array.fold_left (fun n x -> n + calls x) 0 (node_array graph)
  let depth graph = inherited graph ~at_root:0 (fun _ depth -> depth + 1)

  let shallow_ancestor graph =
    let from_parent parent oldest = if id oldest = root_id graph then parent else oldest in
    inherited graph ~at_root:(root graph) from_parent

  let intensity ?(proj = time) graph =
    let ancestor = shallow_ancestor graph in
    fun node ->
      let own = List.fold_left (fun own c -> own -. proj c) (proj node) (children graph node) in
      let whole = proj (ancestor node) in
      if whole > 0. && own > 0. then Float.min 1. (own /. whole) else 0.

  (* The graph of [nodes], whose ids become their positions. *)
  let renumber ~label ~root nodes =
    let positions = Hashtbl.create (Array.length nodes) in
    let refuse problem old = invalid_arg (Printf.sprintf "Graph: %s has the id %d" problem old) in
    let place index node =
      if Hashtbl.mem positions (id node) then refuse "more than one node" (id node);
      Hashtbl.add positions (id node) index
    in
    let position old =
      match Hashtbl.find_opt positions old with Some index -> index | None -> refuse "no node" old
    in
    let relinked index n = relink n index (List.rev (List.rev_map position (child_ids n))) in
    Array.iteri place nodes;
    make ~label ~root:(position root) (Array.mapi relinked nodes)

  let of_nodes ~label ~root nodes =
    renumber ~label ~root (Array.of_list (List.sort (fun a b -> Int.compare (id a) (id b)) nodes))

  let subgraph graph top =
    let reached = Array.make (Array.length (node_array graph)) false in
    let rec reach = function
      | [] -> ()
      | id :: rest when reached.(id) -> reach rest
      | id :: rest ->
          reached.(id) <- true;
          reach (List.rev_append (child_ids (node_array graph).(id)) rest)
    in
    reach [ id top ];
    let below = List.filter (fun node -> reached.(id node) && id node <> id top) (nodes graph) in
    renumber ~label:(title graph) ~root:(id top) (Array.of_list (top :: below))

  let prune graph = subgraph graph (root graph)

  let aggregate_landmarks graph =
    (* The first node of a landmark stands for it, and lends it its id. *)
    let firsts = Hashtbl.create 64 and later = Array.make (Array.length (node_array graph)) [] in
    let sort node =
      match Hashtbl.find_opt firsts (landmark_id node) with
      | Some first -> later.(first) <- node :: later.(first)
      | None -> Hashtbl.add firsts (landmark_id node) (id node)
    in
    let first_of node = Hashtbl.find firsts (landmark_id node) in
    let merged first =
      let others = List.rev later.(id first) in
      let all_children = List.concat_map (children graph) (first :: others) in
      let child_ids = List.sort_uniq Int.compare (List.rev_map first_of all_children) in
      relink (sum first others) (id first) child_ids
    in
    Array.iter sort (node_array graph);
    List.filter (fun node -> first_of node = id node) (nodes graph)
    |> List.rev_map merged
    |> of_nodes ~label:(title graph) ~root:(first_of (root graph))
end
