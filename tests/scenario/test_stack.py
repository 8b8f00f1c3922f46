"""The host's stack may be small, and its control flow may be anything."""

import collections
import re

import pytest

from support import (BUILD, CC, LDFLAGS, MUSL, PROGRAMS, SANITIZER, built_with, compile_c, read_trace, report,
                     require, run)

LIMIT = 4096
TRACED = {"TRACER_BASE": "out"}
THROTTLE = {"TRACER_OPTIONS": "throttle=50us"}

unsanitized = pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer's own frames are large")


def stack_use(case, **how):
    """The most that each function took."""
    program = compile_c("stack_use", "-O1", "-w", "-Wl,-z,now", "-ldl", packages=("ppamltracer", "tracer"))
    used = collections.Counter()
    for name, size in map(str.split, run(program, case, **how).stdout.splitlines()):
        used[name] = max(used[name], int(size), 1)  # a Counter drops zeros
    return used


def exported(library):
    """But for those of libtracer-mpi, which only run beside MPI's own deep calls."""
    return set(re.findall(r" T (?!tracer_mpi_)(\w+)", run("nm", "-D", BUILD / library).stdout))


@unsanitized
def test_no_public_function_takes_more_than_4_kib_of_the_stack():
    used = (stack_use("plain") | stack_use("without_threads") | stack_use("disk_fills") |
            stack_use("sites", env=TRACED | THROTTLE) | stack_use("sites", env={"TRACER_BASE": "/dev/null/out"}) |
            stack_use("ppaml"))
    assert set(used) - {"fork"} == (exported("libtracer/.libs/libtracer.so") |
                                    exported("bindings/ppamltracer/.libs/libppamltracer.so"))
    assert {name: size for name, size in used.items() if size > LIMIT} == {}
    assert used["tracer_open"] > 200, "nothing was measured"


@unsanitized
@pytest.mark.skipif(not built_with("functions"), reason="built without libtracer-functions")
def test_nor_do_the_hooks_of_instrumented_functions():
    used = stack_use("hooks", env=TRACED | {"LD_PRELOAD": BUILD / "bindings/functions/.libs/libtracer-functions.so"})
    assert max(used.values()) <= LIMIT
    assert read_trace("out").calls["hooks"] == 2


@unsanitized
@pytest.mark.parametrize("case", ["has_a_small_thread", "makes_all_threads_small"])
def test_threads_may_have_the_smallest_of_stacks(case):
    run(compile_c("odd_system"), case, env=TRACED)
    assert read_trace("out").calls == {"work": 1}


@unsanitized
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("case, paths", [
    ("switches", {("add",): 100, ("A",): 100, ("A", "multiply"): 100, ("multiply",): 100}),
    ("goes_past", {("level",): 1, ("level", "level"): 1, ("level", "level", "B"): 1, ("level", "B"): 1}),
    ("goes_back", {("turn",): 3}),
    ("computes_gotos", {("second",): 2}),
    ("outlives_a_tracer", {("A",): 1}),
])
def test_a_jump_past_a_site_or_a_scope_skips_it(level, case, paths):
    flags = run("pkg-config", "--cflags", "--libs", "tracer").stdout.split()
    run(*(CC if MUSL else [require("gcc")]), *LDFLAGS, level, "-Wall", "-Werror", "-Wno-unused-but-set-variable", "-o", "jumps",
        PROGRAMS / "jumps.c", *flags)
    run("./jumps", case)
    assert collections.Counter(each.path for each in read_trace("out").slices) == paths
    assert (report("out")["unclosed"], report("out")["stray_ends"]) == (0, 0)
