"""`tracer convert`: each format as someone else's reader sees it, and the filters."""

import collections
import csv
import gzip
import json
import random
import resource
import signal
import subprocess
from decimal import Decimal
from pathlib import Path

import jsonschema
import otf2
import pytest

from support import (SANITIZER, built_with, compile_c, listings, read_trace, report,
                     require, run, shared_file, tracer)
from support.showcase import MS, WORKED_EXAMPLE, node, npm_package, record, write_archive

TEXT_FORMATS = ["chrome", "speedscope", "folded"]
NAMES = ['q"uote', "back\\slash", "semi;colon", "new\nline", "\033[31mred", "=1+1", "λ→日本",
         "\ufffd", "", "</script><script>document.title='broken'</script><b><!--"]

needs_libotf = pytest.mark.skipif(not built_with("libotf"), reason="built without libotf")


def convert(form, trace, *options):
    return tracer("convert", "--to", form, "-o", "-", *options, trace).stdout


def chrome_events(trace, kinds):
    events = json.loads(convert("chrome", trace), parse_float=Decimal)["traceEvents"]
    return [event for event in events if event["ph"] in kinds]


def folded(trace, *options):
    lines = convert("folded", trace, *options).splitlines()
    return {path: int(ns) for path, ns in (line.rsplit(" ", 1) for line in lines)}


def speedscope_figures(document):
    """The slices and the self time in nanoseconds of each name."""
    slices, self_ns = collections.Counter(), collections.Counter()
    for profile in document["profiles"]:
        scale = {"none": 1, "nanoseconds": 1, "microseconds": 1000}[profile["unit"]]
        stack, last = [], 0
        for event in profile["events"]:
            name, now = document["shared"]["frames"][event["frame"]]["name"], event["at"] * scale
            if stack:
                self_ns[stack[-1]] += now - last
            last = now
            if event["type"] == "O":
                stack.append(name)
                slices[name] += 1
            else:
                assert stack.pop() == name
        assert not stack
    return slices, self_ns


def by_first_word(figures):
    """speedscope puts the arguments of a Chrome event after its name."""
    sums = collections.Counter()
    for name, figure in figures.items():
        sums[name.split()[0]] += figure
    return {name: round(figure) for name, figure in sums.items()}


def column(trace, field):
    return {phase["name"]: phase[field] for phase in report(trace)["phases"]}


