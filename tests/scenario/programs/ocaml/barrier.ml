(* One domain sits in long C calls, so the other waits for it at each minor collection. It prints
   what the runtime's own events say of the main domain's time in the collector. *)
module Events = Runtime_events

let collector_ns cursor =
  let depth = ref 0 and since = ref 0 and total = ref 0 in
  let ns time = Int64.to_int (Events.Timestamp.to_int64 time) in
  let counts domain phase = domain = 0 && phase <> Events.EV_DOMAIN_CONDITION_WAIT in
  let runtime_begin domain time phase =
    if counts domain phase then (if !depth = 0 then since := ns time; incr depth)
  and runtime_end domain time phase =
    if counts domain phase && !depth > 0 then (decr depth; if !depth = 0 then total := !total + ns time - !since)
  and lost_events _ _ = failwith "events were lost" in
  ignore (Events.read_poll cursor (Events.Callbacks.create ~runtime_begin ~runtime_end ~lost_events ()) None);
  !total

let () =
  let text = String.make 20_000_000 'x' and started = Atomic.make false and stop = Atomic.make false in
  let digest () = while not (Atomic.get stop) do Atomic.set started true; ignore (Digest.string text) done in
  Events.start ();
  let cursor = Events.create_cursor None and other = Domain.spawn digest in
  while not (Atomic.get started) do Domain.cpu_relax () done;
  ignore (collector_ns cursor);
  let overhead =
    Tracer.with_tracer "out" @@ fun tracer ->
    Tracer.with_phase_running (Tracer.phase tracer "work") (fun () ->
        ignore (Sys.opaque_identity (List.init 400_000 string_of_int)));
    let live = Tracer.gc_overhead tracer in
    Atomic.set stop true;
    Printf.printf "%d " (collector_ns cursor);
    live
  in
  Domain.join other;
  Printf.printf "%f" overhead
