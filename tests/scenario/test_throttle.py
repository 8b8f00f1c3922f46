"""The option throttle, and what each output makes of a throttled phase."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from support import built_with, compile_c, read_trace, report, run, tracer
from support.script import printed, script, script_command, waiting_script

# So far above an empty phase that neither a sanitizer nor an emulator brings one to it.
THROTTLE = "throttle=20us"
HOT = "main( repeat=30000 { tiny( )tiny } rest( )rest )main"


def rows(words, options=THROTTLE):
    script(words, options=options)
    result = report("out")
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)
    return result["by_name"]


@pytest.mark.parametrize("more", ["", ",output=profile", ",keep=1M", ",clock=monotonic", ",cpu-time"])
def test_a_frequent_short_phase_stops_and_its_time_becomes_its_callers(more):
    if "profile" in more and not built_with("jansson"):
        pytest.skip("built without Jansson")
    found = rows("main( repeat=100000 { tiny( )tiny } tiny( sleep=50 inner( )inner )tiny )main", THROTTLE + more)
    assert {name: row["throttled"] for name, row in found.items()} == {"main": False, "tiny": True, "inner": False}
    assert 1000 < found["tiny"]["calls"] < 100000 and found["inner"]["calls"] == 1
    assert found["main"]["self_ns"] >= 50e6


def test_without_the_option_every_call_is_recorded():
    assert (rows(HOT, "")["tiny"]["calls"], rows(HOT, "throttle,throttle=off")["tiny"]["calls"]) == (30000, 30000)


def test_one_stall_does_not_save_a_tiny_phase():
    assert rows("tiny( sleep=700 )tiny repeat=30000 { tiny( )tiny }")["tiny"]["throttled"]


def test_a_phase_that_holds_its_time_in_a_few_long_calls_stays():
    found = rows("repeat=30 { repeat=999 { A( )A } A( sleep=3 )A }", "throttle")
    assert (found["A"]["calls"], found["A"]["throttled"]) == (30000, False)


def test_so_does_one_that_is_long_but_for_the_doubt_about_what_its_calls_cost_to_record():
    calls = "".join(f'{{ TRACER_SITE("tiny {i}"); }}' for i in range(200))
    Path("wide.c").write_text(f"""
        #include <time.h>
        #include <tracer.h>
        static long now(void) {{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }}
        int main(void) {{
            for (int i = 0; i < 9000; i++) {{
                TRACER_SITE("step");
                {calls}
                for (long until = now() + 3000; now() < until;) continue;
            }}
        }}""")
    run(compile_c("wide.c", "-w"), env={"TRACER_BASE": "out", "TRACER_OPTIONS": "throttle=2us"})
    assert report("out")["by_name"]["step"]["calls"] == 9000


def test_so_does_one_that_is_no_longer_frequent():
    assert rows("repeat=7900 { A( )A } repeat=400 { A( )A sleep=2 }")["A"]["calls"] == 8300


def test_the_collectors_pauses_are_never_throttled():
    assert rows("repeat=20000 { gc:minor( )gc:minor }")["minor"]["calls"] == 20000


def test_a_call_that_is_open_at_that_moment_ends_as_it_should():
    found = rows("track=t1 A( B( track= repeat=30000 { A( )A } track=t1 )B sleep=30 )A")
    assert found["A"]["throttled"] and found["A"]["max_ns"] >= 30e6
    assert read_trace("out").named("B")[0].path == ("A", "B")


def test_many_threads_need_no_repair():
    found = rows("repeat=32 { thread { repeat=50000 { outer( inner( )inner )outer } } } join")
    assert found["outer"]["throttled"] and found["inner"]["throttled"]


def test_the_mark_survives_the_crash_of_a_forked_child_and_a_merge():
    tracer("run", "--options", THROTTLE, "--",
           *script_command("A( )A fork { repeat=30000 { A( )A } _exit }", ""))
    assert report("trace")["by_name"]["A"]["throttled"]


def test_it_is_marked_in_a_forked_child_or_a_stretch_that_has_none_of_its_calls():
    script("repeat=30000 { A( )A } sleep=200 fork { B( A( )A )B } B( A( )A )B", "out/%p", THROTTLE)
    traces = sorted(Path("out").glob("*.otf2"))
    assert len(traces) == 2
    for trace in traces:
        late = f"{report(trace)['duration_ns'] * 9 // 10}ns"
        for words in (), ("--from", late):
            row = report(trace, *words)["by_name"]["A"]
            assert row["throttled"] and (row["calls"] == 0 or not words)
            assert "1 phase was throttled" in tracer("report", *words, trace).stdout


@pytest.mark.parametrize("by", ["group", "thread"])
def test_the_calls_of_a_group_or_a_thread_are_lower_bounds(by):
    rows(HOT)
    assert re.search(r" >\d[\d,]* ", tracer("report", "--by", by, "out").stdout)


@pytest.mark.parametrize("option", ["throttle=5", "min-duration=10"])
def test_a_number_needs_its_unit(option):
    assert "has no unit" in script("", options=option, status=1).stderr


@pytest.mark.parametrize("option, value", [("", ""), ("throttle", "1us"), ("Throttle = 2 us", "2 us")])
def test_the_value_in_force(option, value):
    assert printed(script("option=throttle", options=option), "option") == [value]


def test_a_bad_value_is_named():
    assert "the option throttle: 'fast' is not a duration" in script("", options="throttle=fast", status=1).stderr


def test_text_lists_it_last_with_lower_bounds_and_no_share():
    rows(HOT)
    text = tracer("report", "out").stdout
    assert "! 1 phase was throttled" in text
    tree, table = (part.splitlines() for part in text.split("\n\n")[1:3])
    for lines in tree, table:
        assert re.search(r"tiny +throttled +>[\d,]+ +>\S+ \w+ +>\S+ \w+ +-", lines[-1])


def test_csv_has_a_column_for_it():
    rows(HOT)
    table = csv.DictReader(io.StringIO(tracer("report", "--format", "csv", "out").stdout))
    assert {row["name"]: row["throttled"] for row in table} == {"main": "false", "tiny": "true", "rest": "false"}


def test_diff_does_not_compare_it():
    for run_number in range(3):
        script(HOT, f"old{run_number}", THROTTLE)
        script(HOT, f"new{run_number}")
    words = ["diff", "old0", "old1", "old2", "--vs", "new0", "new1", "new2", "--fail-above", "0"]
    assert "Throttled, and so not compared: tiny" in tracer(*words, status=None).stdout
    tiny = json.loads(tracer(*words, "--format", "json", status=None).stdout)["phases"][-1]
    assert (tiny["name"], tiny["throttled"], tiny["regression"]) == ("tiny", True, False)
    assert (tiny["calls"]["percent"], tiny["calls"]["real"]) == (None, False)


def test_exports_mark_it():
    rows(HOT)
    exported = {to: tracer("convert", "--to", to, "-o", "-", "out").stdout for to in ("chrome", "speedscope", "folded")}
    events = json.loads(exported["chrome"])["traceEvents"]
    assert {event["name"] for event in events if event.get("args", {}).get("throttled")} == {"tiny"}
    assert {"name": "tiny (throttled)"} in json.loads(exported["speedscope"])["shared"]["frames"]
    assert "main;tiny (throttled) " in exported["folded"]
    assert re.search(r'Name: "tiny".*Descr.: "throttled', run("otf2-print", "-G", "out.otf2").stdout)
    if built_with("libotf"):
        tracer("convert", "--to", "otf", "-o", "classic", "out")
        assert "throttled: tiny" in run("otfprint", "--noevent", "classic.otf").stdout


def test_monitors_are_told():
    with waiting_script(f"{HOT} wait", options=THROTTLE):
        metrics = tracer("stats", "--format", "prometheus", "out").stdout
        nagios = tracer("stats", "--format", "nagios", "out").stdout
        top = tracer("top", "out").stdout
    assert re.findall(r'^tracer_phase_throttled{.*phase="(\w+)".*} 1$', metrics, re.MULTILINE) == ["tiny"]
    assert "main" in nagios and "tiny" not in nagios
    assert re.search(r"^tiny +throttled +-", top, re.MULTILINE)


def test_snapshots_have_the_mark():
    assert printed(script(f"{HOT} snapshot", options=THROTTLE), "throttled") == ["tiny"]
