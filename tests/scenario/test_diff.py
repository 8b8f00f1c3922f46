"""`tracer diff`, on traces that python3-otf2 writes with chosen times."""

import dataclasses
import json
import re
import shutil
import xml.etree.ElementTree
from pathlib import Path

import _otf2
import otf2
import pytest

from support import built_with, compile_c, report, require, run, tracer, unavailable
from support.script import script
from support.terminal import AWKWARD_TEXTS

MS = 1_000_000
WOBBLES = (1 / 1.02, 1 / 1.01, 1, 1.01, 1.02)  # their geometric mean is 1


@dataclasses.dataclass
class Phase:
    name: str
    self_ms: float  # of all its calls together
    inside: tuple = ()
    calls: int = 1
    group: str = ""
    line: int = 1
    file: str = "program.c"


def write_run(folder, phases, scale=1, rows=None, pair_ms=0, waiting=False):
    """Half of a probe's cost, `pair_ms`, falls inside its phase.

    With `waiting`, a second thread spends the run in one phase."""
    with otf2.writer.open(str(folder), timer_resolution=10**9) as trace:
        define = trace.definitions
        process = define.location_group("process", system_tree_parent=define.system_tree_node("host"))
        writer = trace.event_writer("main", group=process)
        properties = {"COMPLETE": "true", "PAIR_PS": round(pair_ms * MS * 1000),
                      "INNER_PS": round(pair_ms * MS * 500)}
        for name, value in properties.items():
            _otf2.Archive_SetProperty(trace.handle, f"TRACER::{name}", str(value), True)
        groups = {}

        def play(phase, now):
            region = define.region(phase.name, source_file=phase.file, begin_line_number=phase.line)
            groups.setdefault(phase.group, set()).add(region)
            for _ in range(phase.calls):
                writer.enter(now, region)
                now += round(phase.self_ms * MS * scale / phase.calls)
                for child in phase.inside:
                    now = play(child, now)
                writer.leave(now, region)
            return now

        if rows is not None:
            counter = define.metric("rows", value_type=otf2.Type.INT64,
                                    metric_mode=otf2.MetricMode.ACCUMULATED_START)
            writer.metric(0, counter, 0)
        end = 0
        for phase in phases:
            end = play(phase, end)
        if rows is not None:
            writer.metric(end, counter, rows)
        if waiting:
            waiter, wait = trace.event_writer("waiter", group=process), define.region("wait")
            waiter.enter(0, wait)
            waiter.leave(end + 1, wait)
        for name in filter(None, groups):
            define.group(name, group_type=otf2.GroupType.REGIONS, members=list(groups[name]))
    return folder


def runs(name, *phases, wobbles=WOBBLES, **options):
    return [write_run(Path(f"{name}{number}"), phases, wobble, **options)
            for number, wobble in enumerate(wobbles)]


def diff(before, after, *options, status=0):
    done = tracer("diff", "--format", "json", *options, *before, "--vs", *after, status=status)
    result = json.loads(done.stdout)
    return result | {"by_name": {phase["name"]: phase for phase in result["phases"]},
                     "stderr": done.stderr}


def compiler(parse=10, solve=50, emit=40):
    return Phase("main", 1, (Phase("parse", parse), Phase("solve", solve), Phase("emit", emit)))


def test_the_whole_run_and_each_phase_change_by_what_was_put_in():
    result = diff(runs("old", compiler()), runs("new", compiler(solve=25)))
    assert result["run"]["duration_ns"]["percent"] == pytest.approx(100 * (76 / 101 - 1), abs=1e-3)
    solve = result["by_name"]["solve"]["total_ns"]
    assert (solve["before"], solve["after"]) == pytest.approx((50 * MS, 25 * MS))
    assert -52 < solve["low"] < -50 < solve["high"] < -48 and solve["real"]

    main = result["by_name"]["main"]
    assert [main[key]["real"] for key in ("total_ns", "self_ns", "calls")] == [True, False, False]
    assert not result["by_name"]["emit"]["total_ns"]["real"]


def test_the_largest_real_change_comes_before_larger_noise_and_before_its_callers():
    before = runs("old", compiler(emit=4000))
    after = runs("new", compiler(parse=20, solve=70, emit=4040))
    assert list(diff(before, after)["by_name"])[:2] == ["solve", "parse"]


