"""`tracer report`, on traces that python3-otf2 wrote or reads."""

import csv
import io
import json
import math
import os
import random
import re
import shutil
from pathlib import Path

import otf2
import pytest

from support import (built_with, compile_c, listings, read_trace, report, require, run, tracer,
                     unavailable)
from support.script import script, waiting_script
from support.terminal import AWKWARD_NAMES, AWKWARD_TEXTS, on_terminal, width, without_colour

MS = 1_000_000
TINY = "tiny [*], isn't it?"


def write_trace(events):
    """An archive of (time, name) for each enter and (time, None) for each leave."""
    with otf2.writer.open("given", timer_resolution=10**9) as archive:
        node = archive.definitions.system_tree_node("node")
        group = archive.definitions.location_group("process", system_tree_parent=node)
        writer = archive.event_writer("thread", group=group)
        regions, stack = {}, []
        for time, name in events:
            if name is None:
                writer.leave(time, stack.pop())
                continue
            if name not in regions:
                regions[name] = archive.definitions.region(name)
            stack.append(regions[name])
            writer.enter(time, stack[-1])
    return "given"


def side_by_side(lengths):
    """The events of one slice for each (name, length), in turn."""
    now = 0
    for name, length in lengths:
        yield from [(now, name), (now + length, None)]
        now += length


def nested(names):
    return ([(time, name) for time, name in enumerate(names)]
            + [(len(names) + time, None) for time in range(len(names))])


def record(options="", *names, **settings):
    return run(compile_c("reported"), options, *names, **settings)


def text(trace, *arguments):
    return tracer("report", *arguments, trace, env={"LC_ALL": "C.UTF-8", "COLUMNS": ""}).stdout


def words_of_lines(output):
    return [" ".join(line.rstrip("█▉▊▋▌▍▎▏ ").split()) for line in output.splitlines()]


def needs_jansson():
    if not built_with("jansson"):
        unavailable("built without Jansson")


TWO_CALLERS = [(0, "cheap"), (0, "f"), (1 * MS, None), (10 * MS, None),
               (10 * MS, "dear"), (10 * MS, "f"), (40 * MS, None), (40 * MS, None)]


def test_each_caller_has_its_true_share():
    lines = words_of_lines(text(write_trace(TWO_CALLERS)))
    tree = lines.index("Call tree Calls Total Self Share")
    assert lines[tree + 1:tree + 5] == ["dear 1 30.0 ms 0 ns 75.0%",
                                        "└ f 1 30.0 ms 30.0 ms 75.0%",
                                        "cheap 1 10.0 ms 9.00 ms 25.0%",
                                        "└ f 1 1.00 ms 1.00 ms 2.5%"]
    assert "f 2 31.0 ms 31.0 ms 77.5% 1.00 ms 1.00 ms 30.0 ms 30.0 ms" in lines


def test_the_threshold_leaves_out_small_rows_and_nodes_in_every_format():
    trace = write_trace(TWO_CALLERS)
    result = report(trace, "--threshold", "50%")
    assert set(result["by_name"]) == {"dear", "f"}
    assert [node["total_ns"] for node in result["tree"]] == [30 * MS, 30 * MS]
    assert "cheap" not in text(trace, "--threshold", "50", "--format", "csv")
    shown = text(trace, "--threshold", "50")
    assert "cheap" not in shown and "(2 more;" in shown


def test_percentiles_are_within_two_percent():
    chance = random.Random(1)
    lengths = [int(chance.lognormvariate(10, 3)) for _ in range(3000)]
    row = report(write_trace(side_by_side(("a", each) for each in lengths)))["by_name"]["a"]
    lengths.sort()
    assert (row["min_ns"], row["max_ns"]) == (lengths[0], lengths[-1])
    assert row["median_ns"] == pytest.approx(lengths[1499], rel=0.02)
    assert row["p99_ns"] == pytest.approx(lengths[math.ceil(0.99 * 3000) - 1], rel=0.02)


