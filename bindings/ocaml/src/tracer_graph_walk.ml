module Make (R : Tracer_graph_intf.RECORDS) = struct
  open R

  let root graph = (node_array graph).(root_id graph)

  let children graph node =
    List.rev (List.rev_map (Array.get (node_array graph)) (child_ids node))

  let per_node graph initial = Array.make (Array.length (node_array graph)) initial

  let walk ?(order = Fun.id) ~enter ~leave graph =
    (* [waiting] has the siblings still to come, for each level of [path] and the one below. *)
    let rec step path waiting =
      match (waiting, path) with
      | (node :: siblings) :: above, _ ->
          if enter path node then
            step (node :: path) (order (children graph node) :: siblings :: above)
          else step path (siblings :: above)
      | [] :: above, node :: ancestors ->
          leave node;
          step ancestors above
      | _ -> ()
    in
    step [] [ [ root graph ] ]

  let path_dfs visit close_cycle graph =
    let met = per_node graph false and on_path = per_node graph false in
    let enter path node =
      let fresh = not on_path.(id node) in
      if fresh then visit met.(id node) path node else close_cycle path node;
      met.(id node) <- true;
      on_path.(id node) <- true;
      fresh
    in
    walk graph ~enter ~leave:(fun node -> on_path.(id node) <- false)

  let dfs visit meet_again graph =
    let met = per_node graph false in
    let enter path node =
      if met.(id node) then (meet_again path node; false)
      else (met.(id node) <- true; visit path node)
    in
    walk graph ~enter ~leave:ignore

  let inherited graph ~at_root from_parent =
    let values = per_node graph None and queue = Queue.create () in
    let reach value node =
      if Option.is_none values.(id node) then begin
        values.(id node) <- Some value;
        Queue.add (node, value) queue
      end
    in
    reach at_root (root graph);
    while not (Queue.is_empty queue) do
      let node, value = Queue.take queue in
      List.iter (reach (from_parent node value)) (children graph node)
    done;
    fun node -> match values.(id node) with Some value -> value | None -> raise Not_found

  (* Whether nodes of different landmarks share a node's [key]. *)
  let clashes graph key =
    let first = Hashtbl.create 64 and shared = Hashtbl.create 16 in
    let note node =
      match Hashtbl.find_opt first (key node) with
      | None -> Hashtbl.add first (key node) (landmark_id node)
      | Some other -> if other <> landmark_id node then Hashtbl.replace shared (key node) ()
    in
    Array.iter note (node_array graph);
    fun node -> Hashtbl.mem shared (key node)

  let label graph =
    let file node = fst (Tracer_snapshot.split_location (location node)) in
    let name_clashes = clashes graph name in
    let file_clashes = clashes graph (fun node -> (name node, file node)) in
    fun node ->
      if location node = "" || not (name_clashes node) then name node
      else name node ^ " (" ^ (if file_clashes node then location node else file node) ^ ")"
end
