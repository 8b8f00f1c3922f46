(** Internal: the functions on call graphs, written once for both kinds of record. *)

open Tracer_graph_intf

module Make (R : RECORDS) : sig
  include FUNCTIONS with type node := R.node and type graph := R.graph

  val of_nodes : label:string -> root:id -> R.node list -> R.graph
  (** Puts the nodes in the order of their ids, and closes any gaps between those. *)
end
