(** Internal: traversals of a call graph, with their stack on the heap. *)

module Make (R : Tracer_graph_intf.RECORDS) : sig
  open R

  val root : graph -> node
  val children : graph -> node -> node list

  val walk :
    ?order:(node list -> node list) ->
    enter:(node list -> node -> bool) ->
    leave:(node -> unit) ->
    graph ->
    unit
  (** Depth first from the root. Where [enter path node] holds, the children follow, then [leave].
      It is for [enter] to stop at a cycle. *)

  val path_dfs :
    (bool -> node list -> node -> unit) -> (node list -> node -> unit) -> graph -> unit

  val dfs : (node list -> node -> bool) -> (node list -> node -> unit) -> graph -> unit

  val inherited : graph -> at_root:'a -> (node -> 'a -> 'a) -> node -> 'a
  (** A value for each node, made from its parent on a shortest path and that parent's value. *)

  val label : graph -> node -> string
end