def test_phases_match_by_name_and_group_whatever_their_lines():
    before = runs("old", Phase("run", 10, group="a", line=1), Phase("run", 10, group="a", line=9),
                  Phase("run", 5, group="b", line=20))
    after = runs("new", Phase("run", 20, calls=2, group="a", line=3),
                 Phase("run", 10, group="b", line=25))
    changes = {phase["group"]: phase["total_ns"]["percent"] for phase in diff(before, after)["phases"]}
    assert changes == pytest.approx({"a": 0, "b": 100}, abs=1e-3)


def test_phases_that_came_or_went_are_named_so():
    before = runs("old", Phase("kept", 9), Phase("bubble sort", 5))
    after = runs("new", Phase("kept", 9), Phase("merge sort", 1))
    rows = diff(before, after, "--fail-above", 0)["by_name"]
    assert {name: row["presence"] for name, row in rows.items()} == {
        "kept": "both", "bubble sort": "gone", "merge sort": "new"}
    assert rows["merge sort"]["total_ns"]["percent"] is None
    text = tracer("diff", *before, "--vs", *after).stdout
    assert "bubble sort (gone)" in text and "merge sort (new)" in text


def test_the_gate_fails_only_for_a_slowdown_beyond_the_percentage():
    before, after = runs("old", compiler()), runs("new", compiler(parse=12))
    result = diff(before, after, "--fail-above", "10%", status=3)
    assert [name for name, row in result["by_name"].items() if row["regression"]] == ["parse"]
    diff(before, after, "--fail-above", 20)
    diff(after, before, "--fail-above", 0)
    diff(before, after)
    text = tracer("diff", *before, "--vs", *after, "--fail-above=10", status=3).stdout
    assert text.index("the whole run") < text.index("parse (REGRESSION)")
    assert text.endswith("Slower by more than 10%: parse, +20.0%\n")


def test_one_run_a_side_shows_the_change_but_cannot_judge_it():
    before, after = runs("old", compiler(), wobbles=[1]), runs("new", compiler(20), wobbles=[1])
    result = diff(before, after, "--fail-above", 0)
    parse = result["by_name"]["parse"]["total_ns"]
    assert (parse["percent"], parse["low"], parse["real"]) == (pytest.approx(100), None, False)
    assert not result["can_judge_noise"] and "one run a side" in result["stderr"]
    assert "cannot judge noise" in tracer("diff", *before, "--vs", *after).stdout


def test_several_names_for_one_trace_are_one_run():
    [old], after = runs("old", compiler(), wobbles=[1]), runs("new", compiler(), wobbles=[1])
    result = diff([old, old / "traces.otf2", old.resolve()], after)
    assert result["runs_before"] == 1 and "counts once" in result["stderr"]


def test_a_pattern_that_matches_every_file_of_a_run_counts_it_once():
    for base in ("old/1", "old/2"):
        run(compile_c("sites"), "nested",
            env={"TRACER_BASE": base, "TRACER_OPTIONS": "output=otf2+profile"})
    files = sorted(Path("old").iterdir())
    assert len(files) == 8
    result = diff(files, Path("old").glob("*.profile.json"))
    assert (result["runs_before"], result["runs_after"]) == (2, 2)
    assert "give old/*" in tracer("diff", "old", "--vs", "old/1", status=1).stderr


def test_a_phase_that_changed_its_group_is_pointed_out():
    before = runs("old", Phase("main", 1, group="slow"), wobbles=[1])
    after = runs("new", Phase("main", 1, group="fast"), wobbles=[1])
    result = diff(before, after)
    assert "'main' is in the group 'slow' before and 'fast' after" in result["stderr"]
    assert [phase["presence"] for phase in result["phases"]] == ["both"]


def test_namesakes_in_different_files_are_compared_each_with_itself():
    def build(folder, first_ms, second_ms):
        return runs(folder, Phase("init", first_ms, file=f"/{folder}/a/util.c"),
                    Phase("init", second_ms, file=f"/{folder}/b/util.c"), Phase("moved", 5, file=f"{folder}.c"))
    before, after = build("old", 10, 60), build("new", 60, 10)
    assert {(phase["name"], phase["file"]): phase["total_ns"]["percent"] for phase in diff(before, after)["phases"]} \
        == pytest.approx({("init", "a/util.c"): 500, ("init", "b/util.c"): -500 / 6, ("moved", ""): 0}, abs=1e-3)
    assert "init (a/util.c), +500.0%" in tracer("diff", "--fail-above=5", *before, "--vs", *after, status=3).stdout


