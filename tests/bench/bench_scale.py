"""Many threads, many lanes and many events: what must not grow with them."""

import os

from harness import MIB, measure, program
from support import report, run

KIB = 1024


def crowd(threads, pairs, work=0):
    """A contestant that records on that many threads, and then proves that nothing was lost."""
    def contestant():
        figures = measure(program("crowd"), threads, pairs, work)
        assert report("trace")["by_name"]["work"]["calls"] == figures["pairs"]
        return figures
    return contestant


def bench_server(bench):
    """A million items of a thousand turns each, on 512 threads."""
    job = 512, bench.scaled(1_000_000), 1000
    took = bench.race({"traced": crowd(*job), "untraced": [program("crowd"), *job, 0]})
    bench.figure("CPU time over an untraced run's",
                 took.ratio("traced", "untraced", "pair_cpu_ns"), "x", at_most=1.3)
    bench.figure("the same, with the close", took.ratio("traced", "untraced", "job_cpu_ns"), "x")


def bench_threads(bench):
    """Four million empty pairs, shared among ever more threads."""
    pairs, counts = bench.scaled(4_000_000), (16, 256, 1024)
    took = bench.race({count: crowd(count, pairs) for count in (1, *counts)})
    for count in counts:
        bench.figure(f"{count:,} threads: CPU time over one thread's",
                     took.ratio(count, 1, "pair_cpu_ns"), "x", at_most=2)
        bench.figure(f"{count:,} threads: the same, with the close",
                     took.ratio(count, 1, "job_cpu_ns"), "x")
        bench.figure(f"{count:,} threads: peak memory", took[count]["peak_bytes"] / MIB, "MiB",
                     at_most=32 + count * 64 * KIB / MIB)


def bench_serial(bench):
    """Work that only one thread at a time can do, while four record at full speed."""
    took = bench.race({"locks": [program("locks", "-ldl"), 4, bench.scaled(40_000_000)]})
    bench.figure("under shared locks, for each pair", took.in_floors("locks"), "F", at_most=0.05)


def bench_tracers(bench):
    """One thread uses several tracers in turn."""
    pairs = bench.scaled(4_000_000)
    took = bench.race({count: [program("crowd"), 1, pairs, 0, count] for count in (4, 5, 16)})
    for count in (5, 16):
        bench.figure(f"a pair with {count} tracers, over one with 4",
                     took.ratio(count, 4, "pair_cpu_ns"), "x", at_most=2)


def bench_lanes(bench):
    """A thousand lanes of ten pairs each."""
    took = bench.race({"libtracer": crowd(1000, 10_000)})
    bench.figure("the close, for each lane", took["libtracer"]["lane_close_ns"] / 1e6, "ms")


def bench_cores(bench):
    """`tracer report` of four equal lanes, on one core and on two."""
    run(program("crowd"), 4, bench.scaled(20_000_000), 0)
    cores = sorted(os.sched_getaffinity(0))
    command = ["tracer", "report", os.path.abspath("trace")]
    took = bench.race({count: ["taskset", "-c", ",".join(map(str, cores[:count])), *command]
                       for count in (1, 2)})
    bench.figure("one core's time over two cores'", took.ratio(1, 2, "wall_ns"), "x", at_least=1.7)


def bench_cut(bench):
    """`tracer report` of a hundredth of a hundred million events, from their middle."""
    run(program("pairs"), bench.scaled(50_000_000), "")
    hundredth = report("trace")["duration_ns"] // 100
    command = ["tracer", "report", os.path.abspath("trace")]
    stretch = [f"--from={50 * hundredth}ns", f"--until={51 * hundredth}ns"]
    took = bench.race({"whole": command, "cut": command + stretch})
    bench.figure("its time over that of the whole", took.ratio("cut", "whole", "wall_ns"), "x",
                 at_most=0.05)
