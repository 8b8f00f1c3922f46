type id = int
type kind = Tracer_graph_intf.kind = Normal | Root | Counter | Sampler

type node = {
  id : id;
  kind : kind;
  landmark_id : string;
  name : string;
  location : string;
  calls : int;
  time : float;
  children : id list;
  sys_time : float;
  allocated_bytes : int;
  allocated_bytes_major : int;
  distrib : floatarray;
}

type graph = { nodes : node array; label : string; root : id }

include Tracer_graph_functions.Make (struct
  type nonrec node = node
  type nonrec graph = graph
  type landmark_id = kind * string

  let id n = n.id
  let kind n = n.kind
  let landmark_id n = (n.kind, n.landmark_id)
  let name n = n.name
  let location n = n.location
  let calls n = n.calls
  let time n = n.time
  let child_ids n = n.children
  let sys_time n = n.sys_time
  let allocated_bytes n = float n.allocated_bytes
  let samples n = n.distrib

  let fields n : (string * Tracer_graph_intf.field) list =
    [
      ("landmark_id", Text n.landmark_id);
      ("name", Text n.name);
      ("location", Text n.location);
      ("calls", Int n.calls);
      ("time", Float n.time);
      ("children", Ids n.children);
      ("sys_time", Float n.sys_time);
      ("allocated_bytes", Int n.allocated_bytes);
      ("allocated_bytes_major", Int n.allocated_bytes_major);
      ("distrib", Floats n.distrib);
    ]

  let relink n id children = { n with id; children }

  let sum first others =
    let add sum n =
      {
        sum with
        calls = sum.calls + n.calls;
        time = sum.time +. n.time;
        sys_time = sum.sys_time +. n.sys_time;
        allocated_bytes = sum.allocated_bytes + n.allocated_bytes;
        allocated_bytes_major = sum.allocated_bytes_major + n.allocated_bytes_major;
      }
    in
    let distrib = Float.Array.concat (List.rev (List.rev_map samples (first :: others))) in
    List.fold_left add { first with distrib } others

  let node_array g = g.nodes
  let title g = g.label
  let root_id g = g.root
  let graph_fields g = Tracer_graph_intf.[ ("label", Text g.label); ("root", Int g.root) ]
  let make ~label ~root nodes = { nodes; label; root }
end)

let graph_of_nodes ?(label = "") ?(root = 0) nodes = of_nodes ~label ~root nodes
