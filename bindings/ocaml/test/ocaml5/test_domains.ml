open Check
open Effect.Deep

type _ Effect.t += Yield : unit Effect.t | Unheard : unit Effect.t

let timed tracer name body = Tracer.with_phase_running (Tracer.phase tracer name) body
let resumable tracer name body = Tracer.with_phase_resumable (Tracer.phase tracer name) body
let in_domains count work = List.iter Domain.join (List.init count (fun _ -> Domain.spawn work))

let on_yield (handle : (unit, unit) continuation -> unit) body =
  let effc (type a) : a Effect.t -> ((a, unit) continuation -> unit) option = function
    | Yield -> Some handle
    | _ -> None
  in
  try_with body () { effc }

let round_robin fibers =
  let ready = Queue.create () in
  let later k = Queue.add (fun () -> continue k ()) ready in
  List.iter (fun fiber -> Queue.add (fun () -> on_yield later fiber) ready) fibers;
  while not (Queue.is_empty ready) do Queue.take ready () done

let () =
  test "each domain has its own track and its own exact allocation" @@ fun () ->
  in_memory ~options:"allocation" @@ fun tracer ->
  let build () = build_list 20_000 in
  let inner () = timed tracer "list" build in
  in_domains 3 (fun () -> for _ = 1 to 20 do timed tracer "outer" inner done);
  strings [ "outer 60"; "outer/list 60" ] (paths tracer);
  int (60 * 20_000 * cell_bytes) (Float.to_int (node tracer "list").allocated_bytes);
  holds "the collector was seen" (Tracer.gc_overhead tracer > 0.)

let () =
  test "fibers that interleave do not nest, and a resume is not a call" @@ fun () ->
  in_memory @@ fun tracer ->
  let steps () = for _ = 1 to 3 do Effect.perform Yield; timed tracer "step" ignore done in
  let fiber name () = resumable tracer name (fun () -> resumable tracer "loop" steps) in
  round_robin [ fiber "a"; fiber "b" ];
  strings [ "a 1"; "a/loop 1"; "a/loop/step 3"; "b 1"; "b/loop 1"; "b/loop/step 3" ] (paths tracer);
  int 0 (Tracer.depth tracer)

let () =
  test "a suspended phase is not running, and may resume on another domain" @@ fun () ->
  in_memory @@ fun tracer ->
  let elsewhere k =
    int 0 (Tracer.depth tracer);
    in_domains 1 (fun () -> continue k ())
  in
  on_yield elsewhere (fun () ->
      resumable tracer "a" (fun () -> Effect.perform Yield; timed tracer "b" ignore));
  strings [ "a 1"; "a/b 1" ] (paths tracer)

let () =
  test "cancellation and an unhandled effect reach the body" @@ fun () ->
  in_memory @@ fun tracer ->
  let body request () =
    resumable tracer "a" (fun () ->
        try Effect.perform request with Exit | Effect.Unhandled _ -> timed tracer "caught" ignore)
  in
  on_yield (fun k -> discontinue k Exit) (body Yield);
  body Unheard ();
  strings [ "a 2"; "a/caught 2" ] (paths tracer)

let () =
  test "domains share Landmark" @@ fun () ->
  let open Landmark in
  start_profiling ~profiling_options:{ default_options with output = Silent } ();
  let sampler = register_sampler "size" in
  in_domains 3 (fun () -> for _ = 1 to 500 do wrap (register "a") (sample sampler) 1. done);
  stop_profiling ();
  let show (n : Graph.node) = Printf.sprintf "%s %d" n.name n.calls in
  strings [ "ROOT 0"; "a 1500"; "size 1500" ] (List.map show (Graph.nodes (export ())))
