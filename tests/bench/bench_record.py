"""Recording from C, through the shared library, beside the other ways to get such a trace."""

import os
import time

from harness import MIB, PROGRAMS, measure, program
from support import report, require, run, unavailable

PAIRS = 10_000_000
JOURNAL_BYTES_A_PAIR = 16


def recording(pairs, options="", threads=1):
    """A contestant that records, and then proves that nothing was lost."""
    def contestant():
        figures = measure(program("pairs"), pairs, options, threads)
        result = report("trace")
        calls = result["by_name"].get("work", {"calls": 0})["calls"]
        assert calls == (0 if options == "paused" else pairs * threads)
        assert result["lost_events"] == 0
        return figures
    return contestant


def uftrace(pairs):
    def contestant():
        figures = measure(require("uftrace"), "record", "--no-libcall", "--no-event",
                          program("peer_uftrace", "-pg", packages=()), pairs)
        recorded = sum(entry.stat().st_size for entry in os.scandir("uftrace.data")
                       if entry.name.endswith(".dat"))
        assert recorded >= 2 * 16 * pairs, "uftrace lost events, which are of 16 bytes"
        return figures
    return contestant


def peers(pairs):
    require("lttng-sessiond")
    if run("unshare", "--map-root-user", "--mount", "true", status=None).returncode != 0:
        unavailable("LTTng is run in namespaces of its own, which this system refuses")
    otf2 = program("peer_otf2", packages=["otf2"])
    otf_flags = run(require("otfconfig"), "--includes", "--libs").stdout.replace("-I", "-isystem")
    return {
        "libotf2 in line, hand-tuned": [otf2, pairs, "tuned"],
        "libotf2 in line, as its manual shows": [otf2, pairs, "manual"],
        "libotf in line": [program("peer_otf", *otf_flags.split(), packages=()), pairs],
        "uftrace": uftrace(pairs),
        "LTTng-UST": ["sh", PROGRAMS / "peer_lttng.sh",
                      program("peer_lttng", packages=["lttng-ust"]), pairs],
    }


def bench_pair(bench):
    """A begin and an end, ten million times, with none lost."""
    pairs = bench.scaled(PAIRS)
    others = peers(pairs)
    took = bench.race({"libtracer": recording(pairs)} | others)

    ours = took.in_floors("libtracer")
    bench.figure("pair: libtracer", ours, "F")
    for name in others:
        bench.figure(f"pair: {name}", took.in_floors(name), "F")
    bench.figure("pair: libtracer over the fastest peer",
                 ours / min(map(took.in_floors, others)), "x", at_most=1)

    bench.figure("whole job, open to finished trace: libtracer",
                 took.in_floors("libtracer", "job_ns"), "F")
    in_line = [name for name in others if "job_ns" in took[name]]
    for name in in_line:
        bench.figure(f"whole job: {name}", took.in_floors(name, "job_ns"), "F")
    bench.figure("whole job: libtracer over hand-tuned libotf2",
                 took.ratio("libtracer", "libotf2 in line, hand-tuned", "job_ns"), "x", at_most=1.25)

    bench.figure("peak memory: libtracer", took["libtracer"]["peak_bytes"] / MIB, "MiB", at_most=32)
    for name in in_line:
        bench.figure(f"peak memory: {name}", took[name]["peak_bytes"] / MIB, "MiB")


def bench_steadiness(bench):
    """The same pair, in enough rounds to have a 90th percentile."""
    took = bench.race({"libtracer": [program("pairs"), bench.scaled(PAIRS), ""]},
                      rounds=6 * bench.rounds)
    bench.figure("pair: median", took.in_floors("libtracer"), "F", at_most=1.08)
    bench.figure("pair: 90th percentile", took.p90_in_floors("libtracer"), "F", at_most=1.2)


def bench_options(bench):
    """The same pair, under other options."""
    pairs = bench.scaled(PAIRS)
    targets = {"paused": 0.25, "output=profile": 1.2, "clock=monotonic": None}
    took = bench.race({options: recording(pairs, options) for options in targets})
    for options, target in targets.items():
        bench.figure(f"pair: {options}", took.in_floors(options), "F", at_most=target)


def bench_memory(bench):
    """A hundred million pairs."""
    figures = recording(bench.scaled(10 * PAIRS))()
    bench.figure("peak memory", figures["peak_bytes"] / MIB, "MiB", at_most=32)


def bench_start(bench):
    """Open, one pair, close."""
    took = bench.race({"libtracer": recording(1)}, rounds=2 * bench.rounds)
    bench.figure("open, one pair, close", took["libtracer"]["job_ns"] / 1e6, "ms", at_most=5)


def bench_threads(bench):
    """Two threads at once, beside a plain write of as many bytes as they record."""
    pairs = bench.scaled(PAIRS)

    def plain_write():
        block, size = os.urandom(256 * 1024), 2 * pairs * JOURNAL_BYTES_A_PAIR
        start = time.perf_counter_ns()
        with open("plain", "wb", buffering=0) as file:
            for _ in range(0, size, len(block)):
                file.write(block)
        return {"pair_ns": (time.perf_counter_ns() - start) / pairs}

    took = bench.race({"one": [program("pairs"), pairs, ""], "two": recording(pairs, threads=2),
                       "disk": plain_write})
    bench.figure("pair, on each of two threads", took.in_floors("two"), "F", at_most=1.7)
    bench.figure("a plain write of both threads' bytes", took.in_floors("disk"), "F")
    bench.figure("a thread's CPU time, with a second thread over without",
                 took.ratio("two", "one", "pair_cpu_ns"), "x")


def bench_tail(bench):
    """Each pair timed alone. The bare clock shows what the machine itself adds."""
    pairs = bench.scaled(PAIRS)
    took = bench.race({"libtracer": [program("tail"), pairs, "tracer"],
                       "the bare clock": [program("tail"), pairs, "floor"]})
    for name in ("libtracer", "the bare clock"):
        bench.figure(f"median: {name}", took[name]["median_ns"], "ns")
        bench.figure(f"p99.99: {name}", took[name]["p9999_ns"], "ns")
        bench.figure(f"worst of all rounds: {name}", took[name]["worst_ns"] / 1e3, "us")


def bench_report(bench):
    """`tracer report` of ten million pairs, beside a bare read with libotf2."""
    pairs = bench.scaled(PAIRS)
    recording(pairs)()
    anchor = os.path.abspath("trace.otf2")
    took = bench.race({"report": ["tracer", "report", anchor],
                       "read": [program("read_otf2", packages=["otf2"]), anchor]})
    assert took["read"]["events"] >= 2 * pairs
    bench.figure("report over a bare read", took["report"]["wall_ns"] / took["read"]["wall_ns"],
                 "x", at_most=1.5)
    bench.figure("peak memory of report", took["report"]["peak_bytes"] / MIB, "MiB", at_most=32)
