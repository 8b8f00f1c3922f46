open Check
open Landmark

let a = register "a"
let b = register "b"
let c = register "c"
let quiet = { default_options with output = Silent }
let inside landmark body = wrap landmark body ()

let profile ?(options = quiet) name body =
  test name @@ fun () ->
  start_profiling ~profiling_options:options ();
  reset ();
  Fun.protect body ~finally:stop_profiling

let paths_of graph =
  let found = ref [] in
  let note _ ancestors (node : Graph.node) =
    let names = List.rev_map (fun (n : Graph.node) -> n.name) (node :: ancestors) in
    if ancestors <> [] then
      found := Printf.sprintf "%s %d" (String.concat "/" (List.tl names)) node.calls :: !found
  in
  Graph.path_dfs note (fun _ _ -> ()) graph;
  List.sort compare !found

let expect paths = strings paths (paths_of (export ()))
let find name = List.find (fun (n : Graph.node) -> n.name = name) (Graph.nodes (export ()))

let () =
  test "nothing is recorded before the start or after the stop, and the graph is kept" @@ fun () ->
  inside a ignore;
  holds "it is off" (not (profiling ()));
  start_profiling ~profiling_options:quiet ();
  holds "it is on" (profiling () && (profiling_options ()).output = Silent);
  enter b;
  stop_profiling ();
  exit b;
  inside c ignore;
  expect [ "b 1" ];
  holds "no tracer is left" (Option.is_none (Tracer.default ()))

let () =
  profile "a landmark is known by its id, else by name and location" @@ fun () ->
  let one = register ~id:"one" "f" and two = register ~id:"two" "f" in
  holds "an id finds it" (register ~id:"one" "other" = one && landmark_of_id "two" = Some two);
  holds "an unknown id does not" (landmark_of_id "three" = None);
  holds "a name finds it" (register "a" = a && register ~location:"x.ml:1" "a" <> a);
  List.iter (fun l -> inside l ignore) [ one; two; two; register ~location:"x.ml:007" "g" ];
  let show (n : Graph.node) = Printf.sprintf "%s [%s] %d" n.landmark_id n.location n.calls in
  let graph = export () in
  let named_f = List.filter (fun (n : Graph.node) -> n.name = "f") (Graph.nodes graph) in
  strings [ "one [] 1"; "two [] 2" ] (List.sort compare (List.map show named_f));
  string "x.ml:007" (find "g").location

let recurse () = inside a (fun () -> inside b (fun () -> inside a (fun () -> inside c ignore)))

let () =
  profile "recursion adds a call and no node" @@ fun () ->
  recurse ();
  expect [ "a 2"; "a/b 1"; "a/b/c 1" ];
  holds "its time counts once" ((find "a").time <= (find "ROOT").time)

let () =
  profile ~options:{ quiet with recursive = true } "unless it is asked for" @@ fun () ->
  recurse ();
  expect [ "a 1"; "a/b 1"; "a/b/a 1"; "a/b/a/c 1" ]

let () =
  profile "a deep recursion folds into one node" @@ fun () ->
  let rec descend n = if n > 0 then wrap a descend (n - 1) in
  descend 20_000;
  expect [ "a 20000" ]

let () =
  profile "past the cap on call paths, which comes before folding, calls go to (other)" @@ fun () ->
  for _ = 1 to 70_000 do enter a done;
  for _ = 1 to 70_000 do exit a done;
  int 70_000 ((find "a").calls + (find "(other)").calls);
  holds "about 65,536 are its own" (abs ((find "a").calls - 65_536) < 100)

let () =
  profile "wrap exits on an exception, and unsafe_wrap does not" @@ fun () ->
  ignore (raises (fun () -> wrap a raise Exit));
  ignore (raises (fun () -> unsafe_wrap b raise Exit));
  inside c ignore;
  exit b;
  expect [ "a 1"; "b 1"; "b/c 1" ]

let () =
  profile "a mismatched exit is repaired, and reported once" @@ fun () ->
  let mismatch () = enter a; enter b; exit a in
  let said = standard_error (fun () -> mismatch (); mismatch (); exit c) in
  inside c ignore;
  expect [ "a 2"; "a/b 2"; "c 1" ];
  int 2 (List.length (String.split_on_char '\n' (String.trim said)));
  holds "it names them" (contains said ~part:{|"a"|} && contains said ~part:{|"c"|})

let counter = register_counter "count"
let sampler = register_sampler "size"

