"""What generated and instrumented code pays."""

import math
import statistics

from bench_record import uftrace
from harness import measure, program
from support import built_with, report, unavailable

PAIRS = 10_000_000
TRACED = {"TRACER_BASE": "trace"}


def traced(executable, pairs):
    """A contestant that records under the default tracer, and then proves that nothing was lost."""
    def contestant():
        figures = measure(executable, pairs, env=TRACED)
        assert report("trace")["by_name"]["work"]["calls"] == pairs
        return figures
    return contestant


def bench_sites(bench):
    """A begin and an end of a site."""
    pairs, sites = bench.scaled(PAIRS), program("site_pairs")
    took = bench.race({"on": traced(sites, pairs), "off": [sites, pairs]})
    bench.figure("site pair", took.in_floors("on"), "F", at_most=1.2)
    bench.figure("site pair, with no tracer", took.in_floors("off"), "F", at_most=0.15)


def bench_idle_sites(bench):
    """A whole run of one site, beside the same with a million more that never run."""
    none, many = (program("site_pairs", "-fno-pie", "-no-pie", *flags)
                  for flags in ([], ["-DIDLE_SITES=1000000"]))
    took = bench.race({"none": traced(none, 1), "many": traced(many, 1)}, rounds=2 * bench.rounds)
    # Merely reading each site would take several nanoseconds, in page faults alone.
    bench.figure("CPU time for a site that never runs",
                 (took["many"]["cpu_ns"] - took["none"]["cpu_ns"]) / 1e6, "ns", at_most=1)


def bench_functions(bench):
    """A call of an empty function, under each kind of instrumentation."""
    if not built_with("functions"):
        unavailable("built without libtracer-functions")
    calls = bench.scaled(PAIRS)
    ours = program("peer_uftrace", packages=["tracer-functions"])
    took = bench.race({
        "libtracer-functions": traced(ours, calls),
        "libtracer-functions, with no tracer": [ours, calls],
        "libc's empty hooks": [program("peer_uftrace", "-finstrument-functions", packages=()), calls],
        "-pg, which counts calls but times none": [program("peer_uftrace", "-pg", packages=()), calls],
        "uftrace": uftrace(calls),
    })
    for name in list(took)[1:]:
        bench.figure(f"call: {name}", took.in_floors(name), "F",
                     at_most=1.5 if name == "libtracer-functions" else None)


def bench_compensate(bench):
    """A recursive Fibonacci: its time untraced, traced, and compensated."""
    n = 30 + round(math.log(bench.scale, (1 + math.sqrt(5)) / 2))
    totals = []

    def with_sites():
        figures = measure(program("fibonacci"), n, env=TRACED)
        totals.append([report("trace", *flags)["by_name"]["fibonacci"]["total_ns"]
                       for flags in ([], ["--compensate"])])
        return figures

    took = bench.race({"untraced": [program("fibonacci", "-DTRACER_DISABLE"), n],
                       "traced": with_sites})
    truth = took["untraced"]["run_ns"]
    # Both figures of a share come from one run, and taking away too much is an error too.
    shares = [1 - abs(net - truth) / (raw - truth) for raw, net in totals]
    raw, net = statistics.median_low(totals)
    for name, ns in {"untraced": truth, "traced": raw, "compensated": net}.items():
        bench.figure(f"the median run: {name}", ns / 1e6, "ms")
    bench.figure("error that --compensate removes, median of the runs",
                 100 * statistics.median(shares), "%", at_least=75)
