"""What a release stored opens, whole, in every later one. The files of tests/data never change.

But for the ring, each is of this program, in the language of programs/script.c:

    name=main main( @file=a.c +bytes=5 =load=0.5 repeat=300 { A( +bytes=1 )A } A~( )A
    gc:minor( sleep=1 )gc:minor thread { name=worker B( )B } join )stray
"""

import gzip
from pathlib import Path

import pytest

from support import SOURCE, read_trace, report, tracer

FORMAT_1 = SOURCE / "tests/data/format-1"
CALLS = {"main": 1, "A": 300, "minor": 1, "B": 1}


def unpack(name):
    Path(f"{name}.journal").write_bytes(gzip.decompress((FORMAT_1 / f"{name}.journal.gz").read_bytes()))
    return name


def assert_whole(result, calls):
    rows = result["by_name"]
    assert {name: row["calls"] for name, row in rows.items()} == calls
    assert rows["A"]["slices"] == 301 and rows["main"]["counters"] == {"bytes": 305}
    assert rows["main"]["gc_ns"] == result["gc_ns"] >= 1_000_000
    assert [(gauge["name"], gauge["value"]) for gauge in result["gauges"]] == [("load", 0.5)]
    assert (result["unclosed"], result["stray_ends"], result["damaged_parts"]) == (1, 1, 0)


@pytest.mark.parametrize("name", ["archive.otf2", "archive.profile.json"])
def test_a_finished_trace(name):
    result = report(FORMAT_1 / name)
    assert_whole(result, CALLS)
    assert result["complete"] and result["host"] == "example"


def test_a_journal():
    tracer("recover", "--force", unpack("crashed"))
    assert_whole(report("crashed"), CALLS)
    assert read_trace("crashed").lanes == ["main", "GC", "worker"]


def test_a_journal_with_a_checkpoint_and_a_phase_after_it():
    assert_whole(report(unpack("profile")), CALLS | {"C": 1})


def test_a_ring_that_has_turned():
    """Of `old( )old main(`, four megabytes of annotations, and `C( )C`, with keep=1M."""
    tracer("recover", "--force", unpack("ring"))
    assert [each.path for each in read_trace("ring").slices] == [("main",), ("main", "C")]
    assert report("ring")["start_dropped"]