def test_direct_recursion_is_one_line():
    lines = words_of_lines(text(write_trace(nested(["fact"] * 40))))
    assert "fact 40 deep 40 79 ns 79 ns 100.0%" in lines


def test_a_deep_tree_does_not_grow_by_its_indentation():
    trace = write_trace(nested(["even", "odd"] * 2000))
    whole = text(trace, "--threshold", "0").splitlines()
    assert len(whole) > 4000 and max(map(len, whole)) < 140
    assert sum(line.startswith("↳ ") for line in whole) == 3998
    assert len(text(trace).splitlines()) < 100


def test_a_line_with_no_room_to_indent_gives_its_depth():
    events = [event for time in range(0, 100, 2)
              for event in [(time, f"level {time // 2 + 1}"), (time, "leaf"), (time + 1, None)]]
    assert "[50] level 50 " in text(write_trace(events + [(100, None)] * 50), "--threshold", "0")


def test_of_many_phases_the_longest_are_shown():
    shown = text(write_trace(side_by_side((f"p{n}", n) for n in range(1, 501))))
    assert "p500 " in shown and "p1 " not in shown
    assert "(460 more; --threshold 0 shows all)" in shown


def test_the_figures_are_those_of_another_reader():
    record()
    trace = read_trace("trace")
    result = report("trace")
    for name in ("work", "step", TINY, "minor"):
        lengths = [each.duration for each in trace.named(name)]
        row = result["by_name"][name]
        assert (row["calls"], row["total_ns"], row["min_ns"], row["max_ns"]) == (
            len(lengths), sum(lengths), min(lengths), max(lengths))
    work, step, minor = (result["by_name"][name] for name in ("work", "step", "minor"))
    assert work["self_ns"] == work["total_ns"] - step["total_ns"]
    assert work["counters"] == step["counters"] == {"bytes": 3000}
    assert result["counters"][0]["value"] == 3007
    assert result["gc_ns"] == minor["total_ns"] and minor["kind"] == "gc"
    assert work["gc_ns"] == pytest.approx(minor["total_ns"], rel=0.05)
    assert "minor" not in [node["name"] for node in result["tree"]]

    io_group = report("trace", "--by", "group")["by_name"]["io"]
    assert io_group["calls"] == 4
    assert io_group["total_ns"] == sum(each.duration for each in trace.named("read"))
    helper = report("trace", "--by", "thread")["by_name"]["helper"]
    assert [helper["total_ns"]] == [each.duration for each in trace.slices
                                    if each.location.name == "helper"]


def test_the_text_says_what_ran_where_and_what_was_amiss():
    record()
    shown = text("trace")
    lines = words_of_lines(shown)
    assert "reported" in lines[0]
    assert re.search(rf"on {os.uname().nodename}, 2 threads, \d{{4}}-\d\d-\d\d ", lines[1])
    assert lines[2].startswith("GC overhead ")
    assert lines[3].startswith("! 1 stray end")
    assert "bytes B 3,007" in lines and "load 0.25" in lines
    assert "read  reported.c:2" in shown and "read  reported.c:3" in shown


def test_open_phases_are_unclosed_only_once_the_process_is_gone():
    with waiting_script("main( A( B( )A wait"):
        tracer("convert", "--to", "otf2", "-o", "copy", "out")
        stats = json.loads(tracer("stats", "--format", "json", "out").stdout)
        for trace in "out", "copy":
            result = report(trace)
            assert result["live"] and result["unclosed"] == stats["unclosed"] == 1
            assert "was still running" in text(trace)
    assert (report("out")["live"], report("out")["unclosed"]) == (False, 2)
    assert "did not close its trace" in text("out") and "still" not in text("out")


@pytest.mark.parametrize("name", ["out", "out/", "out.otf2", "out.def", "."])
def test_each_part_of_a_trace_names_it(name):
    script("A( )A")
    assert list(report(name)["by_name"]) == ["A"]


