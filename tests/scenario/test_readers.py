"""Our files, by the rules of those who read them."""

import contextlib
import json
import re
import subprocess
from pathlib import Path

import otf2
import pytest
from otf2.enums import MetricMode

from support import built_with, read_trace, report, require, run, tracer, unavailable, wait_until
from support.script import script, script_command

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
classic = pytest.mark.skipif(not built_with("libotf"), reason="built without libotf")


def preloading(function):
    """The environment in which that C function takes the place of a library's."""
    Path("preloaded.c").write_text(f"int usleep(), pause(), renameat2();\n{function}\n")
    run(require("gcc"), "-std=gnu11", "-shared", "-fPIC", "-o", "preloaded.so", "preloaded.c")
    return {"LD_PRELOAD": Path("preloaded.so").absolute(), "ASAN_OPTIONS": "verify_asan_link_order=0"}


# ---- OTF2 and classic OTF ----

def test_every_process_has_a_location():
    for name, words in ("a", ""), ("b", "A( )A"), ("c", ""):
        script(words, f"parts/{name}")
    tracer("merge", "-o", "out", "parts")
    definitions = read_trace("out").definitions
    assert len({location.group for location in definitions.locations}) == len(definitions.location_groups) == 3
    assert (report("out")["processes"], len(report("out")["threads"])) == (3, 1)


def test_only_a_counter_that_never_falls_is_accumulated():
    script("A( +rises=5 +falls=5 +rises=1 +falls=-2 )A")
    modes = {member.name: member.metric_mode for member in read_trace("out").definitions.metric_members}
    assert modes == {"rises": MetricMode.ACCUMULATED_START, "falls": MetricMode.ABSOLUTE_NEXT}
    assert report("out")["by_name"]["A"]["counters"] == {"rises": 6, "falls": 3}


@classic
def test_so_it_is_in_classic_otf():
    script("A( +rises=5 +falls=5 +falls=-2 )A", options="output=otf")
    listing = run(require("otfprint"), "out.otf").stdout
    kinds = dict(re.findall(r'DefCounter:.*name "(\w+)", properties (\w+)', listing))
    assert kinds == {"rises": "ACC", "falls": "ABS"}


@classic
def test_classic_streams_that_end_together_do_not_spoil_each_other():
    script(" ".join(f"track=t{n} repeat=50000 {{ A( )A }}" for n in range(4)))
    slow = preloading("int renameat(int a, char *from, int b, char *to) "
                      "{ usleep(100000); return renameat2(a, from, b, to, 0); }")
    tracer("convert", "--to", "otf", "-o", "classic", "out", env=slow)
    assert run(require("otfprint"), "classic.otf").stdout.count("Enter:") == 200_000


def test_without_metrics_an_archive_has_nothing_that_pipit_fails_on():
    script("A( +n=1 +n=2 =level=3 gc:minor( )gc:minor @key=text )A")
    tracer("convert", "--to", "otf2", "--no-metrics", "-o", "plain/", "out")
    trace = read_trace("plain/traces")
    assert not trace.definitions.metric_members and trace.calls == {"A": 1, "minor": 1}
    kinds = {type(event) for events in trace.events.values() for event in events}
    assert kinds == {otf2.events.Enter, otf2.events.Leave, otf2.events.ParameterString}


def test_markers_and_thumbnails_go_with_their_archive():
    script("repeat=100 { A( sleep=1 )A }")
    run(require("otf2-marker"), "--add-def", "group", "category", "LOW", "out.otf2")
    run(require("otf2-snapshots"), "-n", "3", "out.otf2")
    assert Path("out.marker").exists() and Path("out.0.thumb").exists()
    Path("out.1.thumb").write_text("not a thumbnail")
    script("B( )B")
    assert sorted(path.name for path in Path().iterdir()) == ["out", "out.1.thumb", "out.def", "out.otf2"]


# ---- flamegraph.pl and Perfetto ----

def test_flamegraph_draws_each_phase_that_ends_in_a_number():
    if not FLAMEGRAPH.exists():
        unavailable("flamegraph.pl is not installed (Debian: libdevel-nytprof-perl)")
    script([word for name in ("pass 1", "pass 2", "step 2.5") for word in (f"{name}(", "sleep=5", f"){name}")])
    tracer("convert", "--to", "folded", "-o", "folded", "out")
    frames = re.findall(r"<title>(.*?) \(", run("perl", FLAMEGRAPH, "folded").stdout)
    assert sorted(frames) == ["all", "pass␣1", "pass␣2", "step␣2.5"]


