"""Four ranks under Open MPI, on this machine alone."""

import os
import shlex
import shutil

import pytest

from support import (SANITIZER, compile_c, despite_stalls, listings, read_trace, require, run,
                     tracer, vite_rectangles)

pytestmark = pytest.mark.skipif(SANITIZER is not None, reason="Open MPI leaks")

RANKS, STEPS = 4, 5

# Shared memory between the ranks, the loopback to the launcher, and no other host.
LOCAL_ONLY = {
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "HWLOC_COMPONENTS": "-gl,-opencl",
}


@pytest.fixture(autouse=True)
def solver():
    require("mpirun")
    flags = [run(require("mpicc"), f"--showme:{what}").stdout for what in ("compile", "link")]
    shutil.copy(compile_c("mpi_steps", *shlex.split(" ".join(flags))), "solver")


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
    run("sh", "-ec", listings("docs/many-processes.md", "sh", "MPI")[0], env=LOCAL_ONLY)
    assert hosts("job") == [(f"MPI Rank {rank}", os.uname().nodename) for rank in range(RANKS)]
    assert barriers_overlap("job") == [True] * STEPS
    assert vite_rectangles("job.otf2") >= RANKS * STEPS


@despite_stalls
def test_align_restores_the_timeline_of_hosts_with_wrong_clocks():
    run("sh", "-ec", listings("docs/many-processes.md", "sh", "MPI")[1],
        env=LOCAL_ONLY | {"SKEW": "1", "TRACER_OPTIONS": "clock=monotonic"})
    assert hosts("job") == [(f"MPI Rank {rank}", f"node{rank + 1}") for rank in range(RANKS)]
    assert barriers_overlap("job") == [True] * STEPS

    tracer("merge", "-o", "unaligned", "ranks")
    assert barriers_overlap("unaligned") == [False] * STEPS