@pytest.mark.parametrize("columns", [30, 60, 80, 200])
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_the_text_fits_the_terminal(columns, locale):
    record("skip=tiny*", "日本語" * 40, "e\u0301" * 100, "x" * 5000, *AWKWARD_NAMES)
    shown = without_colour(on_terminal("tracer", "report", "--threshold", "0", "trace",
                                       columns=columns, env={"LC_ALL": locale}))
    lines = [line for line in shown.splitlines() if "TRACER_OPTIONS" not in line]
    assert max(map(width, lines)) <= columns
    assert all(title in shown for title in ("Calls", "Total", "Self", "Median", "p99", "bytes"))
    assert ("└" in shown) == (locale != "C")


def test_figures_line_up_after_wide_names():
    trace = write_trace(side_by_side([("日本語", 10), ("e\u0301", 10), ("日本" * 50, 10), ("\t", 10)]))
    table = without_colour(on_terminal("tracer", "report", trace)).split("\n\n")[-1]
    assert len({width(line) for line in table.splitlines()}) == 1


def test_colour_is_only_for_a_terminal_that_wants_it():
    trace = write_trace(TWO_CALLERS)
    assert "\x1b[" in on_terminal("tracer", "report", trace)
    assert "\x1b" not in on_terminal("tracer", "report", trace, env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal("tracer", "report", trace, env={"TERM": "dumb"})
    assert "\x1b" not in text(trace)


def test_names_stay_text():
    record("", *AWKWARD_NAMES)
    assert set(AWKWARD_TEXTS) <= set(report("trace")["by_name"])
    for form in ("text", "csv", "json"):
        shown = on_terminal("tracer", "report", "--format", form, "trace", env={"NO_COLOR": "1"})
        assert "\x1b" not in shown and "日本" in shown
    assert r"two\nlines" in text("trace")


def test_csv_has_the_rows_of_json_and_no_formula():
    formulas = ["+1", "-1", "@SUM(A1)", " =1", "\t=1"]
    record("", *AWKWARD_NAMES, *formulas)
    header, *rows = csv.reader(io.StringIO(text("trace", "--format", "csv")))
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@\t")) for row in [header, *rows]
                   for cell in row)
    for cells, phase in zip(rows, report("trace")["phases"], strict=True):
        row = dict(zip(header, cells, strict=True))
        assert row["name"].removeprefix("'") == phase["name"]
        assert all(int(row[key]) == phase[key] for key in ("calls", "total_ns", "p99_ns", "line"))
        assert int(row["bytes"]) == phase["counters"].get("bytes", 0)


def test_a_phase_that_is_mostly_its_recording_is_marked():
    needs_jansson()
    record("output=profile")
    profile = json.loads(Path("trace.profile.json").read_text())
    Path("trace.profile.json").write_text(json.dumps(profile | {"pair_ps": 0, "inner_ps": 0}))
    assert "mostly the cost" not in text("trace")
    assert "nothing is subtracted" in tracer("report", "--compensate", "trace").stderr

    # A cost that is given, not measured, so that a busy machine cannot change the verdict.
    cost = {"pair_ps": 100_000_000, "inner_ps": 100_000_000}
    Path("trace.profile.json").write_text(json.dumps(profile | cost))
    assert [row["name"] for row in report("trace")["phases"] if row["mostly_probes"]] == [TINY]
    assert report("trace", "--compensate")["by_name"][TINY]["total_ns"] == 0
    assert "* 1 phase is mostly the cost of recording" in text("trace")
    assert "mostly the cost" not in text("trace", "--compensate")


@pytest.mark.parametrize("arguments", [[], ["--by", "group"], ["--by", "thread"], ["--compensate"],
                                       ["--format", "json"], ["--format", "csv"]])
def test_a_saved_profile_reports_as_its_trace_does(arguments):
    needs_jansson()
    record("output=otf2+profile", *AWKWARD_NAMES)
    Path("saved.profile.json").write_text(text("trace.otf2", "--format", "json"))
    assert text("saved.profile.json", *arguments) == text("trace.otf2", *arguments)
    assert report("trace.profile.json")["by_name"]["step"]["calls"] == 3


