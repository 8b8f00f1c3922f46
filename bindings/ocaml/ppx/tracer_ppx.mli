(** Linking this registers the rewriter and its flags with ppxlib. *)
