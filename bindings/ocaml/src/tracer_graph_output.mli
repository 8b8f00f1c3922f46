(** Internal: call graphs as text and as JSON. *)

module Make (R : Tracer_graph_intf.RECORDS) : sig
  val output : ?threshold:float -> out_channel -> R.graph -> unit
  val output_json : out_channel -> R.graph -> unit
end
