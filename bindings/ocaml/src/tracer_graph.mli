(** Call graphs: [Tracer.Graph]. *)

type id = int
type kind = Tracer_graph_intf.kind = Normal | Root | Counter | Sampler

(** One call path. A counter's node hangs under the path that was open, with its sum in [calls]. *)
type node = {
  id : id;  (** Its index in [nodes]. *)
  kind : kind;
  landmark_id : int;  (** The same for every node of one phase or counter. *)
  name : string;
  location : string;  (** ["file:line"], or empty. *)
  calls : int;
  time : float;  (** Nanoseconds. This and the next two figures include the sons'. *)
  sons : id list;
  sys_time : float;  (** CPU seconds, with the option [cpu-time]. *)
  allocated_bytes : float;  (** With the option [allocation]. *)
  distrib : float array;  (** A sampler's values. Only [Landmark] records those. *)
}

type graph = { nodes : node array; label : string }
(** Node 0 is the root. *)

include Tracer_graph_intf.FUNCTIONS with type node := node and type graph := graph

val sons : graph -> node -> node list
(** The same as {!children}. *)

val graph_of_nodes : ?label:string -> node list -> graph
(** The node with the lowest id is the root. Gaps between ids are closed.
    @raise Invalid_argument if there is no node, two have one id, or a son is missing. *)

(**/**)

val of_snapshot : label:string -> Tracer_snapshot.path array -> graph
