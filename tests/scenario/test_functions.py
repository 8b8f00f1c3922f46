"""libtracer-functions: programs built with -finstrument-functions."""

import os
import re
import shutil
import socket
from pathlib import Path

import pytest

from support import BUILD, PROGRAMS, SANITIZER, compile_c, read_trace, report, require, run, unavailable
from support.hooks import TRACED, build, calls, instrumented, link_flags, plugin, require_hooks, unsanitized

require_hooks()

PLAIN = {"main": 1, "plain": 1, "branch": 1, "leaf": 3}
ZLIB_EXAMPLE = Path("/usr/share/doc/zlib1g-dev/examples/enough.c")


def play(scene, *arguments):
    return run(instrumented(), scene, *arguments, env=TRACED).stdout


def source_line(row):
    return Path(row["file"]).read_text().splitlines()[row["line"] - 1]


@unsanitized
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2 -no-pie -fno-pie -gdwarf-4"), ("gcc", "-O2 -flto"),
    ("clang", "-O0 -no-pie -fno-pie"), ("clang", "-O2"),
])
def test_static_functions_have_their_name_object_file_and_line(compiler, flags):
    run(build(compiler, PROGRAMS / "functions.c", "-g", *flags.split()), "plain", env=TRACED)
    trace = read_trace("trace")
    assert trace.calls == PLAIN
    assert trace.named("leaf")[0].path == ("main", "plain", "branch", "leaf")
    for name, row in report("trace")["by_name"].items():
        assert row["group"] == "program"
        assert re.match(rf"(static void|int) {name}\(", source_line(row))


@unsanitized
def test_a_program_that_is_run_through_the_loader_keeps_its_names():
    program = shutil.copy(instrumented(), "./program")
    loader = re.search(r"interpreter: (.*)\]", run("readelf", "-l", program).stdout)[1]
    run(loader, program, "plain", env=TRACED)
    assert calls() == PLAIN
    assert report("trace")["by_name"]["leaf"]["group"] == "program"


def test_without_the_variable_nothing_is_written():
    assert run(instrumented(), "keeps_errno").stderr == ""
    assert os.listdir() == []


def test_the_hooks_keep_errno():
    play("keeps_errno")
    assert calls()["fail_with_errno"] == 1


def test_without_symbols_a_name_is_the_offset_that_nm_shows():
    run("strip", "-o", "bare", instrumented())
    run("./bare", "plain", env=TRACED)
    offsets = {name: int(offset, 16) for offset, name in
               re.findall(r"^(\w+) [tT] (\w+)$", run("nm", instrumented()).stdout, re.MULTILINE)}
    assert calls() == {f"bare+{offsets[name]:#x}": count for name, count in PLAIN.items()}


@pytest.mark.parametrize("folder", [".", ".debug"])
def test_a_debug_file_is_found_through_its_link(folder):
    os.makedirs(folder, exist_ok=True)
    run("objcopy", "--only-keep-debug", instrumented(), f"{folder}/bare.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={folder}/bare.debug", instrumented(), "bare")
    run("./bare", "plain", env=TRACED)
    assert source_line(report("trace")["by_name"]["leaf"]) == "static void leaf(void)"


def test_no_debuginfod_server_is_asked():
    run("strip", "-o", "bare", instrumented())
    with socket.create_server(("127.0.0.1", 0)) as server:
        run("./bare", "plain", env=TRACED | {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}", "no_proxy": "*",
            "DEBUGINFOD_TIMEOUT": 1, "DEBUGINFOD_CACHE_PATH": Path("cache").resolve()})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert sorted(calls().values()) == sorted(PLAIN.values())


def test_threads_that_meet_a_function_at_once_lose_no_call():
    play("threads")
    result = report("trace")
    assert calls() == {"main": 1, "threads": 1, "worker": 8, "branch": 8, "leaf": 8000}
    assert (result["unclosed"], result["stray_ends"], result["lost_events"]) == (0, 0, 0)


