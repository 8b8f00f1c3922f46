"""Tracing left on: what a process holds after a billion pairs, and what it costs at rest."""

import contextlib
import json
import select
import subprocess
import time
from pathlib import Path

from harness import MIB, figures_in, measure, program

PAIRS = 1_000_000_000


def disk_in_use():
    total = 0
    for path in Path().rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


@contextlib.contextmanager
def server(pairs, options):
    """Yields once the pairs are recorded. Its figures are whole when the block has ended."""
    figures = {"peak_disk": 0}
    command = ["time", "-f", "peak_kib %M", "-o", "usage", program("server"), str(pairs), options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        ready = False
        while not ready:
            ready = select.select([process.stdout], [], [], 0.05)[0]
            figures["peak_disk"] = max(figures["peak_disk"], disk_in_use())
        assert process.stdout.readline() == "ready\n"
        yield figures
        output, _ = process.communicate()
    assert process.returncode == 0
    figures |= figures_in(output + Path("usage").read_text())


def long_run(bench, options, disk_mib):
    with server(bench.scaled(PAIRS), options) as figures:
        stats_ns = max(measure("tracer", "stats", "trace")["wall_ns"] for _ in range(5))
    bench.figure("peak memory", figures["peak_kib"] / 1024, "MiB", at_most=32)
    bench.figure("peak disk while recording", figures["peak_disk"] / MIB, "MiB", at_most=disk_mib)
    bench.figure("`tracer stats` at the end, slowest of five", stats_ns / 1e6, "ms", at_most=100)


def bench_profile(bench):
    """A billion pairs with output=profile."""
    long_run(bench, "output=profile", disk_mib=16)
    phases = json.loads(Path("trace.profile.json").read_text())["phases"]
    assert [each["calls"] for each in phases if each["name"] == "work"] == [bench.scaled(PAIRS)]


def bench_flight_recorder(bench):
    """A billion pairs with keep=64M."""
    long_run(bench, "keep=64M", disk_mib=96)


def bench_idle(bench):
    """A traced process with nothing to do, for ten seconds."""
    with server(1000, "") as figures:
        time.sleep(max(1, 10 * bench.scale))
    bench.figure("share of a core", 100 * figures["idle_share"], "%", at_most=0.1)
