open Effect.Deep

(* Every effect is passed on to the handlers outside, with the phase left meanwhile. The body may
   come back on another domain, which is why the slice is begun afresh there. *)
let forward ~leave ~reenter phase request continuation =
  leave phase;
  match Effect.perform request with
  | answer ->
      reenter phase;
      continue continuation answer
  | exception failure ->
      let backtrace = Printexc.get_raw_backtrace () in
      reenter phase;
      discontinue_with_backtrace continuation failure backtrace

let resumable ~leave ~reenter phase body () =
  try_with body () { effc = (fun request -> Some (forward ~leave ~reenter phase request)) }
