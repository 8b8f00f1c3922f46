"""Each allocation fails in turn, and then each file operation."""

from pathlib import Path

import pytest

from support import SANITIZER, compile_c, report, run

CALLS = 40_000 + 100 + 1


@pytest.mark.skipif(SANITIZER is not None, reason="the program stands in for malloc, and counts leaks itself")
@pytest.mark.usefixtures("in_memory")
@pytest.mark.parametrize("what", ["memory", "files"])
@pytest.mark.parametrize("options", ["output=otf2+profile", "keep=64M,metrics=metrics.prom"])
def test_a_failure_is_reported_or_harmless_and_leaks_nothing(what, options):
    lines = run(compile_c("faults", "-rdynamic"), what, options, timeout=600).stdout.splitlines()
    reported = 0
    for line in lines:
        turn, _function, caller, blocks, mapped, descriptors, error = line.split("\t")
        assert (mapped, descriptors) == ("0", "0"), line
        assert blocks == "0" or caller == "libotf2", line  # which leaks what it was opening
        if error:
            reported += 1
        else:
            assert report(f"turn{turn}/out")["by_name"]["A"]["calls"] == CALLS, line
            assert not Path(f"turn{turn}/out.journal").exists(), line
    assert reported > 30
