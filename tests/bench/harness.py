"""Measuring: contestants take turns in one run, and each is judged by its median round.

Absolute times move by a factor of two from run to run, so speeds are given in F, the floor: two
bare reads of the cycle counter, which races beside everyone else.
"""

import contextlib
import math
import os
import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from support import compile_c, run

PROGRAMS = Path(__file__).resolve().parent / "programs"
MIB = 1 << 20


def program(name, *flags, packages=("tracer",)):
    """The executable of programs/NAME.c, or of a path."""
    source = name if Path(name).suffix else PROGRAMS / f"{name}.c"
    return compile_c(source, "-O2", f"-I{PROGRAMS}", *flags, packages=packages)


def figures_in(text):
    """The lines "NAME NUMBER" of a program's output, as a dictionary."""
    lines = re.findall(r"^(\w+) (-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)$", text, re.MULTILINE)
    return {name: float(number) for name, number in lines}


def measure(*command, **options):
    """Runs a command. Returns the figures that it printed, with wall_ns and peak_bytes."""
    # A child of ours would count Python's memory in its peak. A child of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter_ns()
        result = run("time", "-f", "%M", "-o", usage.name, *command, timeout=900, **options)
        wall_ns = time.perf_counter_ns() - start
        peak_bytes = int(usage.read().split()[-1]) * 1024
    return {"wall_ns": wall_ns, "peak_bytes": peak_bytes} | figures_in(result.stdout or "")


@contextlib.contextmanager
def empty_folder():
    """Works in a new folder, which then goes, so that no one pays for another's files."""
    before, folder = os.getcwd(), tempfile.mkdtemp(prefix="tracer-bench-")
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)
        shutil.rmtree(folder, ignore_errors=True)


class Results(dict):
    """Each contestant's figures, by its name: the median of each over the rounds, but the greatest
    of peak_* and worst_*."""

    def __init__(self, rounds):
        """`rounds` has a list of figures for each contestant."""
        super().__init__()
        self.rounds = rounds
        for contestant, (first, *_) in rounds.items():
            self[contestant] = {
                name: (max if name.startswith(("peak_", "worst_")) else statistics.median)(
                    self.series(contestant, name)) for name in first}

    def series(self, contestant, figure):
        return [figures[figure] for figures in self.rounds[contestant]]

    @property
    def floor_ns(self):
        return self["floor"]["pair_ns"]

    def in_floors(self, contestant, figure="pair_ns"):
        return self[contestant][figure] / self.floor_ns

    def p90_in_floors(self, contestant, figure="pair_ns"):
        """The least value that nine rounds in ten did not exceed."""
        series = sorted(self.series(contestant, figure))
        return series[math.ceil(0.9 * len(series)) - 1] / self.floor_ns

    def ratio(self, contestant, other, figure):
        return self[contestant][figure] / self[other][figure]


class Bench:
    """What each bench_* function is given."""

    def __init__(self, scale, rounds):
        self.scale, self.rounds = scale, rounds
        self.verdicts = []

    def scaled(self, count):
        return max(1, round(count * self.scale))

    def race(self, contestants, rounds=None):
        """Runs each contestant in turn, `rounds` times over, each time in an empty folder.

        A contestant is a command as a list, or a function that returns a dictionary of figures.
        """
        floor = [program("floor", packages=()), self.scaled(10_000_000)]
        turns = list(({"floor": floor} | contestants).items())
        measured = {name: [] for name, _ in turns}
        for _ in range(rounds or self.rounds):
            for name, contestant in turns:
                with empty_folder():
                    figures = contestant() if callable(contestant) else measure(*contestant)
                measured[name].append(figures)
            # Memory that was just freed is cheaper, so nobody always follows the same contestant.
            turns.reverse()
        results = Results(measured)
        self.figure("the floor, F", results.floor_ns, "ns")
        return results

    def figure(self, label, value, unit, at_most=None, at_least=None):
        """Prints one result, and whether it meets its target if it has one."""
        line = f"  {label:<58} {value:>10.{2 if abs(value) >= 0.1 else 4}f} {unit:<5}"
        if at_most is not None or at_least is not None:
            met = value <= at_most if at_most is not None else value >= at_least
            target = f"at most {at_most:g}" if at_most is not None else f"at least {at_least:g}"
            line += f" {target:<14} {'met' if met else 'MISSED'}"
            self.verdicts.append(met)
        print(line.rstrip(), flush=True)