def slices_in(base):
    """(lane, path, begin, end), in milliseconds of an archive from write_archive."""
    return [(each.location.name, "/".join(each.path), each.begin // MS - 5000, each.end // MS - 5000)
            for each in read_trace(base).slices]


@pytest.mark.skipif(SANITIZER is not None, reason="the files are the same")
def test_speedscope_reads_the_calls_and_times_of_the_report():
    record("everything")
    files = {"speedscope": "a.speedscope.json", "chrome": "b.json.gz", "folded": "c.txt"}
    for form, file in files.items():
        tracer("convert", "--to", form, "-o", file, "trace")
    node("speedscope.js", *files.values())

    for form, file in files.items():
        slices, self_ns = speedscope_figures(json.loads(Path(f"{file}.saved.json").read_text()))
        times = column("trace", "self_ns")
        if form == "folded":
            del times["minor"]  # A pause has no call path.
        else:
            assert by_first_word(slices) == column("trace", "calls") | {"generator": 2}  # resumed
        assert by_first_word(self_ns) == times


@pytest.mark.parametrize("scene", ["everything", "names"])
def test_the_speedscope_file_follows_its_schema(scene):
    schema = npm_package("speedscope") / "dist/release/file-format-schema.json"
    document = json.loads(convert("speedscope", record(scene)))
    jsonschema.validate(document, json.loads(schema.read_text()))
    assert speedscope_figures(document)[1] == column("trace", "self_ns")


def test_speedscope_gets_threads_and_locations_and_the_rest_is_counted_aloud():
    result = tracer("convert", "--to", "speedscope", "-o", "-", record("everything"))
    document = json.loads(result.stdout)
    assert {"showcase", "worker"} < {profile["name"] for profile in document["profiles"]}
    assert {"name": "parse", "file": "parse.c", "line": 12} in document["shared"]["frames"]
    assert "since speedscope has none: 9" in result.stderr


def test_chrome_gets_threads_groups_counters_gauges_and_annotations():
    record("everything")
    threads = {event["tid"]: event["args"]["name"] for event in chrome_events("trace", "M")
               if event["name"] == "thread_name"}
    begins = chrome_events("trace", "B")
    calls = collections.Counter(event["name"] for event in begins if "resumed" not in event.get("args", {}))
    assert calls == column("trace", "calls")
    assert {(threads[event["tid"]], event["cat"], event["args"]["file"], event["args"]["line"])
            for event in begins if event["name"] == "emit"} == {("worker", "backend", "emit.c", 7)}
    values = [(event["name"], event["args"]) for event in chrome_events("trace", "Ci")]
    assert values == [item for count, file in enumerate(["first.ml", "second.ml", "third.ml"], 1)
                      for item in [("input", {"text": file}), ("read", {"bytes": 1024 * count}),
                                   ("queue", {"jobs": count + 0.5})]]


def test_chrome_counts_microseconds_from_the_start():
    events = chrome_events(write_archive(WORKED_EXAMPLE), "BE")
    assert [event["ts"] for event in events if event["name"] == "parse"] == [100_000, 300_000]


def test_chrome_stays_json_when_a_gauge_is_not_a_number():
    result = tracer("convert", "--to", "chrome", "-o", "-", record("not-numbers"))
    events = json.loads(result.stdout, parse_constant=pytest.fail)["traceEvents"]
    assert [event["args"] for event in events if event["ph"] == "C"] == [{"value": -0.25}]
    assert "no NaN or infinity: 2" in result.stderr


def test_folded_has_the_self_time_of_each_path():
    assert folded(write_archive(WORKED_EXAMPLE)) == {
        "main": 300 * MS, "main;parse": 195 * MS, "main;parse;token": 5 * MS, "main;check": 200 * MS,
        "main;check;solve": 200 * MS, "main;check;solve;solve": 100 * MS, "emit": 204 * MS}


def test_folded_counts_aloud_what_it_cannot_hold():
    said = tracer("convert", "--to", "folded", "-o", "out", record("everything")).stderr
    assert "annotations left out, since folded stacks have none: 3\n" in said
    assert "counters and gauges left out, since folded stacks have none: 2\n" in said


def test_folded_cuts_runaway_recursion_and_keeps_its_time():
    lines = folded(record("deep"))
    assert max(len(path.split(";")) for path in lines) == 1024
    assert sum(lines.values()) == column("trace", "total_ns")["down"]


def test_a_profile_has_folded_stacks_but_no_timeline():
    record("everything", options="output=profile")
    assert folded("trace")["main;parse"] == column("trace", "self_ns")["parse"]
    assert "profile" in tracer("convert", "--to", "chrome", "-o", "out", "trace", status=1).stderr


def test_names_stay_text():
    record("names")
    for kind in "BiC":
        assert [event["name"] for event in chrome_events("trace", kind)] == NAMES
    frames = json.loads(convert("speedscope", "trace"))["shared"]["frames"]
    assert [frame["name"] for frame in frames] == NAMES
    escaped = {"semi;colon": r"semi\x3bcolon", "new\nline": r"new\nline",
               "\033[31mred": r"\x1b[31mred", "": "(unnamed)"}
    assert set(folded("trace")) == {escaped.get(name, name) for name in NAMES}


def test_an_otf2_copy_has_the_same_report():
    tracer("convert", "--to", "otf2", "-o", "new/copy.otf2", record("everything"))
    assert read_trace("new/copy").calls == column("trace", "calls")
    assert report("new/copy") == report("trace")


@needs_libotf
def test_otfprofile_reads_the_calls_and_times_of_the_report():
    tracer("convert", "--to", "otf", "-o", "classic.otf", write_archive(WORKED_EXAMPLE))
    run(require("otfprofile"), "-i", "classic.otf", "--csv", "--notex")
    with open("result.csv", newline="") as table:
        rows = [row for row in csv.reader(table, delimiter=";") if row[:1] == ["FUNCTION"]][1:]
    assert {row[2]: int(row[3]) for row in rows} == column("exact", "calls")
    assert {row[2]: round(float(row[4]) * 1e9) for row in rows} == column("exact", "self_ns")


@pytest.mark.parametrize("form", TEXT_FORMATS)
def test_a_name_that_ends_in_gz_is_compressed(form):
    record("deep")
    tracer("convert", "--to", form, "-o", "out.gz", "trace")
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == convert(form, "trace")


@pytest.mark.parametrize("form", ["chrome", "speedscope"])
def test_an_empty_trace_is_still_json(form):
    assert json.loads(convert(form, record("empty")))


def test_a_stretch_of_time_stays_well_nested():
    tracer("convert", "--to", "otf2", "-o", "cut", "--from", "201ms", "--until", "0.55s",
           write_archive(WORKED_EXAMPLE))
    assert slices_in("cut") == [
        ("main", "main", 201, 550), ("main", "main/parse", 201, 300),
        ("main", "main/parse/token", 201, 203), ("main", "main/check", 400, 550),
        ("main", "main/check/solve", 500, 550), ("worker", "emit", 250, 450)]
    assert (report("cut")["duration_ns"], report("cut")["unclosed"]) == (349 * MS, 0)


def random_slices(chance, begin, end, depth=0):
    times = sorted(chance.randint(begin, end) for _ in range(2 * chance.randint(1, 4 - depth)))
    return [(f"level{depth}", start, stop, random_slices(chance, start, stop, depth + 1) if depth < 3 else [])
            for start, stop in zip(times[::2], times[1::2])]


@pytest.mark.parametrize("least", [1, 7, 60, 2000])
def test_min_duration_keeps_just_the_slices_that_last_so_long(least):
    chance = random.Random(least)
    anchor = write_archive({f"lane{n}": random_slices(chance, 0, 1000) for n in range(20)})
    tracer("convert", "--to", "otf2", "-o", "long", "--min-duration", f"{least}ms", anchor)
    expected = [each for each in slices_in(anchor) if each[3] - each[2] >= least]
    assert sorted(slices_in("long")) == sorted(expected)


def test_what_short_slices_counted_passes_to_the_slice_around_them():
    record("large")
    least = f"{column('trace', 'max_ns')['step'] + 1}ns"
    tracer("convert", "--to", "otf2", "-o", "long", "--min-duration", least, "trace")
    assert "step" not in column("long", "calls")
    assert column("long", "counters")["main"] == {"items": 1_200_000}
    kinds = collections.Counter(event["name"] for event in chrome_events("long", "Ci"))
    assert (kinds["level"], kinds["tenth"]) == (60_000, 0)
    assert kinds["items"] < 60_000


def test_slices_that_are_kept_keep_their_annotations():
    tracer("convert", "--to", "otf2", "-o", "long", "--min-duration", "4ms", record("everything"))
    assert len(chrome_events("long", "i")) == 3
    assert column("long", "counters")["parse"] == {"read": 3072}


def test_a_flight_recorder_is_copied_while_it_runs():
    command = [compile_c("showcase"), "live", "server", "keep=1M"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() == b"ready\n"
        tracer("convert", "--to", "otf2", "-o", "copy", "server")
    assert server.returncode == 0
    run(require("otf2-print"), "--silent", "-Werror", "copy.otf2")
    copy = report("copy")
    assert (copy["complete"], copy["by_name"]["serve"]["calls"]) == (False, 1)
    assert 10_000 < copy["by_name"]["request"]["calls"] < 1_000_000
    assert report("server")["complete"]


@pytest.mark.parametrize("form", ["otf2", pytest.param("otf", marks=needs_libotf), *TEXT_FORMATS])
def test_records_of_score_p_that_are_dropped_are_counted_aloud(form):
    anchor = shared_file("traces/scorep-ping-pong/traces.otf2")
    with otf2.reader.open(str(anchor)) as reader:
        modelled = (otf2.events.Enter, otf2.events.Leave, otf2.events.Metric,
                    otf2.events.MpiSend, otf2.events.MpiRecv)
        others = sum(not isinstance(event, modelled) for _, event in reader.events)
    said = tracer("convert", "--to", form, "-o", "out", anchor).stderr
    assert f"tracer does not model: {others}\n" in said


def test_the_trace_of_score_p_keeps_its_calls_and_times():
    anchor = shared_file("traces/scorep-ping-pong/traces.otf2")
    tracer("convert", "--to", "otf2", "-o", "copy", anchor)
    slices, self_ns = speedscope_figures(json.loads(convert("speedscope", anchor)))
    assert (slices["MPI_Send"], slices["MPI_Recv"]) == (16, 16)
    assert slices == read_trace("copy").calls == column(anchor, "calls")
    assert self_ns == column("copy", "self_ns") == column(anchor, "self_ns")
    assert sum(folded(anchor).values()) == sum(self_ns.values())
    assert len({event["pid"] for event in chrome_events(anchor, "B")}) == 2


@pytest.mark.parametrize("words, status, message", [
    ("-o out trace", 2, "--to is missing"),
    ("--to chrome trace", 2, "-o is missing"),
    ("--to svg -o out trace", 2, "speedscope"),
    ("--to otf2 -o out.gz trace", 2, "several files"),
    ("--to chrome -o out --min-duration soon trace", 2, "soon"),
    ("--to chrome -o out --until 0 trace", 2, "must be later"),
    ("--to chrome -o out --from 1h trace", 1, "past the end"),
    ("--to chrome -o trace.otf2 trace", 1, "give -o another name"),
    ("--to chrome -o trace.def trace", 1, "give -o another name"),
    ("--to otf2 -o ./trace --until 1ms trace", 1, "give -o another name"),
    ("--to folded -o /dev/full trace", 1, "No space left"),
])
def test_a_failure_names_its_cause_and_changes_nothing(words, status, message):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    record("everything")
    before = files()
    assert message in tracer("convert", *words.split(), status=status).stderr
    assert files() == before


@needs_libotf
def test_a_classic_trace_is_not_overwritten_with_text():
    tracer("convert", "--to", "otf", "-o", "classic", record("everything"))
    before = Path("classic.otf").read_bytes()
    tracer("convert", "--to", "chrome", "-o", "classic.otf", "trace", status=1)
    assert Path("classic.otf").read_bytes() == before


def test_an_archive_is_not_written_where_a_journal_would_hide_it():
    record("crash", "server", status=-signal.SIGKILL)
    said = tracer("convert", "--to", "otf2", "-o", "server", "server", status=1).stderr
    assert "would hide" in said and not Path("server.otf2").exists()


def test_an_output_that_cannot_be_finished_leaves_the_earlier_one():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    record("deep")
    Path("out.json").write_text("earlier")
    result = tracer("convert", "--to", "chrome", "-o", "out.json", "trace", status=1,
                    preexec_fn=limit_file_size)
    assert "out.json: File too large" in result.stderr
    assert [(path.name, path.read_text()) for path in Path().glob("out*")] == [("out.json", "earlier")]


@needs_libotf
def test_the_manual():
    write_archive({"main": [("main", 0, 3000, [])]}, "run")
    record("crash", "server", status=-signal.SIGKILL)
    for listing in listings("docs/convert.md", "sh"):
        run("sh", "-ec", listing)
    assert report("slow")["duration_ns"] == 500 * MS
    assert read_trace("incident").calls["step"] == 1000