def test_a_file_that_has_a_new_name_in_each_run_is_one():
    sides = ([write_run(Path(f"{side}{n}"), [Phase("f", 1, file=f"/tmp/{side}{n}.c")]) for n in range(2)]
             for side in ("old", "new"))
    assert [phase["presence"] for phase in diff(*sides)["phases"]] == ["both"]


def test_one_name_in_many_groups_is_as_many_phases():
    one = runs("old", *(Phase("run", 1, group=f"g{n}", line=n) for n in range(500)), wobbles=[1])
    assert len({phase["group"] for phase in diff(one, one)["phases"]}) == 500


@pytest.mark.parametrize("solve, answer", [
    (25, "Faster: 101 ms before and 76.0 ms after, -24.8%."),
    (151, "Slower: 101 ms before and 202 ms after, +100.0%, 2 times as long."),
    (50.5, "No clear change: 101 ms before and 102 ms after, +0.5%."),
])
def test_the_first_line_is_the_answer(solve, answer):
    text = tracer("diff", *runs("old", compiler()), "--vs", *runs("new", compiler(solve=solve))).stdout
    assert text.splitlines()[0] == answer


def test_the_answer_tells_of_changes_that_cancel_out():
    text = tracer("diff", *runs("old", compiler()), "--vs", *runs("new", compiler(solve=40, emit=50))).stdout
    assert text.splitlines()[0].endswith("But 2 phases changed.")


def test_only_the_phases_that_explain_the_change_are_listed():
    def program(hot_ms):
        return Phase("main", 1, (Phase("caller", 1, (Phase("hot", hot_ms),)), *(Phase(f"p{n}", 1) for n in range(100))))
    words = ["diff", *runs("old", program(100)), "--vs", *runs("new", program(300))]

    def titles(*options):
        return re.findall(r"^(\w+)\n  ", tracer(*words, *options).stdout, re.MULTILINE)
    assert titles() == ["hot"]
    assert ("102 phases are left out, 2 with a real change. --threshold 0 lists all.\n"
            "Their self time is 102 ms before and 102 ms after.") in tracer(*words).stdout
    assert len(titles("--threshold", 0)) == len(json.loads(tracer(*words, "--format=json").stdout)["phases"]) == 103
    assert titles("--threshold", 90) == []


def test_min_change_keeps_a_tiny_phase_from_failing_a_long_run():
    before, after = (runs(name, Phase("long", 2000), Phase("tiny", ms)) for name, ms in (("old", 1e-4), ("new", 2e-4)))
    diff(before, after, "--fail-above", 5, status=3)
    assert diff(before, after, "--fail-above", 5, "--min-change", "1us")["passed"]
    diff(before, after, "--fail-above", 5, "--min-change", "50ns", status=3)


def counted(name, words, count=3, options=""):
    for number in range(count):
        script(words, f"{name}{number}", options, status=None)
    return [f"{name}{number}" for number in range(count)]


@pytest.mark.parametrize("count", [1, 3])
def test_a_count_that_is_the_same_in_every_run_needs_no_statistics(count):
    before, after = (counted(name, f"main( emit( +instructions={n} )emit )main", count)
                     for name, n in (("old", 1000), ("new", 9000)))
    result = diff(before, after, "--metric", "instructions", "--fail-above", 799, status=3)
    for row in result["run"], result["by_name"]["emit"]:
        assert row["counters"]["instructions"]["percent"] == pytest.approx(800) and row["regression"]
    assert list(result["by_name"]) == ["emit", "main"]
    diff(before, after, "--metric", "instructions", "--fail-above", 800)
    diff(before, after, "--metric", "instructions", "--fail-above", 0, "--min-change", 8000)
    assert tracer("diff", "--metric", "instructions", *before, "--vs", *after).stdout.startswith(
        "Up in instructions: 1000 before and 9000 after, +800.0%.")
    assert re.search(r"instructions +1000 +9000 +\+800.0%", tracer("diff", *before, "--vs", *after).stdout)


def test_a_count_that_was_zero_fails_the_gate():
    before, after = counted("old", "A( +spills=0 )A"), counted("new", "A( +spills=2 )A")
    assert diff(before, after, "--metric", "spills", "--fail-above", 50, status=3)["run"]["regression"]


