"""The OCaml binding, native and bytecode, as other people's readers see its traces."""

import contextlib
import os
import shutil
from pathlib import Path

import otf2
import pytest

from support import PROGRAMS, SOURCE, read_trace, report, run, vite_rectangles
from support.ocaml import PACKAGE, compile_ocaml, compile_text, dune, require_ocaml

require_ocaml()

CLASSIC = {"fact": 820, "fib": 5150}
COMPILERS = ["ocamlopt", "ocamlc"]


def phase_calls(base):
    """The calls of each phase, without the collector's pauses."""
    return {name: n for name, n in read_trace(base).calls.items() if name not in ("minor", "major")}


@pytest.fixture(scope="module", params=COMPILERS)
def scenes(request, tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("scenes")):
        return compile_ocaml(PROGRAMS / "ocaml/scenes.ml", packages="tracer,threads.posix",
                             compiler=request.param)


def test_the_package_builds_tests_and_installs_with_dune_alone():
    shutil.copytree(PACKAGE, "package", ignore=shutil.ignore_patterns("_build"),
                    copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", "package")
    prefix = Path("prefix").resolve()
    alone = {"cwd": "package", "env": {"OCAMLPATH": ""}}
    dune("build", **alone)
    said = dune("test", **alone)
    assert "ok: allocation is exact" in said.stdout + said.stderr
    dune("install", "--prefix", prefix, "--libdir", prefix / "lib", **alone)

    run("ocamlfind", "ocamlopt", "-package", "tracer", "-linkpkg",
        shutil.copyfile(SOURCE / "examples/classic.ml", "classic.ml"),
        env={"OCAMLPATH": prefix / "lib"})
    run("./a.out", "out", env={"LD_LIBRARY_PATH": ""})
    assert report("out")["by_name"]["fib"]["calls"] == CLASSIC["fib"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_classic_example(compiler):
    classic = compile_ocaml(SOURCE / "examples/classic.ml", compiler=compiler)
    run(classic, env={"TRACER_BASE": "out"})
    assert phase_calls("out") == CLASSIC
    # ViTE's export leaves out thin slices, but not the recursion of the longest calls.
    assert vite_rectangles("out.otf2") > 10
    assert [path.name for path in Path().glob("out*.otf2")] == ["out.otf2"]
    assert "TRACER_BASE" in run(classic, status=1).stderr


def test_it_works_in_the_toplevel():
    run("ocaml", "-stdin", input='''
        #use "topfind";; #require "tracer.landmarks";;
        Tracer.with_tracer "out" (fun t -> Tracer.with_phase t "typed" (fun p ->
          Tracer.with_phase_running p ignore));;''')
    assert phase_calls("out") == {"typed": 1}


def test_groups_locations_metrics_and_tracks_reach_the_archive(scenes):
    run(scenes, "metrics")
    trace = read_trace("out")
    assert {(s.region.source_file, s.region.begin_line_number) for s in trace.named("load")} == {
        ("load.ml", 12)}
    assert "fiber" in trace.lanes
    events = [event for lane in trace.events.values() for event in lane]
    assert {e.string for e in events if isinstance(e, otf2.events.ParameterString)} == {
        "λ.csv", "b.csv"}
    assert {2.5, 3.5} <= {v for e in events if isinstance(e, otf2.events.Metric) for v in e.values}
    group = report("out", "--by", "group")["by_name"]["io"]
    assert (group["calls"], group["counters"]["read"]) == (2, 42)


def test_each_system_thread_has_a_track(scenes):
    run(scenes, "threads")
    assert len({each.location for each in read_trace("out").named("work")}) == 3


def test_collector_time_falls_in_the_phase_that_allocates(scenes):
    run(scenes, "collector")
    trace = read_trace("out")
    (allocates,) = trace.named("allocates")
    inside = [each for each in trace.named("minor") + trace.named("major")
              if allocates.begin <= each.begin and each.end <= allocates.end]
    assert {each.name for each in inside} == {"minor", "major"}

    phases = report("out")["by_name"]
    assert 0 < phases["allocates"]["gc_ns"] <= sum(each.duration for each in inside)
    assert phases["computes"]["gc_ns"] == 0
    assert phases["compacts"]["gc_ns"] == trace.named("compact")[0].duration


def test_loading_the_binding_records_the_collector_and_keeps_earlier_hooks():
    Path("main.ml").write_text('''
        external pauses_heard : unit -> int = "pauses_heard"
        let () =
          for i = 1 to 5 do ignore (Sys.opaque_identity (ref i)); Gc.minor () done;
          print_int (pauses_heard ())''')
    program = compile_ocaml(PROGRAMS / "ocaml/earlier_hook.c", "main.ml")
    heard = int(run(program, env={"TRACER_BASE": "out"}).stdout)
    assert 5 <= read_trace("out").calls["minor"] <= heard


def test_an_uncaught_exception_keeps_its_backtrace_and_the_trace(scenes):
    said = run(scenes, "fail", status=2, env={"OCAMLRUNPARAM": "b"}).stderr
    assert said.splitlines()[1].startswith("Raised at Scenes.give_up")
    assert phase_calls("out") == {"A": 1} and report("out")["unclosed"] == 0


def test_fork_inside_a_phase_gives_the_child_its_own_trace(scenes):
    child = run(scenes, "fork").stdout
    assert phase_calls("out") == {"A": 1}
    assert [each.path for each in read_trace(f"out.{child}").named("B")] == [("A", "B")]


def test_exit_inside_a_phase_finishes_the_trace_with_its_allocation(scenes):
    run(scenes, "exit", status=3, env={"TRACER_OPTIONS": "allocation"})
    assert phase_calls("out") == {"A": 1}
    found = report("out")
    assert found["complete"] and found["by_name"]["A"]["counters"]["allocated_bytes"] >= 800


def test_other_threads_run_while_the_trace_is_written(scenes):
    assert int(run(scenes, "close").stdout) > 1


def test_a_failure_to_write_is_an_exception_unless_another_is_on_its_way():
    program = compile_text('''
        let spoil _ = ignore (Sys.command "rm -r folder && touch folder")
        let () =
          (try Tracer.with_tracer "folder/out" spoil with Tracer.Error m -> print_string m);
          Sys.remove "folder";
          Tracer.with_tracer "folder/out" (fun t -> spoil t; raise Exit)''')
    result = run(program, status=2)
    assert "folder" in result.stdout
    assert "tracer: " in result.stderr and "exception Stdlib.Exit" in result.stderr
    assert os.path.isfile("folder")


def test_the_size_of_the_heap_is_a_gauge():
    program = compile_text("""
        let kept = Array.init 1_000_000 string_of_int
        let () =
          Gc.minor (); ignore (Gc.major_slice 1);
          print_int ((Gc.quick_stat ()).heap_words * Sys.word_size / 8 + 0 * Array.length kept)""")
    size = int(run(program, env={"TRACER_BASE": "out"}).stdout)
    assert size > 20e6
    assert {g["name"]: g["value"] for g in report("out")["gauges"]} == {"heap_bytes": pytest.approx(size, rel=0.01)}