let () =
  profile "counters and samplers hang under the open node" @@ fun () ->
  increment counter;
  inside a (fun () ->
      increment ~times:5 counter;
      sample sampler 1.5;
      inside a (fun () -> increment counter; sample sampler 2.5));
  expect [ "a 2"; "a/count 6"; "a/size 2"; "count 1" ];
  holds "every value is kept" (Float.Array.to_list (find "size").distrib = [ 1.5; 2.5 ]);
  holds "kinds" ((find "size").kind = Sampler && (find "count").kind = Counter)

let () =
  profile "allocation is exact, and free of ours" @@ fun () ->
  enter a;
  build_list 100;
  sample sampler 1.;
  increment counter;
  ignore (export ());
  enter b;
  ignore (Sys.opaque_identity (Array.make 9_999 0));
  exit b;
  exit a;
  let array = 10_000 * Sys.word_size / 8 in
  int ((100 * cell_bytes) + array) (find "a").allocated_bytes;
  holds "the array went to the major heap" ((find "b").allocated_bytes_major >= array)

let () =
  profile "options change while profiling" @@ fun () ->
  set_profiling_options { quiet with allocated_bytes = false; sys_time = true; debug = true };
  let said = standard_error (fun () -> inside a (fun () -> build_list 100_000)) in
  string "Landmark: enter a\nLandmark: exit a\n" said;
  int 0 (find "a").allocated_bytes;
  holds "CPU time is measured" ((find "a").sys_time > 0.)

let () =
  profile "time is in the units of the clock" @@ fun () ->
  let before = clock () in
  inside a (fun () -> Unix.sleepf 0.02);
  let elapsed = Int64.(to_float (sub (clock ()) before)) in
  holds "it is between the two" (1.98e7 <= (find "a").time && (find "a").time <= 1.01 *. elapsed)

let () =
  profile "a reset forgets, and what is open goes on" @@ fun () ->
  inside c ignore;
  inside a (fun () ->
      let graph = export_and_reset ~label:"first" () in
      string "first" graph.label;
      strings [ "a 1"; "c 1" ] (paths_of graph);
      inside b ignore);
  expect [ "a 0"; "a/b 1" ];
  reset ();
  expect []

let () =
  profile "a pushed state is empty until the pop" @@ fun () ->
  inside a (fun () ->
      push_profiling_state ();
      expect [];
      inside b (fun () -> sample sampler 1.);
      expect [ "b 1"; "b/size 1" ];
      pop_profiling_state ();
      inside c ignore);
  expect [ "a 1"; "a/c 1" ]

let () =
  profile "the graph goes on across another default tracer" @@ fun () ->
  inside a (fun () -> increment counter);
  in_memory (fun tracer ->
      inside a (fun () -> increment counter);
      strings [ "a 1"; "a/count 1" ] (paths tracer));
  inside a (fun () -> increment counter);
  expect [ "a 3"; "a/count 3" ]

let () =
  profile "a forked worker's graph merges root to root" @@ fun () ->
  inside a ignore;
  ignore (export ());
  let from_worker, to_parent = Unix.pipe () in
  if Unix.fork () = 0 then begin
    let out = Unix.out_channel_of_descr to_parent in
    reset ();
    inside a (fun () -> inside b (fun () -> sample sampler 4.));
    output_value out (export ());
    flush out;
    Unix._exit 0
  end;
  Unix.close to_parent;
  merge (input_value (Unix.in_channel_of_descr from_worker));
  ignore (Unix.wait ());
  expect [ "a 2"; "a/b 1"; "a/b/size 1" ];
  float 4. (Float.Array.get (find "size").distrib 0)

let () =
  profile "threads record, sample and export at once" @@ fun () ->
  let open Landmark_threads in
  let step () = Thread.yield (); sample sampler 1.; inside b Thread.yield; ignore (export ()) in
  let work () = for _ = 1 to 25 do wrap a step () done in
  List.iter Thread.join (List.init 4 (fun _ -> Thread.create work ()));
  expect [ "a 100"; "a/b 100"; "a/size 100" ]

let () =
  profile "CPU time counts from when it is asked for" @@ fun () ->
  let spin seconds =
    let until = Sys.time () +. seconds in
    while Sys.time () < until do () done
  in
  inside a (fun () ->
      spin 0.2;
      set_profiling_options { quiet with sys_time = true };
      spin 0.02;
      set_profiling_options quiet;
      spin 0.2);
  holds "it is the middle part" (0.005 < (find "a").sys_time && (find "a").sys_time < 0.1)

let () =
  profile "an exit under another default tracer is no mismatch" @@ fun () ->
  let across = register "across" in
  enter across;
  string "" (standard_error (fun () -> in_memory (fun _ -> exit across)))
