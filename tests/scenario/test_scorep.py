"""A real trace of Score-P's, of two MPI ranks that play ping-pong, through the subcommands.

test_convert.py and test_view.py have the other two.
"""

import collections
import json

import otf2
import pytest

from support import read_trace, report, shared_file, tracer, vite_arrows


@pytest.fixture
def anchor():
    return shared_file("traces/scorep-ping-pong/traces.otf2")


def test_report_has_the_calls_and_times_that_python_reads(anchor):
    calls, seconds = collections.Counter(), collections.Counter()
    with otf2.reader.open(str(anchor)) as reader:
        for _, event in reader.events:
            ticks = event.time - reader.definitions.clock_properties.global_offset
            if isinstance(event, otf2.events.Enter):
                calls[event.region.name] += 1
                seconds[event.region.name] -= ticks / reader.timer_resolution
            elif isinstance(event, otf2.events.Leave):
                seconds[event.region.name] += ticks / reader.timer_resolution
    phases = report(anchor.parent)["by_name"]
    assert (calls["MPI_Send"], calls["MPI_Recv"]) == (16, 16)
    assert {name: phase["calls"] for name, phase in phases.items()} == calls
    for name, phase in phases.items():
        assert phase["total_ns"] == pytest.approx(seconds[name] * 1e9, abs=calls[name])


def test_merge_keeps_every_call(anchor):
    tracer("convert", "--to", "otf2", "-o", "copy", anchor)
    tracer("merge", "-o", "both", anchor, "copy")
    assert read_trace("both").calls["MPI_Send"] == 32


def test_diff_finds_a_copy_equal(anchor):
    tracer("convert", "--to", "otf2", "-o", "copy", anchor)
    result = json.loads(tracer("diff", "--format", "json", anchor, "--vs", "copy").stdout)
    assert {(phase["name"], phase["presence"], phase["total_ns"]["percent"])
            for phase in result["phases"]} == {(name, "both", 0) for name in report(anchor)["by_name"]}


def test_stats_counts_the_calls(anchor):
    lines = tracer("stats", anchor).stdout.splitlines()
    assert [line.split()[-1] for line in lines if "calls" in line and "MPI_Send" in line] == ["16"]


@pytest.mark.parametrize("subcommand", ["recover", "top", "pause", "resume"])
def test_what_needs_a_journal_says_that_there_is_none(anchor, subcommand):
    assert "no journal" in tracer(subcommand, anchor, status=1).stderr


def mpi_records(anchor):
    """What python3-otf2 reads of MPI's, by rank."""
    fields = "sender receiver msg_tag msg_length request_id root size_sent size_received".split()
    records = collections.defaultdict(list)
    with otf2.reader.open(str(anchor)) as reader:
        for location, event in reader.events:
            if type(event).__name__.startswith("Mpi"):
                records[location.group.name].append((type(event), *(getattr(event, name, None) for name in fields)))
    return records


@pytest.mark.parametrize("name, messages", [("ping-pong", 16), ("stencil-32", 512)])
def test_every_message_is_read_and_survives_convert_and_merge(name, messages):
    anchor = shared_file(f"traces/scorep-{name}/traces.otf2")
    records = mpi_records(anchor)
    size = sum(record[4] for each in records.values() for record in each if record[0] is otf2.events.MpiSend)
    tracer("convert", "--to", "otf2", "-o", "copy", anchor)
    tracer("merge", "-o", "merged", anchor)
    for trace in anchor, "copy.otf2", "merged.otf2":
        result = report(trace)
        assert [(row["name"], row["messages"], row["bytes"], row["unmatched"]) for row in result["channels"]] == [
            ("MPI_COMM_WORLD", messages, size, 0)]
        assert result["delays"] == report(anchor)["delays"] != []
        assert mpi_records(trace) == records
    assert vite_arrows("copy.otf2") == vite_arrows("merged.otf2") == messages


def test_the_wait_at_barriers_is_the_time_until_the_last_rank_enters():
    anchor = shared_file("traces/scorep-stencil-32/traces.otf2")
    entered = collections.defaultdict(list)
    with otf2.reader.open(str(anchor)) as reader:
        for location, event in reader.events:
            if isinstance(event, otf2.events.Enter) and event.region.name == "MPI_Barrier":
                entered[location].append(event.time * 1e9 / reader.timer_resolution)
    wait_ns = sum(max(times) - time for times in zip(*entered.values()) for time in times)
    assert report(anchor)["by_name"]["MPI_Barrier"]["wait_ns"] == pytest.approx(wait_ns, rel=0.02)


def test_a_rank_that_starts_late_has_not_worked_meanwhile():
    ranks = report(shared_file("traces/scorep-stencil-32/traces.otf2"), "--by", "process")["by_name"]
    assert all(0 < rank["outside_mpi_ns"] < rank["total_ns"] / 10 for rank in ranks.values())
