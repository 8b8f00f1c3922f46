"""Seeing large traces: the viewer's page, and the exports."""

import subprocess
from pathlib import Path

from harness import MIB, figures_in, measure, program
from support import built_with, run
from support.showcase import node

EVENTS = 100_000_000
EVENTS_OF_FIVE_MILLION_SLICES = 10_200_000  # the rest are of a counter and a gauge


def large_trace(bench, events=EVENTS):
    run(program("pipeline"), bench.scaled(events), timeout=900)
    return Path("trace.otf2").resolve()


def judge_page(bench, trace, output, page):
    results = bench.race({"report": ["tracer", "report", trace], "view": ["tracer", "view", "-o", output, trace]})
    bench.figure("`tracer report`", results["report"]["wall_ns"] / 1e9, "s")
    bench.figure("`tracer view`, in the report's time", results.ratio("view", "report", "wall_ns"), "x", at_most=3)
    bench.figure("its peak memory", results["view"]["peak_bytes"] / MIB, "MiB", at_most=128)

    drawing = bench.race({"page": lambda: figures_in(node("timing.js", page).stdout)})["page"]
    bench.figure("first drawn after", drawing["first_ms"] / 1000, "s", at_most=2)
    bench.figure("a redraw, median of 50 zoom levels", drawing["median_ms"], "ms")
    bench.figure("a redraw, slowest of them", drawing["slowest_ms"], "ms", at_most=33)
    bench.figure("a stretch's figures, slowest of three", drawing["stretch_ms"] / 1000, "s", at_most=1)
    bench.figure("the browser's memory", drawing["browser_bytes"] / MIB, "MiB", at_most=1024)


def bench_page(bench):
    """One file of five million slices, in Chromium without a GPU."""
    page = Path("trace.html").resolve()
    judge_page(bench, large_trace(bench, EVENTS_OF_FIVE_MILLION_SLICES), page, page)
    bench.figure("the file", page.stat().st_size / MIB, "MiB", at_most=30)


def bench_folder(bench):
    """A folder of a hundred million events, in the same."""
    folder = Path("page").resolve()
    judge_page(bench, large_trace(bench), f"{folder}/", folder / "index.html")
    bench.figure("the folder", sum(path.stat().st_size for path in folder.rglob("*")) / MIB, "MiB")


def bench_convert(bench):
    """`tracer convert` of a hundred million events."""
    trace = large_trace(bench)
    outputs = {form: ["--to", form, "-o", "-"] for form in ["chrome", "speedscope", "folded"]}
    outputs["otf2"] = ["--to", "otf2", "-o", "copy"]
    outputs["otf2 with --min-duration 1ms"] = [*outputs["otf2"], "--min-duration", "1ms"]
    if built_with("libotf"):
        outputs["otf"] = ["--to", "otf", "-o", "classic"]
    for name, words in outputs.items():
        figures = measure("tracer", "convert", *words, trace, stdout=subprocess.DEVNULL)
        bench.figure(f"to {name}: an event", figures["wall_ns"] / bench.scaled(EVENTS), "ns")
        bench.figure(f"to {name}: peak memory", figures["peak_bytes"] / MIB, "MiB", at_most=64)