def test_slices_past_perfettos_depth_cannot_end_the_outer_ones():
    script("repeat=600 { A( } repeat=600 { )A }")
    said = tracer("convert", "--to", "chrome", "-o", "out.json", "out").stderr
    assert "more than 512 deep" in said and said.endswith(": 88\n")
    begins, slices = [], []
    for event in json.loads(Path("out.json").read_text())["traceEvents"]:
        if event["ph"] == "B":
            begins.append(event["ts"])
            assert len(begins) <= 512
        elif event["ph"] in "EX":
            slices.append(event["ts"] - begins.pop() if event["ph"] == "E" else event["dur"])
    assert [round(1000 * length) for length in slices] == [each.duration for each in read_trace("out").slices[::-1]]


# ---- Prometheus and Nagios ----

def counters(text):
    return {series: float(value) for series, value in re.findall(r"^(\w+_total\{.*\}) (\S+)$", text, re.MULTILINE)}


@pytest.mark.parametrize("options", ["", "keep=1M", "output=profile", "metrics=m.prom"])
@pytest.mark.parametrize("ending", ["", "signal=9"])
def test_no_counter_ever_falls(options, ending):
    if not built_with("jansson") and options:
        pytest.skip("built without Jansson")
    words = ("once( )once hangs( repeat=250 { outer( repeat=4 { inner( gc:minor( sleep=1 )gc:minor )inner "
             f"repeat=500 {{ inner( )inner }} }} +n=1 )outer sleep=1 }} )hangs {ending}")
    scrape = Path("m.prom").read_text if "metrics" in options else lambda: tracer("stats", "out").stdout
    with subprocess.Popen(script_command(words, options=options)) as program:
        wait_until(lambda: tracer("stats", "out", status=None).returncode == 0 and
                   ("metrics" not in options or Path("m.prom").exists()))
        seen = []
        while program.poll() is None:
            seen.append(counters(scrape()))
    seen.append(counters(scrape()))
    if ending and "metrics" not in options:
        tracer("recover", "out")
        seen.append(counters(scrape()))
    assert len(seen) > 5 and any("inner" in series for series in seen[-1])
    for before, after in zip(seen, seen[1:]):
        assert {series: (value, after.get(series)) for series, value in before.items()
                if after.get(series, -1) < value} == {}


def test_a_counter_that_the_program_lowers_is_a_gauge_to_monitors():
    script("+queued=5 +queued=-2 +served=2")
    text = tracer("stats", "out").stdout
    run(require("promtool"), "check", "metrics", input=text)
    assert re.findall(r'^(tracer_amount\w*)\{.*counter="(\w+)".* (\d+)$', text, re.MULTILINE) == [
        ("tracer_amount_total", "served", "2"), ("tracer_amount", "queued", "3")]
    assert "'counter/queued'=3 'counter/served'=2c" in tracer("stats", "-w", "5", "out", status=2).stdout


@contextlib.contextmanager
def program_without_pauses():
    with subprocess.Popen(script_command("A( )A wait"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        yield


def perl_plugin(code, *arguments):
    """Monitoring::Plugin is the reference for the guidelines."""
    if run(require("perl"), "-MMonitoring::Plugin", "-e1", status=None).returncode != 0:
        unavailable("Monitoring::Plugin is not installed (Debian: libmonitoring-plugin-perl)")
    return run("perl", "-MMonitoring::Plugin::Range", "-MMonitoring::Plugin::Performance", "-e", code, "--",
               *arguments).stdout


@pytest.mark.parametrize("limit", ["5", "0:5", "~:5", "1:", "1:5", "@0:5", "@1:5", "@~:0", "0.00001", "-1:0"])
def test_a_nagios_range_means_what_the_guidelines_say(limit):
    alerts = perl_plugin("print Monitoring::Plugin::Range->parse_range_string($ARGV[0])->check_range(0)", limit)
    with program_without_pauses():
        line = tracer("stats", "-t", "30", "-w", limit, "out", status=int(alerts)).stdout
        tracer("stats", "--critical", limit, "out", status=2 * int(alerts))
    assert f"gc_overhead=0.00%;{limit.removeprefix('0:')};;0;100" in line
    assert perl_plugin("print((Monitoring::Plugin::Performance->parse_perfstring($ARGV[0]))[0]->label)",
                       line.split("| ")[1]) == "gc_overhead"


def test_a_check_that_takes_too_long_is_unknown():
    script("A( )A")
    slow = preloading("void *OTF2_Reader_Open(void) { for (;;) pause(); }")
    assert tracer("stats", "-t", "1", "out", env=slow, status=3).stdout.startswith("TRACER UNKNOWN - timed out")
