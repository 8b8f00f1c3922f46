type id = int
type kind = Tracer_graph_intf.kind = Normal | Root | Counter | Sampler

type node = {
  id : id;
  kind : kind;
  landmark_id : int;
  name : string;
  location : string;
  calls : int;
  time : float;
  sons : id list;
  sys_time : float;
  allocated_bytes : float;
  distrib : float array;
}

type graph = { nodes : node array; label : string }

include Tracer_graph_functions.Make (struct
  type nonrec node = node
  type nonrec graph = graph
  type landmark_id = int

  let id n = n.id
  let kind n = n.kind
  let landmark_id n = n.landmark_id
  let name n = n.name
  let location n = n.location
  let calls n = n.calls
  let time n = n.time
  let child_ids n = n.sons
  let sys_time n = n.sys_time
  let allocated_bytes n = n.allocated_bytes
  let samples n = Float.Array.map_from_array Fun.id n.distrib

  let fields n : (string * Tracer_graph_intf.field) list =
    [
      ("landmark_id", Int n.landmark_id);
      ("name", Text n.name);
      ("location", Text n.location);
      ("calls", Int n.calls);
      ("time", Float n.time);
      ("sons", Ids n.sons);
      ("sys_time", Float n.sys_time);
      ("allocated_bytes", Float n.allocated_bytes);
      ("distrib", Floats (samples n));
    ]

  let relink n id sons = { n with id; sons }

  let sum first others =
    let all = first :: others in
    let total figure = List.fold_left (fun sum n -> sum +. figure n) 0. all in
    {
      first with
      calls = List.fold_left (fun sum n -> sum + n.calls) 0 all;
      time = total time;
      sys_time = total sys_time;
      allocated_bytes = total allocated_bytes;
      distrib = Array.concat (List.rev (List.rev_map (fun n -> n.distrib) all));
    }

  let node_array g = g.nodes
  let title g = g.label
  let root_id _ = 0
  let graph_fields g = [ ("label", Tracer_graph_intf.Text g.label) ]

  let make ~label ~root nodes =
    assert (root = 0);
    { nodes; label }
end)

let sons = children

let graph_of_nodes ?(label = "") nodes =
  if nodes == [] then invalid_arg "Graph: there must be a root";
  of_nodes ~label ~root:(List.fold_left (fun least n -> min least n.id) max_int nodes) nodes

let of_path id (path : Tracer_snapshot.path) =
  {
    id;
    kind = (if id = 0 then Root else Normal);
    landmark_id = path.phase;
    name = path.name;
    location = path.location;
    calls = path.calls;
    time = path.ns;
    sons = [];
    sys_time = float path.cpu_ns /. 1e9;
    allocated_bytes = float path.bytes;
    distrib = [||];
  }

(* Counters are numbered downward from -1, apart from phases. *)
let counter_numbering () =
  let numbers = Hashtbl.create 8 in
  fun name ->
    if not (Hashtbl.mem numbers name) then Hashtbl.add numbers name (-1 - Hashtbl.length numbers);
    Hashtbl.find numbers name

let of_snapshot ~label paths =
  let sons = Array.make (Array.length paths) [] and counters = Queue.create () in
  let adopt parent son = sons.(parent) <- son :: sons.(parent) in
  let number = counter_numbering () in
  let add_counter parent (name, calls) =
    let id = Array.length paths + Queue.length counters in
    adopt parent id;
    Queue.add
      { id; kind = Counter; landmark_id = number name; name; location = ""; calls; time = 0.;
        sons = []; sys_time = 0.; allocated_bytes = 0.; distrib = [||] }
      counters
  in
  let link id (path : Tracer_snapshot.path) =
    if id > 0 then adopt path.parent id;
    List.iter (add_counter id) path.counters
  in
  Array.iteri link paths;
  let phase id path = { (of_path id path) with sons = List.rev sons.(id) } in
  { nodes = Array.append (Array.mapi phase paths) (Array.of_seq (Queue.to_seq counters)); label }
