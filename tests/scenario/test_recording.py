"""Phases, tracks and values, from the calls to the archive."""

import otf2
import pytest

from support import compile_c, read_trace, report, run
from support.script import printed, script

MS = 1_000_000


def repairs(base="out"):
    result = report(base)
    return result["unclosed"], result["stray_ends"], result["lost_events"]


def handles(case, *arguments):
    return run(compile_c("handles"), case, *arguments)


@pytest.mark.parametrize("words, calls, expected", [
    ("A( B( )A", {"A": 1, "B": 1}, (1, 0, 0)),
    (")A A( )A", {"A": 1}, (0, 1, 0)),
    ("A( B( )A )B", {"A": 1, "B": 1}, (1, 1, 0)),
    ("A( B(", {"A": 1, "B": 1}, (2, 0, 0)),
    ("A( B( C( unwind=1 )A", {"A": 1, "B": 1, "C": 1}, (0, 0, 0)),
    ("track=t1 A( close-track B( )B", {"A": 1, "B": 1}, (1, 0, 0)),
    ("thread { A( } join", {"A": 1}, (1, 0, 0)),
    ("A( )A finish B( )A )B", {"A": 1}, (0, 0, 0)),
])
def test_nesting_is_repaired_and_the_repairs_are_counted(words, calls, expected):
    script(words)
    assert read_trace("out").calls == calls
    assert repairs() == expected


def test_an_end_takes_what_is_inside_it_along():
    script("A( B( sleep=1 )A sleep=1")
    outer, inner = read_trace("out").slices
    assert inner.path == ("A", "B") and inner.end == outer.end


def test_recursion_counts_every_call_but_the_time_once():
    result = script("clock repeat=10 { A( } sleep=100 repeat=10 { )A } clock")
    before, after = map(int, printed(result, "clock"))
    phase = report("out")["by_name"]["A"]
    assert phase["calls"] == 10 and 100 * MS <= phase["total_ns"] <= after - before


def test_a_phase_is_recorded_if_it_began_while_recording():
    result = script("A( pause A( depth resume )A sleep=10 )A")
    (only,) = read_trace("out").slices
    assert only.duration >= 10 * MS and repairs() == (0, 0, 0)
    assert printed(result, "depth") == ["2"]


def test_a_tracer_may_start_paused():
    script("A( +n=3 resume B( )B )A", options="paused")
    assert read_trace("out").calls == {"B": 1} and repairs() == (0, 0, 0)


@pytest.mark.parametrize("options", ["", "clock=monotonic"])
def test_times_are_those_of_the_monotonic_clock(options):
    slack = 20_000  # for the error of the rate, over the second that an anchor serves
    result = script("repeat=3 { clock A( clock sleep=450 clock )A clock }", options=options)
    clocks = list(map(int, printed(result, "clock")))
    slices = read_trace("out").slices
    assert len(slices) == 3
    for each, at in zip(slices, range(0, 12, 4)):
        assert clocks[at] - slack <= each.begin <= clocks[at + 1] + slack
        assert clocks[at + 2] - slack <= each.end <= clocks[at + 3] + slack


def test_a_resumed_body_is_several_slices_and_one_call():
    script("A( )A A~( )A A~( )A")
    assert [each.resumed for each in read_trace("out").slices] == [False, True, True]
    assert report("out")["by_name"]["A"]["calls"] == 1


def test_counters_gauges_and_annotations_reach_the_archive():
    script("A( +bytes=5 B( +bytes=7 =load=0.25 @file=main.c )B )A +bytes=100")
    trace = read_trace("out")
    (events,) = trace.events.values()
    values = [(each.member.name, each.value) for each in events if isinstance(each, otf2.events.Metric)]
    notes = [(each.parameter.name, each.string) for each in events
             if isinstance(each, otf2.events.ParameterString)]
    assert values == [("bytes", 5), ("bytes", 12), ("load", 0.25), ("bytes", 112)]
    assert notes == [("file", "main.c")]
    rows = report("out")["by_name"]
    assert (rows["A"]["counters"], rows["B"]["counters"]) == ({"bytes": 12}, {"bytes": 7})


def test_each_track_has_its_own_stack_and_lane():
    script("name=main A( track=fiber1 B( track= )A track=fiber1 )B")
    lanes = {each.location.name: each.path for each in read_trace("out").slices}
    assert lanes == {"main": ("A",), "fiber1": ("B",)} and repairs() == (0, 0, 0)


def test_a_lane_is_named_as_its_thread_is_even_if_late():
    script("thread { thread-name=early A( )A } join thread { B( )B thread-name=late } join")
    assert read_trace("out").lanes == ["early", "late"]


def test_renaming_a_track_leaves_the_lanes_earlier_tenants_alone():
    script("thread { name=first A( )A } join thread { name=first B( name=second C( )C )B } join")
    trace = read_trace("out")
    assert [(each.location.name, each.path) for each in trace.slices] == [
        ("first", ("A",)), ("first", ("B",)), ("second", ("B",)), ("second", ("B", "C"))]
    assert trace.calls == {"A": 1, "B": 1, "C": 1} and repairs() == (0, 0, 0)


def test_null_handles_do_nothing():
    handles("null_handles")


def test_a_definition_is_copied_with_its_group_and_place():
    handles("definitions")
    trace = read_trace("out")
    region = trace.slices[0].region
    assert (region.name, region.source_file, region.begin_line_number) == ("parse", "parse.c", 12)
    assert [group.name for group in trace.definitions.groups if region in group.members] == ["front"]


def test_scopes_end_with_their_block_and_unwinding_is_no_repair():
    handles("scopes_and_jumps")
    assert [each.path for each in read_trace("out").slices] == [("A",), ("A", "B"), ("A",), ("A", "C")]
    assert repairs() == (0, 0, 0)


def test_a_handle_of_another_tracer_is_a_counted_loss():
    handles("another_tracers_handle")
    assert repairs() == (0, 0, 1)


def test_texts_are_kept_up_to_their_limits_and_refused_or_counted_past_them():
    handles("long_texts")
    trace = read_trace("out")
    (events,) = trace.events.values()
    assert trace.calls == {"n" * 2**20: 1} and events[1].string == "n" * 2**17
    assert len(events) == 3 and repairs() == (0, 0, 1)


def test_a_million_distinct_phases():
    handles("many_phases", 1_000_000)
    (thread,) = report("out", "--by", "thread", "--threshold", "100")["phases"]
    assert thread["calls"] >= 1_000_000


def test_a_million_levels_of_nesting():
    result = script("repeat=1000000 { A( } depth repeat=1000000 { )A }")
    assert printed(result, "depth") == ["1000000"]
    table = run("tracer", "report", "--format", "csv", "out").stdout
    assert ",1000000," in table
