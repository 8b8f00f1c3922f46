open Effect.Deep

(* Every effect is passed on to the handlers outside, with the phase left meanwhile. The body may
   come back on another domain, which is why the slice is begun afresh there. *)
let forward phase request continuation =
  Tracer_phase.leave phase;
  match Effect.perform request with
  | answer ->
      Tracer_phase.reenter phase;
      continue continuation answer
  | exception failure ->
      let backtrace = Printexc.get_raw_backtrace () in
      Tracer_phase.reenter phase;
      discontinue_with_backtrace continuation failure backtrace

let run phase body =
  let handler = { effc = (fun request -> Some (forward phase request)) } in
  Tracer_phase.run phase (fun () -> try_with body () handler)
