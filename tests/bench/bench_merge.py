"""Merging the traces of many processes."""

import resource
import shutil
from pathlib import Path

from harness import MIB, measure
from support import compile_c, report, run


def make_parts(folder, traces, events):
    """Copies of one trace, with so many events in all. They are hard links, to spare the disk."""
    Path(folder).mkdir()
    steps = events // traces // 2
    run(compile_c(Path(__file__).parent / "programs/merge_part.c", "-O2"), f"{folder}/0/", steps)
    for number in range(1, traces):
        shutil.copytree(f"{folder}/0", f"{folder}/{number}", copy_function=lambda old, new: Path(
            new).hardlink_to(old))
    return Path(folder).resolve(), steps * traces


def merger(folder):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    return lambda: measure("tracer", "merge", "-o", "all", folder, preexec_fn=limit_descriptors)


def bench_merge(bench):
    """A thousand traces of a hundred million events in all, under ulimit -n 256."""
    traces, events = max(4, bench.scaled(1000)), bench.scaled(100_000_000)
    whole, _ = make_parts("whole", traces, events)
    quarter, calls = make_parts("quarter", traces // 4, events // 4)
    short, _ = make_parts("short", traces, 2 * traces)
    few_short, _ = make_parts("few-short", traces // 4, 2 * traces // 4)

    merger(quarter)()
    assert report("all")["by_name"]["step"]["calls"] == calls

    took = bench.race({folder.name: merger(folder) for folder in (whole, quarter, short, few_short)},
                      rounds=min(bench.rounds, 2))

    def growth(large, small):
        return took[large]["wall_ns"] / took[small]["wall_ns"]

    bench.figure("time for each event", took["whole"]["wall_ns"] / events / took.floor_ns, "F")
    bench.figure("time for each trace of one pair", took["short"]["wall_ns"] / traces / 1e6, "ms")
    bench.figure("peak memory", took["whole"]["peak_bytes"] / MIB, "MiB", at_most=64)
    bench.figure("time of 4 times the traces and events (linear is 4)", growth("whole", "quarter"),
                 "x", at_most=5)
    bench.figure("time of 4 times the traces, of one pair each", growth("short", "few-short"), "x",
                 at_most=5)
