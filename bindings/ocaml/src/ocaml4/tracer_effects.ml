(* Without effects, a body cannot be suspended. *)
let resumable ~leave:_ ~reenter:_ _ body = body
