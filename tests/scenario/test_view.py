"""`tracer view`. What the page does is tested in browsers, by the scripts of tests/browser."""

import json
import os
import signal
from pathlib import Path

import pytest

from support import SANITIZER, compile_c, listings, require, run, shared_file, tracer
from support.mpi import LOCAL_ONLY, compile_mpi, launcher
from support.sampling import needs_sampler, work_program
from support.script import script
from support.showcase import WORKED_EXAMPLE, node, record, write_archive

in_browser = pytest.mark.skipif(SANITIZER is not None, reason="the page is the same")


@in_browser
def test_the_page_answers_the_mouse_and_the_keys():
    write_archive(WORKED_EXAMPLE)
    node("using.test.js")


@in_browser
def test_the_page_shows_what_was_recorded():
    write_archive(WORKED_EXAMPLE)
    for scene in ["everything", "names", "large", "vast", "deep", "empty", "not-numbers"]:
        record(scene, scene)
    record("crash", "crash", status=-signal.SIGKILL)
    record("everything", "profile", "output=profile")
    script("main( repeat=30000 { tiny( )tiny } rest( sleep=300 )rest )main", "small", "throttle=20us,min-duration=250ms")
    script("main( load( sleep=20 )load track=worker idle( track parse( signal=9", "stopped", status=-signal.SIGKILL)
    script(" ".join(f"level{n}(" for n in range(60)) + " sleep=1", "tall")
    Path("herd").write_text(json.dumps([{"pid": 1, "tid": tid, "ts": tid} | event for tid in range(1, 31) for event in (
        {"ph": "M", "name": "thread_name", "args": {"name": "server"}}, {"ph": "X", "name": "work", "dur": 9},
        {"ph": "C", "name": "rows", "args": {"value": tid}})]))
    script("repeat=300 { deep( } bottom( signal=9", "overflow", status=-signal.SIGKILL)
    node("content.test.js")


@in_browser
def test_the_page_has_every_slice():
    record("busy", "busy")
    node("tiles.test.js")


@in_browser
def test_the_page_works_in_firefox():
    record("busy", "busy")
    node("firefox.test.js", FIREFOX=require("firefox-esr"))


def write_ring(path, ranks):
    """Each rank solves for a time of its own, and then sends to the next."""
    events = []
    for rank in range(ranks):
        own, solved_us = {"pid": rank + 1, "tid": rank + 1}, (100 + rank) * 1000
        events += [own | {"ph": "M", "name": "process_name", "args": {"name": f"rank {rank}"}},
                   own | {"ph": "X", "name": "main", "ts": 0, "dur": 400_000 if rank == ranks - 1 else 300_000},
                   own | {"ph": "X", "name": "solve", "ts": 0, "dur": solved_us},
                   own | {"ph": "s", "name": "halo", "id": rank, "ts": solved_us},
                   own | {"ph": "f", "name": "halo", "id": (rank - 1) % ranks, "ts": 280_000}]
    Path(path).write_text(json.dumps(events))


@in_browser
def test_the_page_shows_messages_and_many_ranks():
    Path("late.c").write_text("""
        #include <mpi.h>
        #include <unistd.h>
        int main(void) {
            int rank, numbers[100] = {0};
            MPI_Init(0, 0);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            for (int i = 0; i < 2; i++)
                if (rank == 1) MPI_Recv(numbers, 100, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                else usleep(400000), MPI_Send(numbers, 100, MPI_INT, 1, 0, MPI_COMM_WORLD);
            return MPI_Finalize();
        }""")
    program = compile_mpi("openmpi", Path("late.c").absolute(), packages=())
    tracer("run", "-o", "job", "--mpi", "--", *launcher("openmpi", 2), program, env=LOCAL_ONLY)
    write_ring("ring.json", 100)
    node("ranks.test.js")


@in_browser
def test_the_page_compares_two_sides():
    for run_number in 1, 2, 3:
        for side, solve, parse, more in ("old", 300, 200, []), ("new", 600, 100, [("cache", 900, 910, [])]):
            solve, parse = solve + run_number, parse - run_number
            inside = [("solve", 0, solve, []), ("parse", solve, solve + parse, []), *more]
            end = solve + parse + 290 + 10 * len(more)
            write_archive({"main": [("main", 0, end, inside)]}, f"{side}/{run_number}")
    node("versus.test.js")