@pytest.mark.parametrize("metric, complaint", [
    ("spill", "no run has a counter 'spill'; there are 'calls', 'spills'"), ("spills", "only the runs before"),
    ("cpu_ns", "cpu-time"),
])
def test_a_metric_must_be_on_both_sides(metric, complaint):
    before, after = counted("old", "A( +spills=1 )A", 1), counted("new", "A( )A", 1)
    assert complaint in tracer("diff", "--metric", metric, *before, "--vs", *after, status=1).stderr


def test_cpu_time_and_gc_time_are_those_of_the_report():
    [old], [new] = (counted(name, f"A( gc:minor( sleep={ms} )gc:minor )A", 1, "cpu-time") for name, ms in (("old", 1), ("new", 9)))
    row = diff([old], [new])["by_name"]["A"]
    for side, trace in ("before", old), ("after", new):
        reported = report(trace)["by_name"]["A"]
        assert (row["gc_ns"][side], row["counters"]["cpu_ns"][side]) == pytest.approx(
            (reported["gc_ns"], reported["counters"]["cpu_ns"]))
    text = tracer("diff", old, "--vs", new).stdout
    assert "  GC time " in text and "  CPU time " in text


def test_runs_that_crashed_never_pass_the_gate():
    before, after = counted("old", "A( sleep=20 )A"), counted("new", "A( _exit")
    result = diff(before, after, "--fail-above", 5, status=1)
    assert result["passed"] is False
    assert result["unfinished"] == [{"trace": name, "side": "after", "why": "did not finish"} for name in after]
    text = tracer("diff", "--fail-above", 5, *before, "--vs", *after, status=1).stdout
    assert text.startswith("No answer: 3 of the 6 runs are not whole. new0 did not finish.") and "No significant" not in text
    assert diff(after, before, "--fail-above", 5, status=1)["unfinished"][0]["side"] == "before"
    assert diff(before, after)["passed"] is None


def test_markdown_is_a_table_in_which_names_stay_text():
    names = [*AWKWARD_TEXTS, "``tick`", "**@someone #1 [a](b)"]
    before, after = (runs(side, *(Phase(name, ms) for name in names)) for side, ms in (("old", 10), ("new", 20)))
    markdown = tracer("diff", "--format", "markdown", "--threshold", 0, *before, "--vs", *after).stdout
    page = xml.etree.ElementTree.fromstring("<page>" + run(require("cmark-gfm"), "-e", "table", input=markdown).stdout + "</page>")
    assert page.find("p/strong").text.startswith("Slower: ")
    rows = [["".join(cell.itertext()) for cell in row] for row in page.iterfind("table/tbody/tr")]
    totals = {row[0]: row[2:5] for row in rows if row[1] == "total"}
    shown = [name.replace("\n", "\\n").replace("\x1b", "\\x1b") or "(unnamed)" for name in names]
    assert totals == dict.fromkeys(shown, ["10.0 ms", "20.0 ms", "+100.0%"])


def test_probes_that_inlining_removed_do_not_pass_for_a_win():
    # 10 ms of work either way. Before, 100 calls add 0.1 ms each.
    before = runs("old", Phase("loop", 10, (Phase("tiny", 10, calls=100),)), pair_ms=0.1)
    after = runs("new", Phase("loop", 10), pair_ms=0.1)

    raw = diff(before, after)
    assert raw["run"]["probes_could_explain"] and raw["by_name"]["loop"]["probes_could_explain"]
    assert raw["by_name"]["loop"]["total_ns"]["real"] and "--compensate" in raw["stderr"]

    net = diff(before, after, "--compensate")
    for change in (net["run"]["duration_ns"], net["by_name"]["loop"]["total_ns"]):
        assert abs(change["percent"]) < 1 and not change["real"]
    assert net["stderr"] == ""


def test_a_run_loses_the_probes_of_its_busiest_thread_when_the_longest_only_waits():
    before = runs("old", Phase("loop", 10, (Phase("tiny", 10, calls=100),)), pair_ms=0.1, waiting=True)
    after = runs("new", Phase("loop", 10), pair_ms=0.1, waiting=True)
    net = diff(before, after, "--compensate")
    for change in (net["run"]["duration_ns"], net["by_name"]["loop"]["total_ns"]):
        assert abs(change["percent"]) < 1 and not change["real"]
    assert report(before[2], "--compensate")["duration_ns"] == pytest.approx(9.9 * MS, abs=10)


