"""tracer.lwt, and spans and channels for other schedulers."""

import pytest

from support import SOURCE, despite_stalls, listings, report, run, statistical, tracer
from support.ocaml import compile_ocaml, compile_text, require_ocaml

require_ocaml("tracer.ppx", "tracer.lwt", "lwt.unix")

PACKAGES = "tracer.ppx,tracer.lwt,lwt.unix,threads.posix"


def span_paths(base="out"):
    """The calls of each call path of spans."""
    paths, calls = {0: ""}, {}
    for node in report(base)["tree"]:
        paths[node["id"]] = f"{paths[node['parent']]}/{node['name']}"
        if node.get("spans"):
            calls[paths[node["id"]][1:]] = node["calls"]
    return calls


def traced(text, options=""):
    program = compile_text("open Lwt.Syntax open Tracer_lwt\n" + text, packages=PACKAGES, flags=["-w", "-33"])
    printed = run(program, env={"TRACER_BASE": "out", "TRACER_OPTIONS": options}).stdout
    assert printed == run(program).stdout
    result = report("out")
    assert (result["unclosed"], result["stray_ends"], result["lost_events"]) == (0, 0, 0)
    return printed


@despite_stalls
def test_the_example_s_medians_are_its_delays():
    server = compile_ocaml(SOURCE / "examples/lwt_server.ml", packages=PACKAGES)
    assert run(server, env={"TRACER_BASE": "out"}).stdout == "50 pages were served\n"
    assert span_paths() == {"request": 50, "request/database": 50, "request/cache": 50, "request/render": 50}
    medians = {name: row["median_ns"] / 1e6 for name, row in report("out")["by_name"].items() if row["group"] != "gc"}
    with statistical():
        assert medians == pytest.approx({"request": 150, "database": 50, "cache": 120, "render": 30}, rel=0.1)
    tracer("convert", "out", "--to", "chrome", "-o", "out.json")
    assert "/page/49" in open("out.json", encoding="utf-8").read()


def test_a_span_ends_however_its_promise_does():
    assert traced("""
        let[@tracer.lwt] raises () = raise Exit
        let[@tracer.lwt] waits () = fst (Lwt.task ())
        let state p = match Lwt.state p with Return () -> "done " | Fail e -> Printexc.to_string e ^ " " | Sleep -> "? "
        let () =
          let pending = waits () and later, wake = Lwt.wait () in
          let rejected = with_phase "rejected" (fun () -> later) in
          Lwt.cancel pending;
          Lwt.wakeup_exn wake Not_found;
          List.iter (fun p -> print_string (state p))
            [pending; rejected; with_phase "at once" Lwt.return; with_phase "fails" (fun () -> raise Exit);
             (try raises () with Exit -> Lwt.return ()); Lwt.return () [@tracer.lwt "expression"]]
        """) == "Lwt.Resolution_loop.Canceled Not_found done Stdlib.Exit done done "
    assert span_paths() == dict.fromkeys(["waits", "rejected", "at once", "fails", "raises", "expression"], 1)


NESTED = """
    let step name = with_phase name Lwt.pause
    let request name = with_phase name @@ fun () ->
      let* () = step "first" in
      let* () = with_phase "both" (fun () -> Lwt.join [step "left"; Lwt.bind (Lwt.pause ()) (fun () -> step "right")]) in
      step "last"
    let () = Lwt_main.run (let* () = Lwt.join [request "a"; request "b"] in step "after")"""


@pytest.mark.parametrize("options, inside", [
    ("", ["first", "both", "both/left", "both/right", "last"]), ("skip=both", ["first", "left", "right", "last"])])
def test_the_parent_is_kept_across_binds_and_joins(options, inside):
    traced(NESTED, options)
    assert span_paths() == dict.fromkeys(["a", "b", "after", *(f"{r}/{p}" for r in "ab" for p in inside)], 1)


def test_what_the_caller_does_next_is_no_part_of_a_span():
    traced("""let () = Lwt_main.run (let+ () = with_phase "short" Lwt.pause in (Unix.sleepf 0.3 [@tracer "next"]))""")
    rows = report("out")["by_name"]
    assert rows["short"]["total_ns"] < rows["next"]["total_ns"]


def test_a_loop_through_a_span_does_not_overflow_and_every_call_is_timed_or_counted():
    traced("""
        let[@tracer.lwt] leaf () = Lwt.return ()
        let[@tracer.lwt] handle wait k = let* () = leaf () in let* () = wait () in k ()
        let rec loop wait n = if n = 0 then Lwt.return () else handle wait (fun () -> loop wait (n - 1))
        let () = List.iter (fun wait -> Lwt_main.run (loop wait 300_000)) [Lwt.return; Lwt.pause]""")
    rows = report("out")["by_name"]
    assert rows["leaf"]["calls"] == 600_000
    assert f"! {600_000 - rows['handle']['calls']:,} calls went untimed" in tracer("report", "out").stdout


def test_the_manual_s_listings():
    traced(listings("docs/ocaml-concurrency.md", "ocaml", "Lwt")[0])
    assert span_paths() == {"request": 20, "request/query": 20, "request/render": 20}
    traced(listings("docs/ocaml-concurrency.md", "ocaml", "Other schedulers")[0])
    assert span_paths() == {"job": 3}
    assert [(c["name"], c["messages"], c["bytes"], c["unmatched"]) for c in report("out")["channels"]] == [
        ("jobs", 3, 300, 0)]