def test_a_profile_survives_an_editor():
    needs_jansson()
    record("output=profile")
    saved = json.loads(Path("trace.profile.json").read_text())
    with open("edited.json", "w", encoding="utf-8-sig", newline="\r\n") as edited:
        json.dump(saved, edited, indent=2, sort_keys=True)
    assert text("edited.json") == text("trace")


def test_samples_are_shown_apart_from_recorded_time():
    needs_jansson()
    profile = json.loads(text(write_trace(TWO_CALLERS), "--format", "json"))
    frame = {"name": "frame", "kind": "sampled", "calls": 0, "total_ns": 8 * MS, "self_ns": 8 * MS}
    profile["phases"].append(profile["phases"][0] | frame | {"id": 4})
    profile["tree"].append(profile["tree"][0] | frame | {"id": 5, "phase": 4})
    profile |= {"sampled_ns": 8 * MS, "sampled_gc_ns": 2 * MS, "sample_period_ns": MS,
                "samples": 8, "broken_stacks": 1}
    Path("both.json").write_text(json.dumps(profile))
    shown = text("both.json")
    lines = words_of_lines(shown)
    assert "dear 1 30.0 ms 0 ns 75.0%" in lines
    stacks = lines.index("Sampled stacks Samples Total Self Share")
    assert lines[stacks + 1] == "frame 8 8.00 ms 8.00 ms 100.0%"
    assert "Sampled GC overhead 25.0%" in shown and "! 1 stack (12.5%)" in shown


@pytest.mark.parametrize("change, complaint", [
    (lambda saved: saved[:len(saved) // 2], "damaged"),
    (lambda saved: saved.replace('"parent": 1', '"parent": 99'), '"parent"'),
    (lambda saved: saved.replace('"phase": 1', '"phase": 0'), '"phase"'),
    (lambda saved: saved.replace('"calls": 3', '"calls": -3'), '"calls"'),
    (lambda saved: saved.replace('{"bytes"', '{"other"'), '"counters"'),
    (lambda saved: saved.replace('"format": 1', '"format": 2'), "newer"),
    (lambda saved: saved.replace('"by": "phase"', '"by": "group"'), "--by"),
    (lambda saved: "[]", "not a profile"),
])
def test_a_bad_profile_is_refused_with_the_cause(change, complaint):
    needs_jansson()
    record("output=profile")
    path = Path("trace.profile.json")
    path.write_text(change(path.read_text()))
    message = tracer("report", path, status=1).stderr
    assert complaint in message and path.name in message


def test_a_file_that_is_not_a_profile_is_not_replaced():
    Path("trace.profile.json").write_text("{}")
    record("output=profile", status=None)
    assert Path("trace.profile.json").read_text() == "{}"


def test_the_hosts_locale_does_not_reach_its_files():
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        unavailable("the sources of locales are not installed")
    run(require("localedef"), "-i", "de_DE", "-f", "ISO-8859-1", "./de")
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de", "LSAN_OPTIONS": "detect_leaks=0"}
    assert record("output=profile,metrics=app.prom", env=german).stdout == "0,5\n"
    assert json.loads(Path("trace.profile.json").read_text())["gauges"][0]["value"] == 0.25
    assert ',gauge="load",unit=""} 0.25\n' in Path("app.prom").read_text()


def test_wrong_usage_is_told_from_failure():
    assert "text" in tracer("report", "--format", "xml", "trace", status=2).stderr
    assert "unknown option -x" in tracer("report", "--compensate", "-xy", "trace", status=2).stderr
    Path("old.otf").touch()
    assert "classic OTF" in tracer("report", "old.otf", status=1).stderr
    assert "absent" in tracer("report", "absent", status=1).stderr
    with open("/dev/full", "w") as full:
        tracer("report", write_trace(TWO_CALLERS), stdout=full, status=1)


def test_the_manuals_commands_work():
    needs_jansson()
    record()
    require("jq")
    for listing in listings("docs/report.md", "sh"):
        assert run(shutil.which("sh"), "-ec", listing).stdout
