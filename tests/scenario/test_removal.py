"""With the option throttle, the calls of a throttled function's hooks go."""

import platform
from pathlib import Path

import pytest

from support import PROGRAMS, SANITIZER, report, run, tracer
from support.hooks import EMULATED, TRACED, build, instrumented, plugin, require_hooks, sound_report, unsanitized

require_hooks()

# So far above the tiny functions that neither a sanitizer nor an emulator brings them to it.
THROTTLED = TRACED | {"TRACER_OPTIONS": "throttle=50us"}
TINY = {"add", "twice", "next"}


def play(*scene, env=THROTTLED):
    run(instrumented("removal"), *scene, env=env)


def throttled(result):
    return {row["name"] for row in result["phases"] if row["throttled"]}


def assert_gone():
    result = sound_report()
    assert throttled(result) == TINY and not result["hooks_kept"]
    assert result["paths"]["main/goes/rare"] == 1


def test_the_calls_go():
    play("goes")
    assert_gone()


@unsanitized
@pytest.mark.skipif(platform.machine() != "x86_64" or EMULATED, reason="these flags are for x86-64")
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2 -fno-plt"), ("gcc", "-O2 -no-pie -fno-pie"), ("gcc", "-O3 -flto"),
    ("gcc", "-O2 -fcf-protection -Wl,-z,ibtplt"), ("clang", "-O2"), ("clang", "-O2 -fno-plt"),
])
def test_however_they_were_compiled(compiler, flags):
    run(build(compiler, PROGRAMS / "removal.c", *flags.split()), "goes", env=THROTTLED)
    assert_gone()


@pytest.mark.parametrize("options", ["", "skip=twice", "only=main"])
def test_no_code_changes_without_the_option(options):
    play("stays", env=TRACED | {"TRACER_OPTIONS": options})
    assert throttled(sound_report()) == set()


def test_with_it_the_calls_of_skipped_functions_go_too():
    play("goes", env=TRACED | {"TRACER_OPTIONS": "throttle=50us,only=main,only=rare"})
    assert sound_report()["paths"] == {"main": 1, "main/rare": 1}


@pytest.mark.skipif(EMULATED, reason="qemu-user has no seccomp")
def test_where_that_is_forbidden_the_trace_says_so():
    play("forbidden")
    result = sound_report()
    assert throttled(result) == TINY and result["hooks_kept"]
    assert "forbade changing the program's code" in tracer("report", "trace").stdout


def test_they_go_while_many_threads_run_them():
    play("threads")
    result = sound_report()
    assert throttled(result) == TINY and result["paths"]["worker/rare"] == 640


def test_a_call_that_is_open_on_another_thread_ends_on_time():
    play("open_elsewhere")
    rows = sound_report()["by_name"]
    assert rows["sometimes_waits"]["throttled"] and rows["waiter"]["self_ns"] >= 300e6


def test_they_go_while_signal_handlers_run_them():
    play("signals")
    assert throttled(sound_report()) == TINY


@pytest.mark.skipif(bool(SANITIZER), reason="its allocator may be locked by the other thread at the fork")
def test_they_go_in_a_forked_child_too():
    play("forking")
    children = list(Path().glob("trace.*.otf2"))
    assert len(children) == 10
    for child in map(report, children):
        assert child["by_name"]["rare"]["calls"] == 1 and child["stray_ends"] == 0
        assert all(child["by_name"][name]["throttled"] for name in TINY & set(child["by_name"]))


def test_a_plugin_that_comes_back_loses_them_again_and_its_successor_keeps_its_own():
    ant, bee = plugin("ant"), plugin("bee")
    play("plugins", ant, 50000, bee, 7, ant, 50000, bee, 7)
    rows = sound_report()["by_name"]
    assert rows["ant"]["throttled"] and (rows["bee"]["calls"], rows["bee"]["throttled"]) == (14, False)


@unsanitized
@pytest.mark.skipif(EMULATED, reason="these compilers are for the machine itself")
@pytest.mark.parametrize("first_call", [0, 100000])
@pytest.mark.parametrize("compiler, level", [("gcc", "-Os"), ("clang", "-O2")])
def test_an_exit_call_that_two_inlined_functions_share_stays(compiler, level, first_call):
    run(build(compiler, PROGRAMS / "removal.c", level), "shared_exit", first_call, env=THROTTLED)
    result = sound_report()
    assert throttled(result) == {"often"} and result["paths"]["main/shared_exit/seldom"] == 10


def test_a_recursion_is_throttled_from_inside_and_what_it_calls_is_still_recorded():
    play("recursion")
    result = sound_report()
    assert throttled(result) == {"fibonacci"} and result["by_name"]["rare"]["calls"] == 3
    assert result["by_name"]["fibonacci"]["calls"] < 100_000


@pytest.mark.skipif(EMULATED, reason="the emulator ignores the advice by which a page's rights are found")
def test_code_that_the_program_made_writable_stays_so():
    play("writable_code")
    assert throttled(sound_report()) == TINY
