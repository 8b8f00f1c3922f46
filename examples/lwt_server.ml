(* A server on 127.0.0.1, and clients that all call it at once. Each request waits 50 ms for a
   database while it waits 120 ms for a cache, and then takes 30 ms to render.

     ocamlfind ocamlopt -thread -package tracer.ppx,tracer.lwt,lwt.unix -linkpkg lwt_server.ml
     TRACER_BASE=out ./a.out && tracer report out *)

open Lwt.Syntax

let clients = 50
let[@tracer.lwt] database () = Lwt_unix.sleep 0.05
let[@tracer.lwt] cache () = Lwt_unix.sleep 0.12

let[@tracer.lwt] render path =
  let+ () = Lwt_unix.sleep 0.03 in
  "the page at " ^ path

let[@tracer.lwt] request path =
  Tracer_lwt.annotate "path" path;
  let* () = Lwt.join [ database (); cache () ] in
  render path

let serve _ (input, output) =
  let* page = Lwt.bind (Lwt_io.read_line input) request in
  let* () = Lwt_io.write_line output page in
  Lwt_io.flush output

let fetch address number =
  Lwt_io.with_connection address @@ fun (input, output) ->
  let* () = Lwt_io.write_line output (Printf.sprintf "/page/%d" number) in
  Lwt_io.read_line input

let () =
  Lwt_main.run
    (let socket = Lwt_unix.socket PF_INET SOCK_STREAM 0 in
     let* server =
       Lwt_io.establish_server_with_client_address ~fd:socket ~backlog:clients
         (ADDR_INET (Unix.inet_addr_loopback, 0))
         serve
     in
     let* pages = Lwt.all (List.init clients (fetch (Lwt_unix.getsockname socket))) in
     Printf.printf "%d pages were served\n" (List.length pages);
     Lwt_io.shutdown_server server)
