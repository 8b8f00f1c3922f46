"""Sampling with perf events, beside `perf record --call-graph dwarf` at the same rate."""

import os
import random
import statistics
import subprocess
from pathlib import Path

from harness import MIB, empty_folder, figures_in, measure, program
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


def slowdown_figures(bench, took):
    def slowdown(name):
        return 100 * (took[name]["target_ns"] / took["alone"]["target_ns"] - 1)
    bench.figure("slowdown under perf", slowdown("perf"), "%")
    bench.figure("slowdown under tracer", slowdown("tracer"), "%", at_most=5)
    if "ptrace" in took:
        bench.figure("slowdown under tracer --ptrace", slowdown("ptrace"), "%")


def cpu_times_side_by_side(target):
    """The CPU time of a target alone, under perf and under tracer, all run at once.

    From one run to the next, the machine's speed changes by more than the samplers differ. So the
    copies take turns on one processor, a few milliseconds each, and the samplers get the others.
    A kernel that keeps interrupts out of CPU time (CONFIG_IRQ_TIME_ACCOUNTING) hides their cost.
    """
    *others, shared = sorted(os.sched_getaffinity(0))
    command = ["taskset", "-c", shared, program("on_cue", packages=()), *target]
    commands = {
        "alone": command,
        "perf": perf_record(*command),
        "perf, copying 64 KiB": perf_record(*command, call_graph="dwarf,65528", file="deep.data"),
        "tracer": tracer_record(*command),
    }
    running = {}
    for name in random.sample(list(commands), len(commands)):
        running[name] = subprocess.Popen(
            map(str, commands[name]), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            stderr=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, others or [shared]))
        running[name].stdout.readline()
    for process in running.values():
        process.stdin.close()
    times = {}
    for name, process in running.items():
        with process:
            times[name] = figures_in(process.stdout.read())["cpu_ns"]
    return times


def compare_with_perf(bench, make_target):
    rounds = []
    for _ in range(bench.rounds):
        with empty_folder():
            rounds.append(cpu_times_side_by_side(make_target()))

    def percentages(name, beyond):
        return [100 * (times[name] - times[beyond]) / times["alone"] for times in rounds]

    for name in ("perf", "perf, copying 64 KiB", "tracer"):
        bench.figure(f"side by side: CPU time added by {name}",
                     statistics.mean(percentages(name, "alone")), "%",
                     at_most=5 if name == "tracer" else None)
    excess = percentages("tracer", "perf")
    bench.figure("side by side: tracer's, less perf's", statistics.mean(excess), "%", at_most=0)
    if len(excess) > 1:
        bench.figure("the standard error of that", statistics.stdev(excess) / len(excess)**0.5, "%")


def bench_steady(bench):
    """What sampling costs a steady C loop."""
    command = [program("steady", packages=()), bench.scaled(50)]
    slowdown_figures(bench, bench.race({
        "alone": command,
        "perf": perf_record(*command),
        "tracer": tracer_record(*command),
        "ptrace": tracer_record(*command, backend="ptrace"),
    }, min(bench.rounds, 3)))
    compare_with_perf(bench, lambda: command)


def bench_compiler(bench):
    """Sampling ocamlopt.opt on a large file, from the start to a printed report."""
    def compiler():
        return write_large_ocaml_file(bench.scaled(600))

    def profiler(record, report, files):
        def contestant():
            figures = measure(*record(*TIMED, *compiler()))
            reporting = measure(*report, stdout=subprocess.DEVNULL)
            return figures | {"report_ns": figures["wall_ns"] + reporting["wall_ns"],
                              "file_bytes": bytes_in(files)}
        return contestant

    took = bench.race({
        "alone": lambda: measure(*TIMED, *compiler()),
        "perf": profiler(perf_record, [require("perf"), "report", "--stdio"], "perf.data"),
        "tracer": profiler(tracer_record, ["tracer", "report", "trace"], "trace*"),
    }, min(bench.rounds, 3))
    slowdown_figures(bench, took)
    compare_with_perf(bench, compiler)
    for name in ("perf", "tracer"):
        bench.figure(f"{name}: time to a printed report", took[name]["report_ns"] / 1e9, "s")
        bench.figure(f"{name}: files", took[name]["file_bytes"] / MIB, "MiB")
    bench.figure("time to a report, to perf's",
                 took["tracer"]["report_ns"] / took["perf"]["report_ns"], "x", at_most=0.5)
    bench.figure("size of the files, to perf's",
                 took["tracer"]["file_bytes"] / took["perf"]["file_bytes"], "x", at_most=0.1)
