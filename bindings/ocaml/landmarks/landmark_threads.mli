(** {!Landmark} itself, which is safe with threads. *)

include module type of struct
  include Landmark
end
