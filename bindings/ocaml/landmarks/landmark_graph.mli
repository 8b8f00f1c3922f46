(** Call graphs: [Landmark.Graph]. *)

type id = int
type kind = Tracer_graph_intf.kind = Normal | Root | Counter | Sampler

(** One call path. The node of a counter or a sampler hangs under the path that was open. *)
type node = {
  id : id;  (** Its index in [nodes]. *)
  kind : kind;
  landmark_id : string;
  name : string;
  location : string;
  calls : int;  (** Of a counter, its sum. *)
  time : float;  (** Nanoseconds. This and the next three figures include the children's. *)
  children : id list;
  sys_time : float;  (** CPU seconds. *)
  allocated_bytes : int;
  allocated_bytes_major : int;  (** What entered the major heap, directly or by promotion. *)
  distrib : floatarray;  (** A sampler's values, oldest first. *)
}

type graph = { nodes : node array; label : string; root : id }

include Tracer_graph_intf.FUNCTIONS with type node := node and type graph := graph

val graph_of_nodes : ?label:string -> ?root:id -> node list -> graph
(** [root] is 0 by default. Gaps between ids are closed.
    @raise Invalid_argument if two nodes have one id, or the root or a child is missing. *)
