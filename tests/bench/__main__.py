"""Runs the functions bench_NAME of the modules bench_AREA.py, and prints each figure."""

import argparse
import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from harness import Bench, empty_folder  # noqa: E402 (it needs `support`, found just above)


def benchmarks(wanted):
    """Yields ("AREA.NAME", function) for all that `wanted` names, or for all if it is empty."""
    for path in sorted(HERE.glob("bench_*.py")):
        area = path.stem.removeprefix("bench_")
        if wanted and area not in {name.partition(".")[0] for name in wanted}:
            continue
        for key, function in vars(importlib.import_module(path.stem)).items():
            name = f"{area}.{key.removeprefix('bench_')}"
            if key.startswith("bench_") and (not wanted or {area, name} & set(wanted)):
                yield name, function


def completes(function, bench):
    try:
        with empty_folder():
            function(bench)
    except pytest.skip.Exception as reason:
        print(f"  skipped: {reason}")
    except (Exception, pytest.fail.Exception):
        traceback.print_exc()
        return False
    return True


def main():
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each job")
    parser.add_argument("--rounds", type=int, default=5, help="how often each contestant runs")
    parser.add_argument("names", nargs="*", metavar="AREA[.NAME]")
    arguments = parser.parse_args()
    chosen = list(benchmarks(arguments.names))
    for name in arguments.names:
        if not any(name in (each, each.partition(".")[0]) for each, _ in chosen):
            parser.error(f"no benchmark {name}; choose from {', '.join(dict(benchmarks([])))}")

    for name in [name for name in os.environ if name.startswith("TRACER_")]:
        del os.environ[name]
    if arguments.scale != 1:
        print(f"At a scale of {arguments.scale:g}. The targets are meant for a scale of 1.")
    bench, broken, start = Bench(arguments.scale, arguments.rounds), [], time.monotonic()
    for name, function in chosen:
        summary = (function.__doc__ or "").partition("\n")[0]
        print(f"\n{name}: {summary}", flush=True)
        if not completes(function, bench):
            broken.append(name)

    print(f"\n{bench.verdicts.count(True)} targets met, {bench.verdicts.count(False)} missed, "
          f"in {time.monotonic() - start:.0f} s")
    if broken:
        sys.exit(f"could not be measured: {', '.join(broken)}")


main()
