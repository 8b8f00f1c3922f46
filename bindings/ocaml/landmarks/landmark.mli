(** The interface of the landmarks library. See {!Tracer_landmark}. *)

include module type of struct
  include Tracer_landmark
end
