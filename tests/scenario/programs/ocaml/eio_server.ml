(* An Eio server on 127.0.0.1. Its fibers sleep, switch domains and are cancelled inside phases. *)
open Eio.Std

let compute seconds =
  let until = Sys.time () +. seconds in
  while Sys.time () < until do () done

let wait env = Eio.Time.sleep env#clock 0.2
let never env = Eio.Time.sleep env#clock 100.

let handle env flow _ =
  Fiber.first (fun () -> wait env) (fun () -> never env);
  compute 0.005;
  Eio.Flow.copy_string "done" flow

let fetch env address () =
  Switch.run @@ fun sw -> assert (Eio.Flow.read_all (Eio.Net.connect ~sw env#net address) = "done")

let () =
  Eio_main.run @@ fun env ->
  Switch.run @@ fun sw ->
  let socket = Eio.Net.listen ~sw ~backlog:20 env#net (`Tcp (Eio.Net.Ipaddr.V4.loopback, 0)) in
  Fiber.fork_daemon ~sw (fun () -> Eio.Net.run_server socket (handle env) ~on_error:raise);
  Fiber.all (List.init 20 (fun _ -> fetch env (Eio.Net.listening_addr socket)));
  Eio.Domain_manager.run env#domain_mgr (fun () -> wait env)
