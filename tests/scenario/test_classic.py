"""The classic example in C, as three readers that are not ours see it."""

import pytest

from support import SANITIZER, SOURCE, compile_c, read_trace, report, run, vite_rectangles

# fact(n) is n + 1 calls, and fib(n) is 2 F(n + 1) - 1.
CALLS = {"fact": 820, "fib": 5150}


@pytest.fixture
def classic():
    return compile_c(SOURCE / "examples/classic.c")


def test_otf2_readers_and_the_report_find_every_call(classic):
    run(classic, "out")
    trace = read_trace("out")
    assert trace.calls == CALLS
    assert max(len(each.path) for each in trace.named("fact")) == 40
    assert max(len(each.path) for each in trace.named("fib")) == 15

    phases = report("out")["by_name"]
    for name, calls in CALLS.items():
        assert phases[name]["calls"] == calls
        assert phases[name]["total_ns"] == sum(
            each.duration for each in trace.named(name) if len(each.path) == 1)


@pytest.mark.skipif(SANITIZER is not None, reason="ViTE is not under test")
def test_vite_draws_it(classic):
    run(classic, env={"TRACER_BASE": "out"})
    run(classic, "empty", env={"TRACER_OPTIONS": "paused"})
    # Its export leaves out what is too thin to see, so the count says little more than this.
    assert vite_rectangles("out.otf2") > vite_rectangles("empty.otf2")


def test_without_a_base_it_says_what_to_set(classic):
    assert "TRACER_BASE" in run(classic, status=1).stderr
