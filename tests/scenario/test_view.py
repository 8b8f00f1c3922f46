"""`tracer view`. What the page does is tested in Chromium, by the scripts of tests/browser."""

import signal
from pathlib import Path

import pytest

from support import SANITIZER, compile_c, listings, run, shared_file, tracer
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
    for scene in ["everything", "names", "large", "deep", "empty", "not-numbers"]:
        record(scene, scene)
    record("crash", "crash", status=-signal.SIGKILL)
    record("everything", "profile", "output=profile")
    script("main( repeat=30000 { tiny( )tiny } rest( sleep=300 )rest )main", "small", "throttle=20us,min-duration=250ms")
    node("content.test.js")


@in_browser
@needs_sampler
def test_the_page_shows_samples():
    sampled = ["--sample", "--ptrace", "--"]
    tracer("run", "-o", "both", *sampled, compile_c("sample_phases", "-O2", "-g"))
    tracer("run", "-o", "plain", *sampled, work_program(), "split", 200)
    Path("collects.c").write_text("""
        void caml_minor_collection(void) { for (volatile int i = 0; i < 100000000;) i = i + 1; }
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
    said = tracer("view", record("large")).stderr
    assert "--from and --until" in said
    assert "annotations left out, to keep the page small: 10000" in said


@pytest.mark.parametrize("words, status, message", [
    (["absent"], 1, "absent"),
    (["-o", "trace.otf2", "trace"], 1, "give -o another name"),
    (["-o", "/dev/full", "trace"], 1, "No space left"),
    (["-o", "trace", "trace"], 1, "is a folder; give -o a file name"),
    (["--from", "1h", "trace"], 1, "past the end"),
    (["--from", "2ms", "--until", "1ms", "trace"], 2, "must be later"),
    ([], 2, "TRACE"),
])
def test_a_failure_names_its_cause_and_leaves_nothing(words, status, message):
    record("everything")
    before = sorted(Path().rglob("*"))
    assert message in tracer("view", *words, status=status).stderr
    assert sorted(Path().rglob("*")) == before


def test_the_manual():
    write_archive({"main": [("main", 0, 2000, [])]}, "run")
    for listing in listings("docs/viewer.md", "sh"):
        run("sh", "-ec", listing)
    assert Path("detail.html").exists()
