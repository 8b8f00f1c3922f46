"""Seeing a trace of a hundred million events: the viewer's page, and the exports."""

import subprocess
from pathlib import Path

from harness import MIB, figures_in, measure, program
from support import built_with, run
from support.showcase import node

EVENTS = 100_000_000


def large_trace(bench):
    run(program("pipeline"), bench.scaled(EVENTS), timeout=900)
    return Path("trace.otf2").resolve()


def bench_page(bench):
    """`tracer view` of a hundred million events, and its page in Chromium without a GPU."""
    trace, page = large_trace(bench), Path("trace.html").resolve()
    results = bench.race({"report": ["tracer", "report", trace],
                          "view": ["tracer", "view", "-o", page, trace]})
    report_ns, view_ns = results["report"]["wall_ns"], results["view"]["wall_ns"]
    bench.figure("`tracer report`", report_ns / 1e9, "s")
    bench.figure("`tracer view`, in the report's time", view_ns / report_ns, "x", at_most=2)
    bench.figure("its peak memory", results["view"]["peak_bytes"] / MIB, "MiB")
    bench.figure("the page", page.stat().st_size / MIB, "MiB", at_most=20)

    drawing = bench.race({"page": lambda: figures_in(node("timing.js", page).stdout)})["page"]
    bench.figure("first drawn after", drawing["first_ms"] / 1000, "s", at_most=2)
    bench.figure("a redraw, median of 50 zoom levels", drawing["median_ms"], "ms")
    bench.figure("a redraw, slowest of them", drawing["slowest_ms"], "ms", at_most=33)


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
