"""Many threads, tracks and tracers at once. These also run under ThreadSanitizer."""

import collections
import random
import resource

import pytest

from support import SANITIZER, compile_c, read_trace, report, run, tracer
from support.script import printed, script

MIB = 1 << 20


def threads(case, *arguments, **how):
    return run(compile_c("threads"), case, *arguments, **how)


def peak(result):
    return int(printed(result, "peak")[0])


def assert_well_formed():
    assert run("otf2-print", "--silent", "-Werror", "out.otf2").stderr == ""
    result = report("out")
    assert result["complete"] and result["by_name"]["A"]["calls"] >= 300
    assert (result["stray_ends"], result["lost_events"]) == (0, 0)
    return result


@pytest.mark.parametrize("case", ["return_while_recording", "finish_while_recording"])
def test_the_trace_is_finished_under_threads_that_go_on_recording(case):
    threads(case)
    assert assert_well_formed()["unclosed"] <= 2 * 4


def test_pausing_in_a_loop_needs_no_repairs():
    threads("pause_while_recording")
    assert assert_well_formed()["unclosed"] == 0


@pytest.mark.parametrize("case", ["snapshots_while_recording", "snapshots_while_defining"])
def test_snapshots_are_consistent_while_threads_record(case):
    threads(case)


def test_threads_in_turn_share_a_few_lanes_and_flat_memory():
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    count = 2000 if SANITIZER else 20_000
    few = threads("threads_in_turn", 800)
    many = threads("threads_in_turn", count, preexec_fn=few_files)
    trace = read_trace("out")
    assert trace.calls == {"A": count} and len(trace.lanes) <= 8
    assert SANITIZER or peak(many) - peak(few) < 4 * MIB


@pytest.mark.usefixtures("in_memory")
def test_ten_thousand_tracks_at_once():
    count = 500 if SANITIZER else 10_000
    one = threads("tracks_at_once", 1)
    many = threads("tracks_at_once", count)
    result = report("out")
    assert (result["by_name"]["A"]["calls"], result["unclosed"]) == (count, 0)
    assert SANITIZER or peak(many) - peak(one) < 64 * MIB


@pytest.mark.parametrize("options", ["", "output=profile", "keep=1M,output=otf2+profile"])
def test_a_thousand_busy_threads_neither_queue_nor_swell(options):
    count = 150 if SANITIZER else 1000
    result = threads("busy_pool", count, env={"TRACER_OPTIONS": options})
    whole_run = report("out.profile.json" if options else "out")
    assert (whole_run["by_name"]["A"]["calls"], whole_run["lost_events"]) == (4000 * count, 0)
    assert sum(row["name"] != "GC" for row in whole_run["threads"]) == count
    assert SANITIZER or int(printed(result, "sleeps")[0]) < 100 * count
    assert SANITIZER or peak(result) < 32 * MIB + count * 64 * 1024


@pytest.mark.skipif(bool(SANITIZER), reason="it is about the archive, and other people's memory")
@pytest.mark.usefixtures("in_memory")
def test_other_readers_can_open_a_thousand_lanes():
    def with_descriptors(count):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))

    threads("quiet_pool", 1000, preexec_fn=with_descriptors(256))
    warning = tracer("report", "out", preexec_fn=with_descriptors(512)).stderr
    assert "1000 lanes" in warning and "ulimit -n 2000" in warning
    assert tracer("report", "out", preexec_fn=with_descriptors(2000)).stderr == ""
    printing = run("time", "-f", "%M", "otf2-print", "out.otf2", preexec_fn=with_descriptors(2000))
    assert printing.stdout.count("\nENTER ") == 10_000
    assert int(printing.stderr) * 1024 < 512 * MIB


def test_memory_follows_the_trace_when_each_level_has_its_own_counter():
    result = threads("a_counter_at_each_level", 4000)
    reporting = run("time", "-f", "%M", "tracer", "report", "--format", "csv", "out")
    assert reporting.stdout.splitlines()[1].endswith(",1" * 4000)
    assert SANITIZER or max(peak(result), int(reporting.stderr) * 1024) < 32 * MIB


def test_the_close_stays_small_where_seek_points_are_far_apart():
    count = 400_000 if SANITIZER else 4_000_000
    result = threads("large_annotations", count)
    assert run("otf2-print", "--silent", "-Werror", "out.otf2").stderr == ""
    assert report("out")["by_name"]["A"]["calls"] == 300_000 + count
    assert SANITIZER or peak(result) < 32 * MIB


def test_past_256_lanes_a_lane_is_shared_and_says_so():
    threads("tracks_with_their_own_names", 1000)
    rows = report("out", "--by", "thread")["by_name"]
    assert len(rows) <= 256 and sum(row["calls"] for row in rows.values()) == 1000
    assert all(row["calls"] == 1 for name, row in rows.items() if name != "(various)")


def test_each_of_several_tracers_has_its_own_events():
    threads("many_tracers")
    for i in range(7):
        assert [each.path for each in read_trace(f"t{i}").slices] == [("outer",)] + [("outer", "A")] * 10 * (i + 1)
    assert read_trace("again").calls == {"outer": 1}


class Model:
    """The rules of nesting, as simply as they can be put."""

    def __init__(self):
        self.paths = collections.defaultdict(list)
        self.counted = collections.Counter()
        self.unclosed = self.stray_ends = 0

    def run(self, lane, words):
        stack = []
        for word in words:
            if word.endswith("("):
                stack.append(word[:-1])
                if word != "skipped(":
                    self.paths[lane].append(tuple(name for name in stack if name != "skipped"))
            elif word.startswith("+"):
                for name in set(stack) - {"skipped"}:
                    self.counted[name] += int(word[3:])
            elif word[1:] not in stack:
                self.stray_ends += 1
            else:
                while (name := stack.pop()) != word[1:]:
                    self.unclosed += name != "skipped"
        self.unclosed += sum(name != "skipped" for name in stack)


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_agree_with_a_simple_model(seed):
    chance = random.Random(seed)
    names = [*"ABCD", "skipped"]
    vocabulary = [f"{name}(" for name in names] * 2 + [f"){name}" for name in names] + ["+n=1", "+n=-40"]
    model, words = Model(), []
    for lane in map("lane{}".format, range(chance.randint(1, 5))):
        body = chance.choices(vocabulary, k=chance.choice([10, 300, 1500]))
        model.run(lane, body)
        words += ["thread", "{", f"name={lane}", *body, "}"]
    options = chance.choice(["", "clock=monotonic", "keep=64M"])
    script([*words, "join"], options=f"skip=skipped,output=otf2+profile,{options}")

    paths = collections.defaultdict(list)
    for each in read_trace("out").slices:
        paths[each.location.name].append(each.path)
    assert paths == model.paths
    for result in report("out.otf2"), report("out.profile.json"):
        assert (result["unclosed"], result["stray_ends"]) == (model.unclosed, model.stray_ends)
        for name, row in result["by_name"].items():
            assert row["counters"].get("n", 0) == model.counted[name]
            assert row["calls"] == sum(path[-1] == name for lane in paths.values() for path in lane)


def test_pauses_may_overlap_across_threads():
    script("repeat=4 { thread { repeat=500 { A( gc:minor( gc:major( )gc:minor )gc:major )A } } } join")
    assert read_trace("out").calls == {"A": 2000, "minor": 2000, "major": 2000}
    result = report("out")
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)
    assert 0 < result["gc_ns"] <= result["duration_ns"]
