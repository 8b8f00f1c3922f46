"""The profile: what it costs to keep, and how reports grow with the shape of a run."""

import os

from harness import MIB, program
from support import BUILD, SOURCE, run


def bench_fold(bench):
    """Folding a pair into the running profile. Under 1 F, it can keep up with a recording thread."""
    fold = program("fold", f"-I{SOURCE}/libtracer", f"-I{SOURCE}/libtracer/include",
                   BUILD / "libtracer/.libs/libcore.a", packages=())
    shapes = {"loop": "one phase in a loop", "nested": "16 nested phases in turn",
              "random": "16 nested phases at random", "capped": "the same, past the cap on paths"}
    took = bench.race({shape: [fold, bench.scaled(10_000_000), shape] for shape in shapes})
    for shape, label in shapes.items():
        bench.figure(f"fold: {label}", took.in_floors(shape), "F",
                     at_most=0.3 if shape in ("loop", "nested") else None)


def bench_growth(bench):
    """`tracer report` on four times the phases, levels or lanes. Quadratic would be 16 times."""
    for shape, most in {"phases": 1_000_000, "levels": 1_000_000, "lanes": 10_000}.items():
        count = bench.scaled(most)
        reports = {}
        for size, number in {"small": max(count // 4, 1), "large": count}.items():
            folder = os.path.abspath(f"{shape}-{size}")
            os.mkdir(folder)
            run(program("shapes"), number, shape, cwd=folder)
            reports[size] = ["tracer", "report", f"{folder}/trace"]
        took = bench.race(reports, rounds=min(bench.rounds, 2))
        bench.figure(f"{count:,} {shape}: time over that of a quarter",
                     took["large"]["wall_ns"] / took["small"]["wall_ns"], "x", at_most=6)
        bench.figure(f"{count:,} {shape}: peak memory", took["large"]["peak_bytes"] / MIB, "MiB")
