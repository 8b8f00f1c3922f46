"""Warnings name the things that they are about."""

import re
from pathlib import Path

import pytest

from archives import foreign_archive
from support import built_with, compile_c, report, run, tracer
from support.script import script, waiting_script

CRASH = ["main(", "load config(", ")load config", "parse input(", "signal=9"]


def text(trace="out"):
    return tracer("report", trace).stdout


def stacks(trace="out"):
    return [row["stack"] for row in report(trace)["open"]]


@pytest.mark.parametrize("options", ["", "keep=1M", "output=profile"])
def test_a_report_begins_with_where_the_crash_was_even_after_recovery(options):
    if "profile" in options and not built_with("jansson"):
        pytest.skip("built without Jansson")
    script(CRASH, options=options, status=-9)
    for _ in range(2):
        assert report("out")["open"] == [{"process": "script", "lane": "script", "stack": ["main", "parse input"],
                                          "phases": [1, 3]}]
        assert "  Stopped in main > parse input, on script" in text().splitlines()[:5]
        tracer("recover", "out", status=None)
    assert not Path("out.journal").exists()


def test_only_the_processes_that_crashed_are_listed():
    script("A( B( exit", "parts/exits")
    script("C( D( _exit", "parts/crashes")
    assert stacks("parts/exits") == []
    tracer("merge", "-o", "out", "parts")
    assert stacks() == [["C", "D"]]


def test_a_live_run_says_where_it_was():
    with waiting_script("A( B( wait"):
        assert "Was in A > B" in text()


def test_threads_in_one_place_share_a_line_and_a_deep_stack_is_shortened():
    workers = " ".join(f"track=worker{n} serve( idle(" for n in range(30))
    script(f"{workers} track= main( repeat=1000 {{ even( odd( }} repeat=50 {{ leaf( }} _exit")
    first, second = [line for line in text().splitlines() if line.startswith("  Stopped")]
    assert first.startswith("  Stopped in main > even > odd > even > (1,990 more) > odd > ")
    assert first.endswith(" > odd > leaf (50 deep), on script")
    assert second == "  Stopped in serve > idle, on worker0 and 29 more"
    assert sorted(map(len, stacks())) == [2] * 30 + [2051]


@pytest.mark.parametrize("options, ending", [("", ""), ("", "_exit"), ("output=profile", ""), ("output=profile", "_exit")])
def test_repairs_name_their_phases(options, ending):
    if "profile" in options and not built_with("jansson"):
        pytest.skip("built without Jansson")
    script(f"repeat=85000 {{ A( B( )A }} A( C( )A )never )never {ending}", options=options)
    result = report("out")
    assert [(row["name"], row["unclosed"], row["stray_ends"]) for row in result["repairs"]] == [
        ("B", 85000, 0), ("never", 0, 2), ("C", 1, 0)]
    assert {name: row["unclosed"] for name, row in result["by_name"].items()} == {"A": 0, "B": 85000, "C": 1}
    assert re.search(r"! 85,001 unclosed phases.*\n  B \(85,000\), C \(1\)\n! 2 stray ends.*\n  never \(2\)\n", text())


@pytest.mark.parametrize("options", ["", "output=profile"])
@pytest.mark.parametrize("ns", [2 * 10**8, 5 * 10**9])
def test_a_clock_that_goes_back_is_counted(options, ns):
    if options and not built_with("jansson"):
        pytest.skip("built without Jansson")
    run(compile_c("odd_system"), "clock_goes_back", ns, env={"TRACER_OPTIONS": options})
    assert report("out")["clock_corrections"] == 1 and report("out")["by_name"]["A"]["calls"] == 11
    assert "! 1 clock reading went back" in text()


def test_phases_of_one_name_have_labels_that_differ():
    places = [("src/a/util.c", 3), ("src/b/util.c", 3), ("src/b/util.c", 9), ("main.c", 3)]
    with foreign_archive("out") as (definitions, thread):
        for turn, (file, line) in enumerate(places):
            region = definitions.region("f", source_file=file, begin_line_number=line)
            thread.enter(100 * turn, region)
            thread.leave(100 * turn + 50 - turn, region)
    labels = ["a/util.c:3", "b/util.c:3", "b/util.c:9", "main.c:3"]
    assert re.findall(r"^f +(\S+)", text(), re.MULTILINE) == labels + labels
    folded = tracer("convert", "--to", "folded", "-o", "-", "out").stdout
    assert re.findall(r"^f \((.*)\) ", folded, re.MULTILINE) == labels


@pytest.mark.parametrize("options", ["", "output=profile"])
def test_so_do_they_in_warnings(options):
    if options and not built_with("jansson"):
        pytest.skip("built without Jansson")
    Path("twins.c").write_text("""#include <tracer.h>
        #include <unistd.h>
        int main(void)
        {
            tracer_phase_begin(tracer_phase_define_at(tracer_default(), "f", "", "a/util.c", 1));
            tracer_phase_begin(tracer_phase_define_at(tracer_default(), "f", "", "b/util.c", 1));
            _exit(0);
        }""")
    run(compile_c("twins.c"), env={"TRACER_BASE": "out", "TRACER_OPTIONS": options})
    tracer("recover", "out")
    assert "Stopped in f (a/util.c:1) > f (b/util.c:1)," in text()
    assert "f (a/util.c:1) (1)" in text() and "f (b/util.c:1) (1)" in text()


@pytest.mark.parametrize("name, contents", [("cpu.pb.gz", b"\x1f\x8b\x08\0"), ("out.folded", b"main;f 1\n")])
def test_a_file_of_another_format_is_not_said_to_be_missing(name, contents):
    Path(name).write_bytes(contents)
    assert f"{name} is a file in a format that tracer does not read" in tracer("report", name, status=1).stderr