def test_a_forked_child_names_functions_that_its_parent_never_called():
    child = play("forking").strip()
    assert calls() == {"main": 1, "forking": 1, "leaf": 1}
    assert read_trace(f"trace.{child}").calls == {"main": 1, "forking": 1, "branch": 1, "leaf": 5}


def test_functions_follow_a_tracer_that_the_program_makes_the_default():
    run(instrumented(), "own_tracer")
    assert calls("own") == {"branch": 1, "leaf": 2}
    assert report("own")["stray_ends"] == 0


def test_a_signal_handler_is_recorded_or_counted_as_lost():
    laps, alarms = map(int, play("signals").split())
    result = report("trace")
    recorded = result["by_name"].get("on_alarm", {"calls": 0})["calls"]
    assert result["by_name"]["leaf"]["calls"] == laps
    assert recorded <= alarms <= recorded + result["lost_events"]
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)


@unsanitized
@pytest.mark.parametrize("arguments, variables", [((), TRACED), (("trace",), {})])
def test_an_instrumented_malloc_is_recorded_and_never_re_entered(arguments, variables):
    run(instrumented("functions_malloc", "-fno-builtin"), *arguments, env=variables, timeout=60)
    found = calls()
    assert found["rare_case"] == found["work"] == 2
    assert 100_000 <= found["malloc"] < 100_100


@unsanitized
def test_a_malloc_that_holds_its_lock_does_not_wait_for_ever_for_the_writer():
    # With keep=1M recorders wait after 512 KiB, and the search alone records 800 KB.
    run(instrumented("functions_malloc", "-fno-builtin"), timeout=60,
        env=TRACED | {"LONG_SEARCH": 1, "TRACER_OPTIONS": "keep=1M"})
    assert report("trace")["complete"]


def test_a_function_at_a_reused_address_gets_its_own_name():
    ant, bee = plugin("ant"), plugin("bee")
    addresses = play("plugins", ant, bee, ant, bee, ant, bee, ant).split()
    assert SANITIZER or set(addresses[::2]) & set(addresses[1::2]), "no address was reused"
    rows = report("trace")["by_name"]
    assert [(rows[name]["calls"], rows[name]["group"]) for name in ("ant", "bee")] == [
        (4, "ant.so"), (3, "bee.so")]
    assert source_line(rows["bee"]) == "static void NAME(void)"


def test_a_plugin_that_is_rebuilt_at_the_same_path_is_read_again():
    ant, bee = plugin("ant"), plugin("bee")
    play("plugins", ant, ant, "-r", bee, ant, ant)
    assert (calls()["ant"], calls()["bee"]) == (2, 1)


def test_threads_may_load_and_unload_at_once():
    play("racing_plugins", plugin("ant"), plugin("bee"))
    assert (calls()["ant"], calls()["bee"]) == (100, 100)


def test_a_file_that_was_replaced_after_loading_lends_no_wrong_name():
    play("replaced_plugin", plugin("ant"), plugin("bee"))
    names = [row["name"] for row in report("trace")["phases"] if row["group"] == "ant.so"]
    assert len(names) == 2 and all(name.startswith("ant.so+0x") for name in names)


def test_reading_a_plugins_symbols_is_a_phase_of_its_own():
    play("plugins", plugin("ant"))
    [reading] = read_trace("trace").named("(reading symbols)")
    assert reading.path[:-1] == ("main", "plugins")
    raw, net = (report("trace", *flags)["by_name"]["main"]["total_ns"] for flags in ([], ["--compensate"]))
    assert net <= raw - reading.duration


def test_plugins_that_link_the_library_are_recorded_in_a_host_that_does_not():
    ant, bee = (plugin(name, packages=("tracer-functions",)) for name in ("ant", "bee"))
    run(compile_c("plugin_host", packages=()), ant, bee, ant, bee, ant, env=TRACED)
    assert (calls()["ant"], calls()["bee"]) == (3, 2)