@in_browser
@needs_sampler
def test_the_page_shows_samples():
    sampled = ["--sample", "--ptrace", "--"]
    tracer("run", "-o", "both", *sampled, compile_c("sample_phases", "-O2", "-g"))
    tracer("run", "-o", "plain", *sampled, work_program(), "split", 200)
    Path("collects.c").write_text("""
        void sweep(void) { for (volatile int i = 0; i < 100000000;) i = i + 1; }
        void caml_minor_collection(void) { sweep(); }
        int main(void) { caml_minor_collection(); }""")
    run("cc", "collects.c", "-o", "collects")
    tracer("run", "-o", "collecting", *sampled, "./collects")
    node("sampled.test.js")


@in_browser
def test_the_page_shows_a_trace_of_score_p():
    node("scorep.test.js", shared_file("traces/scorep-ping-pong/traces.otf2"))


@pytest.mark.parametrize("operand", ["out/run", "out/run.otf2"])
def test_the_page_goes_beside_the_trace_and_replaces_an_earlier_one(operand):
    record("everything", "out/run")
    for _ in range(2):
        assert Path(tracer("view", operand).stdout.rstrip("\n")).samefile("out/run.html")
    assert Path("out/run.html").read_text() == tracer("view", "-o", "-", operand).stdout


def test_a_file_that_is_not_a_page_is_replaced_only_if_it_is_named():
    record("everything", "index")
    Path("index.html").write_text("my home page")
    assert "-o" in tracer("view", "index", status=1).stderr
    assert Path("index.html").read_text() == "my home page"
    tracer("view", "-o", "index.html", "index")
    assert Path("index.html").read_text().startswith("<!doctype html>")


def test_merging_is_said_aloud():
    assert "-o FOLDER/ keeps all" in tracer("view", record("vast")).stderr


def test_a_folder_replaces_only_an_earlier_page():
    tracer("view", "-o", "page/", record("busy", "busy"))
    many = len(list(Path("page/tiles").iterdir()))
    Path("page/notes.txt").write_text("mine")
    tracer("view", "-o", "page/", record("everything"))
    assert sorted(os.listdir("page")) == ["index.html", "notes.txt", "tiles"]
    assert many > len(os.listdir("page/tiles")) == 1
    for mine in "page/tiles/2024.js", "page/index.html":
        Path(mine).write_text("mine")
        assert mine in tracer("view", "-o", "page/", "trace", status=1).stderr
        assert Path(mine).read_text() == "mine"


@pytest.mark.parametrize("words, status, message", [
    (["absent"], 1, "absent"),
    (["-o", "trace.otf2", "trace"], 1, "give -o another name"),
    (["-o", "/dev/full", "trace"], 1, "No space left"),
    (["-o", "trace", "trace"], 1, "is a folder; give -o a file name"),
    (["--from", "1h", "trace"], 1, "past the end"),
    (["--from", "2ms", "--until", "1ms", "trace"], 2, "must be later"),
    (["-o", "trace/", "trace"], 1, "is part of the trace"),
    (["-o", "trace//", "trace"], 1, "is part of the trace"),
    (["trace", "--vs"], 2, "missing after --vs"),
    (["absent", "--vs", "trace"], 1, "absent"),
    (["--from", "1ms", "trace", "--vs", "trace"], 2, "do not go with --vs"),
    ([], 2, "TRACE"),
])
def test_a_failure_names_its_cause_and_leaves_nothing(words, status, message):
    record("everything")
    before = sorted(Path().rglob("*"))
    assert message in tracer("view", *words, status=status).stderr
    assert sorted(Path().rglob("*")) == before


def test_a_folder_does_not_take_the_place_of_an_archive_that_is_yet_to_be_written():
    record("crash", "crash", status=-signal.SIGKILL)
    assert "is part of the trace" in tracer("view", "-o", "crash/", "crash", status=1).stderr
    tracer("recover", "crash")


def test_the_manual():
    for name in "before", "run":
        write_archive({"main": [("main", 0, 2000, [])]}, name)
    for listing in listings("docs/viewer.md", "sh"):
        run("sh", "-ec", listing)
    assert Path("detail.html").exists()
