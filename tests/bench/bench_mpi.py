"""MPI: the cost of a call, and of joining and analysing a job's ranks."""

import json
from pathlib import Path

import pytest

from harness import MIB, PROGRAMS, measure, program
from support import require, run
from support.mpi import LOCAL_ONLY, compile_mpi, launcher


def bench_send(bench):
    """MPI_Send of one number, from a rank of Open MPI to itself."""
    sends = [compile_mpi("openmpi", PROGRAMS / "mpi_sends.c", "-O2", packages=()), bench.scaled(1_000_000)]
    mpirun = [*launcher("openmpi", 1), "--bind-to", "none"]
    commands = {"plain": [*mpirun, *sends],
                "libtracer-mpi": ["tracer", "run", "--mpi", "--", *mpirun, *sends],
                "EZTrace": [*mpirun, require("eztrace"), "-t", "openmpi", *sends]}
    took = bench.race({name: lambda command=command: measure(*command, env=LOCAL_ONLY)
                       for name, command in commands.items()})
    bench.figure("a plain send", took.in_floors("plain", "send_ns"), "F")
    for name, target in ("libtracer-mpi", 3), ("EZTrace", None):
        bench.figure(f"added by {name}", took.in_floors(name, "send_ns") - took.in_floors("plain", "send_ns"), "F",
                     at_most=target)


def simulate(ranks, steps):
    """The folder of the ranks' own traces. A step has ten events."""
    folder = Path(f"{ranks}x{steps}").resolve()
    for rank in range(ranks):
        run(program("mpi_rank"), rank, ranks, steps,
            env={"TRACER_BASE": folder / str(rank), "TRACER_OPTIONS": "clock=monotonic"})
    return folder


def analysis(folder, ranks, steps):
    """A contestant that joins and reports, and proves the answer right."""
    def contestant():
        joined = measure("tracer", "merge", "-o", "job", folder)
        with open("report.json", "w") as out:
            reported = measure("tracer", "report", "--format", "json", "job", stdout=out)
        result = json.loads(Path("report.json").read_text())
        assert [(row["messages"], row["unmatched"]) for row in result["channels"]] == [(ranks * steps, 0)]
        assert result["delays"][0] == {"process": "MPI Rank 1", "phase": "compute",
                                       "wait_ns": pytest.approx(100_000 * (ranks - 1) * steps, rel=0.02)}
        return {"join_ns": joined["wall_ns"], "report_ns": reported["wall_ns"],
                "peak_bytes": max(joined["peak_bytes"], reported["peak_bytes"])}
    return contestant


def bench_job(bench):
    """A simulated job of 1,024 ranks and twenty million events, beside smaller ones."""
    ranks, steps = max(16, bench.scaled(1024)), max(8, bench.scaled(2000))
    sizes = {"whole": (ranks, steps), "short": (ranks, steps // 4), "narrow": (ranks // 4, steps)}
    took = bench.race({name: analysis(simulate(*size), *size) for name, size in sizes.items()},
                      rounds=min(bench.rounds, 3))
    bench.figure("joining, for each rank", took["whole"]["join_ns"] / ranks / 1e6, "ms")
    bench.figure("joining 4 times the events", took.ratio("whole", "short", "join_ns"), "x", at_most=1.25)
    bench.figure("joining 4 times the ranks (linear is 4)", took.ratio("whole", "narrow", "join_ns"), "x", at_most=5)
    bench.figure("report, for each event", took.in_floors("whole", "report_ns") / (10 * ranks * steps), "F")
    bench.figure("report of 4 times the events (linear is 4)", took.ratio("whole", "short", "report_ns"), "x", at_most=5)
    bench.figure("peak memory", took["whole"]["peak_bytes"] / MIB, "MiB", at_most=256)
