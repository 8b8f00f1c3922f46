"""Function hooks under longjmp, exceptions and swapcontext, with no help from the program."""

from pathlib import Path

import pytest

from support import PROGRAMS, read_trace, report, run
from support.hooks import EMULATED, TRACED, build, instrumented, require_hooks, sound_report, unsanitized

require_hooks()


def paths(*scene):
    run(instrumented("landings", "-U_FORTIFY_SOURCE"), *scene, env=TRACED)
    return sound_report()["paths"]


RETRIES = {"main": 1, "main/retries": 1, "main/retries/attempt": 3, "main/retries/attempt/fail": 3,
           "main/retries/after": 3}


def test_longjmp_ends_the_functions_that_it_leaves():
    assert paths("retries") == RETRIES


@unsanitized
@pytest.mark.parametrize("compiler, flags", [("gcc", "-O0"), ("gcc", "-O3 -D_FORTIFY_SOURCE=2"), ("clang", "-O2")])
def test_whether_or_not_those_were_inlined(compiler, flags):
    run(build(compiler, PROGRAMS / "landings.c", *flags.split()), "retries", env=TRACED)
    assert sound_report()["paths"] == RETRIES


def test_so_does_a_jump_out_of_a_handler_on_a_stack_above_or_below():
    found = paths("signal_stacks")
    assert found["handles_signal/interrupted/on_signal/fail"] == found["handles_signal/after"] == 2


THROWS = """
    void thrower() { throw 1; }
    void passes() { thrower(); }
    void recover() {}
    void catcher() { try { passes(); } catch (int) { recover(); } }
    void outer() { catcher(); recover(); }
    int main() { for (int i = 0; i < 3; i++) outer(); }
"""


@unsanitized
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -no-pie -fno-pie"])
def test_an_exception_ends_the_functions_below_the_one_that_catches(compiler, flags):
    Path("throws.cpp").write_text(THROWS)
    run(build(compiler, "throws.cpp", *flags.split()), env=TRACED)
    inside = ["", "/recover()", "/catcher()", "/catcher()/recover()", "/catcher()/passes()",
              "/catcher()/passes()/thrower()"]
    assert sound_report()["paths"] == {"main": 1} | {f"main/outer(){path}": 3 for path in inside}


@unsanitized
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_destructor_on_the_way_is_not_under_the_thrower(compiler):
    Path("throws.cpp").write_text("struct D { ~D() {} };" + THROWS.replace("passes() {", "passes() { D d;"))
    run(build(compiler, "throws.cpp"), env=TRACED)
    assert sound_report()["paths"]["main/outer()/catcher()/passes()/D::~D()"] == 3


def test_throttle_measures_the_calls_that_a_jump_ends():
    run(instrumented("landings", "-U_FORTIFY_SOURCE"), "fails_often", env=TRACED | {"TRACER_OPTIONS": "throttle=30us"})
    rows = sound_report()["by_name"]
    assert (rows["spins_and_fails"]["throttled"], rows["fail"]["throttled"]) == (False, True)


@unsanitized
def test_a_handler_may_jump_at_any_moment_of_a_watched_call():
    run(instrumented("landings", "-U_FORTIFY_SOURCE"), "jumps_at_any_moment",
        env=TRACED | {"TRACER_OPTIONS": "throttle=1ns"})
    sound_report()


@unsanitized
@pytest.mark.skipif(EMULATED, reason="that compiler is for another processor")
def test_a_cpp_plugin_of_a_c_program_still_catches():
    Path("throws.cpp").write_text(THROWS.replace("int main()", 'extern "C" void plugin_work()'))
    run("clang++", "-shared", "-fPIC", "-finstrument-functions", "-o", "throws.so", "throws.cpp")
    run(instrumented(), "plugins", "./throws.so", env=TRACED)
    assert sound_report()["by_name"]["recover()"]["calls"] == 6


@unsanitized
def test_each_fiber_has_a_tree_of_its_own_and_lanes_are_used_again():
    assert paths("take_turns", 500) == {
        "main": 1, "main/take_turns": 1, "main/take_turns/resume": 3000,
        "task": 1000, "task/after": 2000, "task/yield": 2000}
    assert len(read_trace("trace").lanes) == 3


@unsanitized
def test_so_has_one_that_is_switched_by_longjmp():
    assert paths("switch_by_longjmp") == {
        "main": 1, "main/switch_by_longjmp": 1, "main/switch_by_longjmp/resume": 1,
        "main/switch_by_longjmp/after": 1, "jumping_task": 1, "jumping_task/after": 1}


@unsanitized
def test_a_program_that_switches_tracks_itself_keeps_them():
    assert paths("own_tracks")["task/after"] == 2
    assert {each.location.name for each in read_trace("trace").named("task")} == {"mine"}


@unsanitized
@pytest.mark.parametrize("env", [{}, TRACED])
@pytest.mark.parametrize("scene", ["resume_twice", "share_a_stack", "pass_arguments"])
def test_a_saved_context_needs_no_more_than_its_callers_frame(scene, env):
    run(instrumented("landings", "-U_FORTIFY_SOURCE"), scene, env=env, timeout=20)


@unsanitized
def test_a_fiber_whose_stack_has_been_taken_back_captures_no_jump():
    run(instrumented("landings", "-U_FORTIFY_SOURCE"), "abandon_a_fiber", env=TRACED)
    assert {row["name"] for row in report("trace")["repairs"]} == {"task", "yield"}
    assert ("main", "abandon_a_fiber", "after") in [each.path for each in read_trace("trace").named("after")]
