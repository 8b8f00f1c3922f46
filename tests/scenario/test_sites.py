"""Sites, the default tracer, TRACER_DISABLE, and the options skip and cpu-time."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import PROGRAMS, SOURCE, compile_c, read_trace, report, require, run

NESTED = {"outer": 1, "inner": 4, "block": 1}


def play(scene, *arguments, **variables):
    return run(compile_c("sites"), scene, *arguments, env=variables)


def repairs(trace):
    result = report(trace)
    return result["unclosed"], result["stray_ends"], result["lost_events"]


def test_the_variable_alone_gives_a_trace_with_the_locations_of_the_sites():
    assert play("nested", TRACER_BASE="trace").stderr == ""
    trace = read_trace("trace")
    assert trace.calls == NESTED
    assert trace.named("inner")[-1].path == ("outer", "block", "inner")
    region = trace.named("inner")[0].region
    assert (region.source_file, region.begin_line_number) == ("source.ml", 20)

    rows = report("trace")["by_name"]
    assert rows["inner"]["group"] == "lib"
    lines = Path(rows["block"]["file"]).read_text().splitlines()
    assert 'TRACER_SITE("block")' in lines[rows["block"]["line"] - 1]


def test_a_site_that_never_runs_is_not_in_the_trace():
    play("nested", TRACER_BASE="trace")
    assert {region.name for region in read_trace("trace").definitions.regions} == set(NESTED)


@pytest.mark.parametrize("variables", [{}, {"TRACER_BASE": ""}, {"TRACER_OPTIONS": "cpu-time"}])
def test_without_a_base_no_file_descriptor_or_thread_appears(variables):
    assert play("untraced", **variables).stderr == ""
    assert os.listdir() == []


@pytest.mark.parametrize("variables, cause", [
    ({"TRACER_BASE": "file/trace"}, "file"),
    ({"TRACER_BASE": "trace", "TRACER_OPTIONS": "bogus"}, "bogus"),
])
def test_a_default_tracer_that_cannot_open_says_so_once_and_the_program_goes_on(variables, cause):
    Path("file").touch()
    [line] = play("nested", **variables).stderr.splitlines()
    assert cause in line


def test_a_second_process_on_the_same_base_takes_its_pid_as_a_suffix():
    program, environment = compile_c("sites"), os.environ | {"TRACER_BASE": "trace"}
    with subprocess.Popen([program, "hold"], env=environment, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == "ready\n"
        second = subprocess.Popen([program, "nested"], env=environment)
        assert second.wait(120) == 0
    assert holder.returncode == 0
    assert read_trace("trace").calls == read_trace(f"trace.{second.pid}").calls == NESTED


def test_a_forked_child_records_the_same_sites_in_a_trace_of_its_own():
    child = play("forking", TRACER_BASE="trace").stdout.strip()
    assert read_trace("trace").calls == {"outer": 1, "inner": 3}
    assert read_trace(f"trace.{child}").calls == {"outer": 1, "inner": 5}
    assert repairs(f"trace.{child}") == (0, 0, 0)


def test_sites_keep_their_names_when_their_object_is_unloaded():
    ant, bee = (compile_c("sites_plugin", "-shared", "-fPIC", f'-DNAME="{name}"')
                for name in ("ant", "bee"))
    run(compile_c("plugin_host", packages=()), ant, bee, ant, bee, ant, env={"TRACER_BASE": "trace"})
    assert read_trace("trace").calls == {"ant": 3, "bee": 2}
    assert len(report("trace")["phases"]) == 2


def test_each_default_tracer_gets_the_sites_that_ran_in_its_turn():
    play("switching")
    assert read_trace("first").calls == {"inner": 5, "outer": 1}
    assert read_trace("second").calls == {"inner": 2}
    assert repairs("second") == (0, 0, 0)


def test_the_end_of_an_instance_that_began_before_the_tracer_is_ignored():
    play("recursion_across_a_switch")
    assert read_trace("trace").calls == {"outer": 1}
    assert repairs("trace") == (0, 0, 0)


def test_a_site_ends_where_it_began_though_it_ran_under_another_tracer_meanwhile():
    play("there_and_back")
    assert read_trace("first").calls == read_trace("second").calls == {"outer": 1}
    assert repairs("first") == repairs("second") == (0, 0, 0)


def test_the_default_tracer_can_be_closed_while_other_threads_are_inside_sites():
    bases = [f"trace{number}" for number in range(6)]
    play("closing_under_threads", *bases)
    for base in bases:
        assert report(base)["by_name"]["inner"]["calls"] >= 10
        run(require("otf2-print"), "--silent", "-Werror", f"{base}.otf2")


@pytest.mark.parametrize("options, left", [
    ("skip=inner", {"outer", "block"}),
    ("skip=lib", {"outer", "block"}),
    ("skip=b*", {"outer", "inner"}),
    ("skip=a?p, skip=[b]lock", {"inner"}),
    ("skip=inn", set(NESTED)),
])
def test_skip_leaves_out_the_phases_whose_name_or_group_matches(options, left):
    play("nested", TRACER_BASE="trace", TRACER_OPTIONS=options)
    assert read_trace("trace").calls == {name: NESTED[name] for name in left}
    assert repairs("trace") == (0, 0, 0)


def test_what_runs_inside_a_skipped_phase_hangs_under_the_phase_around_it():
    play("nested", TRACER_BASE="trace", TRACER_OPTIONS="skip=block")
    assert {each.path for each in read_trace("trace").named("inner")} == {("outer", "inner")}


def test_cpu_time_tells_spinning_from_sleeping():
    play("spin_and_sleep", TRACER_BASE="trace", TRACER_OPTIONS="cpu-time")
    rows = report("trace")["by_name"]
    cpu_ms = {name: row["counters"].get("cpu_ns", 0) / 1e6 for name, row in rows.items()}
    assert 50 <= cpu_ms["spin"] <= rows["spin"]["total_ns"] / 1e6 + 5
    assert cpu_ms["sleep"] < 25 and rows["sleep"]["total_ns"] >= 99e6
    assert cpu_ms["both"] >= cpu_ms["spin"] + cpu_ms["sleep"]
    read_trace("trace")


STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
DIALECTS = [("gcc", "c", "c99"), ("clang", "c", "c99"),
            ("g++", "c++", "c++11"), ("clang++", "c++", "c++17")]


def compile_strictly(compiler, language, standard, *flags):
    run(require(compiler), "-x", language, f"-std={standard}", *STRICT, *flags,
        f"-I{SOURCE}/libtracer/include", "-c", PROGRAMS / "sites_disabled.c", "-o", "program.o")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler, language, standard", DIALECTS)
def test_disabled_tracing_leaves_no_call_and_needs_no_library(compiler, language, standard, level):
    compile_strictly(compiler, language, standard, level, "-DTRACER_DISABLE")
    assert not re.search(r" [UTtW] tracer_", run("nm", "--demangle", "program.o").stdout)
    run(compiler, "-o", "program", "program.o")
    run("./program", env={"TRACER_BASE": "trace"})
    assert sorted(os.listdir()) == ["program", "program.o"]


@pytest.mark.parametrize("compiler, language, standard", DIALECTS)
def test_the_same_program_compiles_as_quietly_with_tracing_on(compiler, language, standard):
    compile_strictly(compiler, language, standard, "-O2")
    assert " U tracer_site_begin\n" in run("nm", "program.o").stdout


@pytest.mark.parametrize("compiler, language, warnings", [
    ("gcc", "c", ["-Waggregate-return", "-Wbad-function-cast", "-Wdeclaration-after-statement"]),
    ("clang++", "c++", ["-Wold-style-cast", "-Wzero-as-null-pointer-constant"]),
])
def test_a_scope_takes_any_expression_under_the_pickiest_warnings(compiler, language, warnings):
    Path("picky").write_text("""#include <tracer.h>
        #define SECOND (void)0, tracer_phase_define(tracer_default(), "A")
        void f(void) { TRACER_SITE("f"); TRACER_SCOPE(SECOND); }""")
    run(require(compiler), "-x", language, *STRICT, *warnings, f"-I{SOURCE}/libtracer/include", "-c", "picky")
    assert " U tracer_phase_define\n" in run("nm", "picky.o").stdout
