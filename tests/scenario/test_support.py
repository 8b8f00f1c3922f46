"""The check that every other scenario leans on must be able to fail."""

import otf2
import pytest

from support import read_trace


def write_archive(program):
    """Writes "A( B( )B )A" with python3-otf2, ten ticks to an event."""
    with otf2.writer.open("archive", timer_resolution=10**9) as archive:
        define = archive.definitions
        process = define.location_group("process", system_tree_parent=define.system_tree_node("m"))
        writer = archive.event_writer("thread", group=process)
        for index, word in enumerate(program.split()):
            write = writer.enter if word.endswith("(") else writer.leave
            write(10 * index, define.region(word.strip("()")))
    return "archive/traces"


def test_a_sound_archive_is_read_as_slices():
    trace = read_trace(write_archive("A( B( )B B( )B )A"))
    assert trace.calls == {"A": 1, "B": 2}
    assert [(each.path, each.duration) for each in trace.slices] == [
        (("A",), 50), (("A", "B"), 10), (("A", "B"), 10)]


@pytest.mark.parametrize("program, complaint", [
    ("A( B( )A )B", "does not match"), (")A", "does not match"), ("A( B( )B", "never left")])
def test_bad_nesting_is_caught(program, complaint):
    with pytest.raises(AssertionError, match=complaint):
        read_trace(write_archive(program))
