(* Two fibers that take turns. One works for 5 x 2 ms of CPU time, and the other for 10 x 20 ms. *)
open Effect.Deep

type _ Effect.t += Yield : unit Effect.t

let ready = Queue.create ()

let[@tracer.off] spawn fiber =
  let effc (type a) : a Effect.t -> ((a, unit) continuation -> unit) option = function
    | Yield -> Some (fun k -> Queue.add (fun () -> continue k ()) ready)
    | _ -> None
  in
  Queue.add (fun () -> try_with fiber () { effc }) ready

let turn seconds =
  let until = Sys.time () +. seconds in
  while Sys.time () < until do () done;
  Effect.perform Yield

let short () = (for _ = 1 to 5 do turn 0.002 done) [@tracer "loop"]
let long () = for _ = 1 to 10 do turn 0.02 done

let () =
  List.iter spawn [ short; long ];
  while not (Queue.is_empty ready) do Queue.pop ready () done
