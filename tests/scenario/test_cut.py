"""A cut in time is exact: each figure is what python3-otf2's view of the whole trace gives."""

import collections
import json
import os
import random
import shutil

import otf2
import pytest

from support import SOURCE, read_trace, report, run, tracer
from support.script import script

PROGRAM = ("name=main =load=1 main( @input=a.c thread { name=worker repeat=20 { B( sleep=2 +n=10 )B } } "
           ")early repeat=12 { A( +n=1 gc:minor( sleep=1 )gc:minor sleep=1 C( sleep=1 )A } "
           "=load=2 join )late sleep=1 )main")


def stretch(begin, end):
    return "--from", f"{begin}ns", "--until", f"{end}ns"


def overlap(begin, end, slices):
    return sum(max(0, min(end, each.end) - max(begin, each.begin)) for each in slices)


def counter_gain(trace, begin, end):
    """An archive has each lane's running total."""
    gain = 0
    for events in trace.events.values():
        totals = [(event.time, event.values[0]) for event in events
                  if isinstance(event, otf2.events.Metric) and event.metric.members[0].name == "n"]
        gain += (max([0] + [total for time, total in totals if time <= end])
                 - max([0] + [total for time, total in totals if time < begin]))
    return gain


def expected_rows(trace, begin, end):
    rows = collections.defaultdict(collections.Counter)
    for each in trace.slices:
        if each.location.name != "GC" and each.begin < end and each.end > begin:
            since, until = max(begin, each.begin), min(end, each.end)
            rows[each.name].update(calls=1, total_ns=until - since, clipped=until - since < each.duration,
                                   gc_ns=overlap(since, until, trace.named("minor")))
    return rows


def assert_exact(result, trace, begin, end):
    figures = "calls", "total_ns", "clipped", "gc_ns"
    assert {name: [row[key] for key in figures] for name, row in result["by_name"].items()
            if name != "minor"} == {name: [row[key] for key in figures]
                                    for name, row in expected_rows(trace, begin, end).items()}
    assert result["cut"] and result["duration_ns"] == end - begin
    assert result["gc_ns"] == overlap(begin, end, trace.named("minor"))
    assert result["counters"][0]["value"] == counter_gain(trace, begin, end)
    assert result["unclosed"] == sum(begin <= each.end <= end for each in trace.named("C"))


@pytest.mark.parametrize("source", ["out.otf2", "kept.journal"])
def test_every_figure_is_that_of_the_stretch(source):
    script(PROGRAM + " _exit")
    shutil.copy("out.journal", "kept.journal")
    tracer("recover", "out")
    trace, whole, chance = read_trace("out"), report("out"), random.Random(1)
    pauses, start = trace.named("minor"), whole["start_ns"]
    inside_pauses = [(pauses[2].begin + 1000, pauses[7].end - 1000), (pauses[4].begin + 9, pauses[4].end - 9)]
    at_random = [sorted(chance.sample(range(start + 1, whole["end_ns"]), 2)) for _ in range(8)]
    for begin, end in inside_pauses + at_random:
        options = stretch(begin - start, end - start)
        assert_exact(report(source, *options), trace, begin, end)
        tracer("convert", "--to", "otf2", "-o", "cut", *options, source)
        assert_exact(report("cut"), trace, begin, end)


def middle_of_the_program():
    script(PROGRAM)
    calls, start = read_trace("out").named("A"), report("out")["start_ns"]
    return stretch(calls[3].begin + 1000 - start, calls[5].begin + 1000 - start)


def test_gauges_and_annotations_from_before_the_stretch_hold_in_it():
    options = middle_of_the_program()
    assert [(each["name"], each["value"]) for each in report("out", *options)["gauges"]] == [("load", 1)]
    events = json.loads(tracer("convert", "--to", "chrome", "-o", "-", *options, "out").stdout)["traceEvents"]
    assert [event["args"] for event in events if event["name"] == "input"] == [{"text": "a.c"}]


def test_the_warnings_are_those_of_the_stretch():
    options = middle_of_the_program()
    assert "2 stray ends" in tracer("report", "out").stdout
    text = " ".join(tracer("report", *options, "out").stdout.split())
    assert "stray" not in text and "! 2 unclosed phases" in text
    assert "of a stretch of the run" in text and "clipped slices" in text


@pytest.mark.parametrize("ending", ["", "_exit"])
def test_the_stretches_of_a_long_trace_add_up(ending):
    """These cuts start from seek points, with a phase open and a counter running."""
    script(f"main( repeat=300000 {{ A( +n=1 B( )B )A }} {ending}")
    whole = report("out")
    edges = [0, *sorted(random.Random(2).sample(range(1, whole["duration_ns"]), 6)), whole["duration_ns"]]
    parts = [report("out", *stretch(begin, end)) for begin, end in zip(edges, edges[1:])]
    for name in "main", "A", "B":
        assert (sum(part["by_name"].get(name, {"total_ns": 0})["total_ns"] for part in parts)
                == whole["by_name"][name]["total_ns"])


@pytest.mark.parametrize("form", ["otf2", "chrome", "speedscope"])
def test_the_number_of_cores_makes_no_difference(form):
    script("repeat=3 { thread { repeat=150000 { A( +n=1 )A } } } join")
    results = []
    for cores in {min(os.sched_getaffinity(0))}, os.sched_getaffinity(0):
        run("taskset", "-c", ",".join(map(str, cores)), "tracer", "convert", "--to", form, "-o", "copy", "out")
        files = ["copy/0.evt", "copy/1.evt", "copy/2.evt"] if form == "otf2" else ["copy"]
        results.append(run("sha256sum", *files).stdout)
    assert results[0] == results[1]


def test_a_lane_that_is_cut_short_has_nothing_after_the_damage():
    script("main( repeat=200000 { A( B( )B )A } )main")
    duration = report("out")["duration_ns"]
    os.truncate("out/0.evt", 300_000)
    options = stretch(duration // 2, duration * 3 // 4)
    assert report("out", *options)["by_name"] == {}
    os.remove("out/0.idx")
    assert report("out", *options)["by_name"] == {}
    assert "Nothing ran in this stretch" in tracer("report", *options, "out").stdout


def test_repairs_are_counted_once_in_a_merge_with_a_trace_that_does_not_mark_them():
    script("A( B( )A )stray sleep=1")
    tracer("merge", "-o", "both", "out", SOURCE / "tests/data/format-1/archive.otf2")
    result = report("both", "--from", "1ns")
    assert (result["unclosed"], result["stray_ends"], result["repairs_marked"]) == (2, 2, False)


def test_a_stretch_says_so_wherever_it_is_shown_or_compared():
    options = middle_of_the_program()
    tracer("convert", "--to", "otf2", "-o", "cut", *options, "out")
    assert "cut is only a stretch of its run" in tracer("diff", "out", "--vs", "cut").stderr
    assert "cut is only a stretch of its run" in tracer("report", "--format", "csv", "cut").stderr


def test_a_clipped_slice_warns_of_counters_that_are_read_at_its_ends():
    script("A( sleep=20 )A", options="cpu-time")
    assert "! cpu_ns is read only at begins and ends" in tracer("report", "--until", "15ms", "out").stdout
    assert "read only at" not in tracer("report", "out").stdout


def test_leaving_out_short_slices_keeps_the_collectors_time():
    script(PROGRAM)
    tracer("convert", "--to", "otf2", "-o", "long", "--min-duration", "10s", "out")
    assert report("long")["gc_ns"] == report("out")["gc_ns"] > 0