@unsanitized
def test_the_library_can_be_preloaded():
    program = compile_c("functions", "-finstrument-functions")
    library = BUILD / "bindings/functions/.libs/libtracer-functions.so"
    run(program, "plain", env=TRACED | {"LD_PRELOAD": library})
    assert calls() == PLAIN


@unsanitized
def test_the_flags_of_pkg_config_work_before_the_source_under_as_needed():
    Path("tiny.c").write_text("int main(void) { return 0; }")
    run("gcc", "-Wl,--as-needed", *link_flags(), "-o", "tiny", "tiny.c")
    run("./tiny", env=TRACED)
    assert calls() == {"main": 1}


def test_frames_that_longjmp_drops_need_no_repair():
    play("jumping")
    trace = read_trace("trace")
    assert trace.calls == {"main": 1, "jumping": 1, "catcher": 10, "dive": 40, "leaf": 1}
    assert trace.named("leaf")[0].path == ("main", "jumping", "leaf")
    assert report("trace")["unclosed"] == 0


@unsanitized
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_is_demangled_and_stays_nested_under_exceptions(compiler):
    run(build(compiler, PROGRAMS / "functions_exceptions.cpp", "-g", "-O2"), env=TRACED)
    area, trace = "geometry::Square<int>::area() const", read_trace("trace")
    assert trace.calls == {"main": 1, "attempt()": 10, "descend(int)": 30, area: 1}
    assert trace.named(area)[0].path == ("main", area)
    assert source_line(report("trace")["by_name"][area]).strip() == "Number area() const"


@unsanitized
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_skipping_the_cpp_library_leaves_the_programs_own_templates(compiler):
    run(build(compiler, PROGRAMS / "functions_templates.cpp", "-std=c++17"),
        env=TRACED | {"TRACER_OPTIONS": "skip=std::*,skip=__gnu_cxx::*,skip=operator new*"})
    names = set(calls())
    (closure,) = (name for name in names if name.startswith("main::"))
    assert closure.endswith("::operator()<int>(int) const")
    assert names - {closure} == {
        "main", "twice(int)", "chosen<int>(int)", "operator< <int>(Box<int>, Box<int>)",
        "(anonymous namespace)::sorted<int>(std::vector<int, std::allocator<int> >)"}


def gprof_calls(program):
    """From the call graph, where "5+7" is 5 calls from outside and 7 recursive ones."""
    graph = run(require("gprof"), "--brief", "--graph", program).stdout
    rows = re.findall(r"^\[\d+\](?: +[\d.]+){3} +([\d+]+) +(\w+) \[", graph, re.MULTILINE)
    return {name: sum(map(int, counts.split("+"))) for counts, name in rows}


def uftrace_calls(*command):
    run(require("uftrace"), "record", "--no-libcall", "--no-event", *command)
    table = run("uftrace", "report", "--no-pager", "--output-fields", "call").stdout
    return {name: int(count) for count, name in re.findall(r"^ *(\d+) +(\w+)$", table, re.MULTILINE)}


@unsanitized
def test_the_calls_of_a_zlib_example_equal_gprofs_and_uftraces():
    if not ZLIB_EXAMPLE.exists():
        unavailable(f"{ZLIB_EXAMPLE} is not installed (Debian: zlib1g-dev)")
    # -pg sees no inlined call, so its build is not optimized.
    run("gcc", "-O0", "-pg", "-o", "profiled", ZLIB_EXAMPLE)
    job = (40, 6, 10)
    answer = run(build("gcc", ZLIB_EXAMPLE, "-O2"), *job, env=TRACED).stdout
    assert answer == run("./profiled", *job).stdout

    ours = calls()
    assert ours["examine"] > 1000
    assert ours == gprof_calls("./profiled") | {"main": 1}
    assert ours == uftrace_calls("./profiled", *job)
