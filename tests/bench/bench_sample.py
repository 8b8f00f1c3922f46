"""Sampling with perf events, beside `perf record --call-graph dwarf` at the same rate."""

import subprocess
from pathlib import Path

from harness import MIB, measure, program
from support import require
from support.sampling import flags_for, perf_record, write_large_ocaml_file

# Prints how long the command itself took, without the start and end of whatever samples it.
TIMED = ["bash", "-c", 'start=${EPOCHREALTIME/[.,]}; "$@" && '
         'echo target_ns $(( (${EPOCHREALTIME/[.,]} - start) * 1000 ))', "bash"]


def tracer_record(*command, backend="perf"):
    return ["tracer", "run", "-o", "trace", "--sample", *flags_for(backend), "--", *command]


def bytes_in(pattern):
    files = (file for path in Path().glob(pattern) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file())


def slowdown_figures(bench, best):
    def slowdown(name):
        return 100 * (best[name]["target_ns"] / best["alone"]["target_ns"] - 1)
    bench.figure("slowdown under perf", slowdown("perf"), "%")
    bench.figure("slowdown under tracer", slowdown("tracer"), "%", at_most=5)
    bench.figure("the target's time under tracer, to that under perf",
                 best["tracer"]["target_ns"] / best["perf"]["target_ns"], "x", at_most=1)
    if "ptrace" in best:
        bench.figure("slowdown under tracer --ptrace", slowdown("ptrace"), "%")


def bench_steady(bench):
    """What sampling costs a steady C loop."""
    command = [program("steady", packages=()), bench.scaled(50)]
    slowdown_figures(bench, bench.race({
        "alone": command,
        "perf": perf_record(*command),
        "tracer": tracer_record(*command),
        "ptrace": tracer_record(*command, backend="ptrace"),
    }))


def bench_compiler(bench):
    """Sampling ocamlopt.opt on a large file, from the start to a printed report."""
    def compiler():
        return TIMED + write_large_ocaml_file(bench.scaled(600))

    def profiler(record, report, files):
        def contestant():
            figures = measure(*record(*compiler()))
            reporting = measure(*report, stdout=subprocess.DEVNULL)
            return figures | {"report_ns": figures["wall_ns"] + reporting["wall_ns"],
                              "file_bytes": bytes_in(files)}
        return contestant

    best = bench.race({
        "alone": lambda: measure(*compiler()),
        "perf": profiler(perf_record, [require("perf"), "report", "--stdio"], "perf.data"),
        "tracer": profiler(tracer_record, ["tracer", "report", "trace"], "trace*"),
    })
    slowdown_figures(bench, best)
    for name in ("perf", "tracer"):
        bench.figure(f"{name}: time to a printed report", best[name]["report_ns"] / 1e9, "s")
        bench.figure(f"{name}: files", best[name]["file_bytes"] / MIB, "MiB")
    bench.figure("time to a report, to perf's",
                 best["tracer"]["report_ns"] / best["perf"]["report_ns"], "x", at_most=0.5)
    bench.figure("size of the files, to perf's",
                 best["tracer"]["file_bytes"] / best["perf"]["file_bytes"], "x", at_most=0.1)