def test_probes_that_the_run_never_waited_for_do_not_pass_for_a_slowdown():
    before = runs("old", Phase("loop", 10, (Phase("tiny", 10, calls=100),)), pair_ms=0.1, waiting=True)
    after = runs("new", Phase("loop", 20), pair_ms=0.1, waiting=True)
    net = diff(before, after, "--compensate")
    assert net["run"]["probes_could_explain"] and "not the longest" in net["stderr"]


def test_samples_show_no_calls_and_a_marker_is_named_once():
    if not built_with("jansson"):
        unavailable("built without Jansson")
    profile = report(write_run(Path("run"), [Phase("[kernel]", 5, group="[kernel]")]))
    for row in profile["phases"] + profile["threads"]:
        row |= {"kind": "sampled", "calls": 0}
    Path("run.json").write_text(json.dumps(profile))
    text = tracer("diff", "run.json", "--vs", "run.json").stdout
    assert "\n[kernel] (sampled)\n" in text and "calls" not in text
    assert diff(["run.json"], ["run.json"])["by_name"]["[kernel]"]["kind"] == "sampled"


def test_a_win_far_beyond_the_probes_brings_no_warning():
    before = runs("old", Phase("loop", 10, (Phase("step", 500, calls=100),)), pair_ms=0.1)
    after = runs("new", Phase("loop", 10, (Phase("step", 250, calls=50),)), pair_ms=0.1)
    assert diff(before, after)["stderr"] == ""


def test_compensating_a_trace_that_has_no_probe_cost_says_so():
    one = runs("old", compiler(), wobbles=[1])
    assert "not compensated" in diff(one, one, "--compensate")["stderr"]


def test_per_divides_by_the_work_done():
    before, after = runs("old", Phase("load", 10), rows=1000), runs("new", Phase("load", 30), rows=4000)
    diff(before, after, "--fail-above", 0, status=3)
    load = diff(before, after, "--fail-above", 0, "--per", "rows")["by_name"]["load"]["total_ns"]
    assert (load["before"], load["after"], load["percent"]) == pytest.approx((10_000, 7_500, -25))


def test_per_finds_no_change_in_calls_that_are_only_spread_over_other_lines():
    before = runs("old", Phase("load", 1, line=1), Phase("load", 2, calls=2, line=2), rows=10)
    after = runs("new", Phase("load", 3, calls=3), rows=10)
    calls = diff(before, after, "--per", "rows")["by_name"]["load"]["calls"]
    assert (calls["percent"], calls["real"]) == (0, False)


@pytest.mark.parametrize("rows, counter, complaint", [
    (5, "row", "no counter 'row'; it has 'rows'"), (0, "rows", "adds up to 0"),
])
def test_per_needs_a_counter_that_counted_something(rows, counter, complaint):
    [one] = runs("old", compiler(), wobbles=[1], rows=rows)
    assert complaint in tracer("diff", "--per", counter, one, "--vs", one, status=1).stderr


def test_names_stay_text():
    name = 'a"\\\n\x1b[2J λ→日本'
    one = runs("old", Phase(name, 1), wobbles=[1])
    assert list(diff(one, one)["by_name"]) == [name]
    text = tracer("diff", *one, "--vs", *one).stdout
    assert "\x1b" not in text and "λ→日本" in text


def test_a_trace_that_is_missing_fails_the_comparison_by_name():
    before, after = runs("old", compiler(), wobbles=[1]), runs("new", compiler(), wobbles=[1, 1])
    shutil.rmtree(after[1])
    done = tracer("diff", *before, "--vs", *after, status=1)
    assert str(after[1]) in done.stderr and done.stdout == ""


@pytest.mark.parametrize("arguments, complaint", [
    ("a b", "--vs is missing"), ("--vs b", "missing before"), ("a --vs", "missing after"),
    ("a --vs b --vs c", "twice"), ("--fail-above fast a --vs b", "percentage"),
    ("a --vs b --format xml", "text, json or markdown"),
])
def test_wrong_usage_says_what_is_wrong(arguments, complaint):
    assert complaint in tracer("diff", *arguments.split(), status=2).stderr
