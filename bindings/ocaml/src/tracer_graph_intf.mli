(** The signatures shared by [Tracer.Graph] and [Landmark.Graph], whose records differ. *)

type id = int
type kind = Normal | Root | Counter | Sampler

(** The value of a field, for JSON. *)
type field = Int of int | Float of float | Text of string | Ids of id list | Floats of floatarray

(** What the functions need to know of the records. *)
module type RECORDS = sig
  type node
  type graph
  type landmark_id

  val id : node -> id
  val kind : node -> kind
  val landmark_id : node -> landmark_id
  val name : node -> string
  val location : node -> string
  val calls : node -> int
  val time : node -> float
  val child_ids : node -> id list
  val sys_time : node -> float
  val allocated_bytes : node -> float
  val samples : node -> floatarray

  val fields : node -> (string * field) list
  (** All but [id] and [kind], under their names in the record. *)

  val relink : node -> id -> id list -> node

  val sum : node -> node list -> node
  (** The first node, with the figures of the others added. *)

  val node_array : graph -> node array
  val title : graph -> string
  val root_id : graph -> id

  val graph_fields : graph -> (string * field) list
  (** All but [nodes]. *)

  val make : label:string -> root:id -> node array -> graph
end

(** Functions on call graphs. None recurses as deep as the graph, and all accept cycles. *)
module type FUNCTIONS = sig
  type node
  type graph

  val nodes : graph -> node list

  val root : graph -> node
  (** In a recorded graph, it is named ["ROOT"]. *)

  val children : graph -> node -> node list

  val subgraph : graph -> node -> graph
  (** What can be reached from the node, which becomes the root. Nodes are numbered afresh. *)

  val label : graph -> node -> string
  (** The name, with its file where names clash. Given only the graph, it does its work once. *)

  val path_dfs :
    (bool -> node list -> node -> unit) -> (node list -> node -> unit) -> graph -> unit
  (** [path_dfs f g graph] walks every path from the root; the list is the path, nearest ancestor
      first. A node already on the path goes to [g] and is not entered. Any other goes to [f], with
      whether it was met before. *)

  val dfs : (node list -> node -> bool) -> (node list -> node -> unit) -> graph -> unit
  (** [dfs f g graph] enters each node once, and its children if [f] says so. Later meetings go to
      [g]. *)

  val depth : graph -> node -> int
  (** The length of the shortest path from the root. Given only the graph, this and the next two do
      their work once. All three raise [Not_found] for a node that the root does not reach. *)

  val shallow_ancestor : graph -> node -> node
  (** The oldest ancestor that is not the root, or the root if there is none. *)

  val intensity : ?proj:(node -> float) -> graph -> node -> float
  (** In 0..1: the node's [proj] (by default its time) less its children's, as a share of its
      shallow ancestor's. *)

  val total_number_of_calls : graph -> int
  (** The sum of [calls] over all nodes. *)

  val prune : graph -> graph
  (** Drops the nodes that the root does not reach, and numbers the rest afresh. *)

  val aggregate_landmarks : graph -> graph
  (** One node for each landmark, with sums and the union of the children. It may have cycles. *)

  val output : ?threshold:float -> out_channel -> graph -> unit
  (** Prints the tree, without what takes under [threshold] percent of its parent (by default 1),
      then a flat table, then each sampler's mean and deviation. *)

  val output_json : out_channel -> graph -> unit
  (** Writes the records as objects with the same field names, and [kind] in lower case. A float
      that is not finite is [null]. *)
end
