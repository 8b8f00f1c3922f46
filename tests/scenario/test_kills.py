"""SIGKILL at random moments loses no event whose call had returned. KILLS sets how many."""

import collections
import itertools
import mmap
import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import SANITIZER, compile_c, report, run, tracer

KILLS = int(os.environ.get("KILLS", 20 if SANITIZER else 100))
RECORDING, CLOSING, CLOSED = 1, 2, 3


def kill_victim(job, options, stage, delay):
    """Kills it `delay` seconds into `stage`. Returns its progress, and the stage it died in."""
    threads, pairs = job
    Path("progress").write_bytes(bytes(4096))
    with open("progress", "r+b") as file, mmap.mmap(file.fileno(), 4096) as shared:
        with memoryview(shared).cast("q") as progress:
            victim = subprocess.Popen([compile_c("victim"), "progress", options, str(threads),
                                       str(pairs)])
            while progress[0] < stage and victim.poll() is None:
                time.sleep(0.0001)
            time.sleep(delay)
            victim.kill()
            assert victim.wait() in (0, -9)
            return list(progress[1:1 + threads]), progress[0]


def time_of_a_run(job):
    start = time.monotonic()
    kill_victim(job, "", CLOSED, 0)
    return time.monotonic() - start


def assert_nothing_lost(acknowledged):
    if Path("out.journal").exists():
        tracer("recover", "out")
    result = report("out")
    totals = {each["name"]: each["value"] for each in result["counters"]}
    for thread, events in enumerate(acknowledged):
        begun = result["by_name"].get(f"t{thread}", {"calls": 0})["calls"]
        assert 0 <= begun - (events + 1) // 2 <= 1
        assert 0 <= totals.get(f"t{thread}", 0) - events // 2 <= 1
    assert (result["stray_ends"], result["lost_events"]) == (0, 0)
    assert not [name for name in os.listdir() if name.endswith((".tmp", ".journal"))]


def clear():
    shutil.rmtree("out", ignore_errors=True)
    for path in Path().glob("out.*"):
        path.unlink()


def turns(count, enough):
    """So many turns, and then up to 100 more until `enough()`: where a kill lands is chance."""
    return itertools.takewhile(lambda turn: turn < count or not enough(), range(count + 100))


@pytest.mark.parametrize("job, kills", [((3, 40_000), KILLS - KILLS // 5), ((300, 3000), KILLS // 5)],
                         ids=["3 threads", "300 threads"])
def test_a_killed_recorder_loses_nothing(job, kills):
    chance = random.Random(20261225)
    compile_c("victim")
    longest = min(time_of_a_run(job) for _ in range(3))
    stages = collections.Counter()
    for _ in turns(kills, lambda: stages[RECORDING] and stages[CLOSING]):
        options = chance.choice(["", "", "", "output=profile"])
        if chance.random() < 0.5:  # else there is a trace to replace
            clear()
        aim = chance.choice([RECORDING, CLOSING])
        share = chance.random() ** (4 if aim == RECORDING else 1)  # recording is the short stage
        acknowledged, stage = kill_victim(job, options, aim, share * longest / 2)
        stages[stage] += 1
        assert_nothing_lost(acknowledged)
    print("killed in each stage:", dict(stages))
    assert stages[RECORDING] > 0 and stages[CLOSING] > 0


@pytest.mark.usefixtures("in_memory")
def test_a_killed_recovery_loses_nothing():
    chance = random.Random(7)
    run(compile_c("script"), "kept", "", "repeat=200000", "{", "A(", ")A", "}", "_exit")
    interrupted = 0
    for _ in turns(KILLS // 5, lambda: interrupted):
        shutil.copy("kept.journal", "out.journal")
        recovery = subprocess.Popen(["tracer", "recover", "out"], stderr=subprocess.DEVNULL)
        while not Path("out.otf2.tmp").exists() and recovery.poll() is None:
            time.sleep(0.0001)
        time.sleep(chance.uniform(0, 0.01))
        recovery.kill()
        recovery.wait()
        if Path("out.journal").exists():
            interrupted += 1
            tracer("recover", "out")
        assert report("out")["by_name"]["A"]["calls"] == 200_000
    assert interrupted > 0
