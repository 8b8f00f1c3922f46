"""Four ranks under Open MPI that record only their own phases."""

import os
import shutil

import pytest

from support import SANITIZER, despite_stalls, listings, read_trace, require, run, statistical, tracer, vite_rectangles
from support.mpi import LOCAL_ONLY, compile_mpi

pytestmark = pytest.mark.skipif(SANITIZER is not None, reason="Open MPI leaks")

RANKS, STEPS = 4, 5


@pytest.fixture(autouse=True)
def solver():
    require("mpirun")
    shutil.copy(compile_mpi("openmpi", "mpi_steps"), "solver")


def barriers_overlap(base):
    """For each barrier, whether there is a moment at which every rank is in it."""
    slices = read_trace(base).named("barrier")
    assert len(slices) == RANKS * STEPS
    return [max(each.begin for each in slices[step::STEPS]) <=
            min(each.end for each in slices[step::STEPS]) for step in range(STEPS)]


def hosts(base):
    return [(group.name, group.system_tree_parent.name)
            for group in read_trace(base).definitions.location_groups]


def test_tracer_run_gives_one_timeline_of_the_ranks():
    run("sh", "-ec", listings("docs/many-processes.md", "sh", "Ranks")[0], env=LOCAL_ONLY)
    assert hosts("job") == [(f"MPI Rank {rank}", os.uname().nodename) for rank in range(RANKS)]
    assert barriers_overlap("job") == [True] * STEPS
    assert vite_rectangles("job.otf2") >= RANKS * STEPS


@despite_stalls
def test_align_restores_the_timeline_of_hosts_with_wrong_clocks():
    run("sh", "-ec", listings("docs/many-processes.md", "sh", "Ranks")[1],
        env=LOCAL_ONLY | {"SKEW": "1", "TRACER_OPTIONS": "clock=monotonic"})
    assert hosts("job") == [(f"MPI Rank {rank}", f"node{rank + 1}") for rank in range(RANKS)]
    with statistical():
        assert barriers_overlap("job") == [True] * STEPS

    tracer("merge", "-o", "unaligned", "ranks")
    with statistical():
        assert barriers_overlap("unaligned") == [False] * STEPS
