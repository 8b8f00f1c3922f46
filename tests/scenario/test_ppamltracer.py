"""libppamltracer, and the classic OTF that its users' scripts read."""

import csv
import ctypes
import os
import re
from pathlib import Path

import pytest

from support import BUILD, SANITIZER, built_with, compile_c, read_trace, report, require, run

classic_otf = pytest.mark.skipif(not built_with("libotf"), reason="built without libotf")


def play(scene, *arguments, **variables):
    return run(compile_c("ppaml", packages=("ppamltracer",)), scene, *arguments, env=variables)


def otfprofile(base):
    """Each function's calls, exclusive and inclusive seconds."""
    run(require("otfprofile"), "-i", f"{base}.otf", "--csv", "--notex", "-o", "profile")
    with open("profile.csv", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter=";") if row[:1] == ["FUNCTION"]]
    return {name: tuple(map(float, figures)) for _, _, name, *figures in rows[1:]}


def test_the_classic_example_has_its_known_numbers_of_calls():
    play("classic", "trace")
    assert read_trace("trace").calls == {"fact": 820, "fib": 5150}
    assert all(name.startswith("trace") for name in os.listdir())


@classic_otf
def test_the_classic_trace_has_microseconds_and_a_process_1_named_main():
    play("naps", "trace")
    printed = run(require("otfprint"), "trace.otf").stdout
    assert re.search(r"DefTimerResolution.*TicksPerSecond 1000000\b", printed)
    assert re.search(r'DefProcess:.*process 1, name "main"', printed)


@classic_otf
def test_otfprofile_agrees_with_our_report_on_calls_and_times():
    play("naps", "trace")
    ours, theirs = report("trace")["by_name"], otfprofile("trace")
    assert set(ours) == set(theirs) == {"night", "nap"}
    for name, row in ours.items():
        calls, exclusive, inclusive = theirs[name]
        assert calls == row["calls"]
        # Each of the eight timestamps is cut to a whole microsecond.
        assert exclusive == pytest.approx(row["self_ns"] / 1e9, abs=8e-6, rel=1e-5)
        assert inclusive == pytest.approx(row["total_ns"] / 1e9, abs=8e-6, rel=1e-5)


@classic_otf
def test_otfprofile_agrees_on_recursive_phases_too():
    play("classic", "trace")
    ours, theirs = report("trace")["by_name"], otfprofile("trace")
    for name, outermost_calls in {"fact": 40, "fib": 16}.items():
        calls, exclusive, _ = theirs[name]
        assert calls == ours[name]["calls"]
        assert exclusive == pytest.approx(ours[name]["self_ns"] / 1e9, abs=outermost_calls * 1e-6)


@pytest.mark.parametrize("variables, statuses", [
    ({"PPAMLTRACER_TRACE_BASE": "trace"}, "0 0 0 0 0 0"),
    ({}, "5 1 2 2 0 1"),
    ({"PPAMLTRACER_TRACE_BASE": "", "TRACER_BASE": "trace"}, "5 1 2 2 0 1"),
    ({"PPAMLTRACER_TRACE_BASE": "file/trace"}, "2 1 2 2 0 1"),
])
def test_each_failure_has_its_number_and_later_calls_are_safe(variables, statuses):
    Path("file").touch()
    assert play("statuses", **variables).stdout.strip() == statuses


def test_a_trace_that_cannot_be_written_is_reported_when_done():
    assert play("unwritable").stdout == "1\n"


@pytest.mark.skipif(bool(SANITIZER), reason="Python is not built with the sanitizer")
def test_a_foreign_binding_can_allocate_by_the_exported_sizes():
    library = ctypes.CDLL(str(BUILD / "bindings/ppamltracer/.libs/libppamltracer.so"))
    sizes = [ctypes.c_size_t.in_dll(library, f"ppaml_{kind}_t_size").value
             for kind in ("tracer", "phase")]
    assert sizes == [2 * ctypes.sizeof(ctypes.c_void_p)] * 2

    tracer, phase = map(ctypes.create_string_buffer, sizes)
    assert [library.ppaml_tracer_init(tracer, b"trace"),
            library.ppaml_phase_init(tracer, phase, b"foreign"),
            library.ppaml_phase_start(phase), library.ppaml_phase_stop(phase),
            library.ppaml_phase_done(phase), library.ppaml_tracer_done(tracer)] == [0] * 6
    assert read_trace("trace").calls == {"foreign": 1}
