"""Other tools' archives are read as libotf2's own tools read them."""

import collections
import os
import re

import _otf2
import otf2
import pytest

from archives import foreign_archive
from support import compile_c, read_trace, report, require, run, tracer


def calls(trace):
    return {name: row["calls"] for name, row in report(trace)["by_name"].items()}


def printed_records(anchor):
    return re.findall(r'^([A-Z_]+) +\d+ +\d+ *(?:Region: "(.*?)")?', run(require("otf2-print"), anchor).stdout, re.MULTILINE)


def write_steps(declared, count=1000):
    with foreign_archive("t") as (definitions, thread):
        for i in range(count):
            thread.enter(10 * i, definitions.region("step"))
            thread.leave(10 * i + 5, definitions.region("step"))
        thread._location._number_of_events_written = declared


@pytest.mark.parametrize("declared", [0, 2, 5000])
def test_a_wrong_count_of_events_is_ignored(declared):
    write_steps(declared)
    tracer("convert", "--to", "otf2", "-o", "copy", "t")
    tracer("merge", "-o", "both", "t", "copy")
    assert calls("t") == {"step": 1000} and read_trace("both").calls == {"step": 2000}
    assert report("t")["damaged_parts"] == report("t")["unclosed"] == 0


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_a_cut_file_is_damaged_whatever_it_declares(share):
    write_steps(2, 60_000)
    os.truncate("t/traces/0.evt", int(os.path.getsize("t/traces/0.evt") * share))
    assert report("t")["damaged_parts"] == 1
    assert calls("t")["step"] == pytest.approx(60_000 * share, rel=0.1)


def test_an_archive_of_eztrace_has_what_otf2_print_sees_and_the_rest_is_named():
    flags = ["-O0", "-fno-sanitize=all"]
    run(require("eztrace"), "-t", "posixio", compile_c("eztraced", *flags, packages=()), timeout=60)
    anchor = "eztraced_trace/eztrace_log.otf2"
    records = printed_records(anchor)
    assert calls(anchor) == collections.Counter(region for kind, region in records if kind == "ENTER")
    assert calls(anchor)["write"] == 1000

    others = collections.Counter(kind for kind, _ in records if kind not in ("ENTER", "LEAVE"))
    assert others["IO_OPERATION_BEGIN"] == 1000
    said = [tracer("report", anchor).stdout, tracer("convert", "--to", "otf2", "-o", "copy", anchor).stderr,
            tracer("merge", "-o", "merged", anchor).stderr, tracer("report", "copy").stdout]
    for kind, count in others.items():
        assert report(anchor)[f"skipped_{kind.lower()}"] == count
        assert all(f"{kind} ({count:,})" in each for each in said)


def test_a_record_that_names_nothing_is_skipped_and_the_rest_is_read():
    with foreign_archive("t") as (definitions, thread):
        for i in range(3):
            thread.enter(10 * i, definitions.region("step"), attributes={definitions.attribute("n", type=otf2.Type.UINT8): i})
            _otf2.EvtWriter_Enter(thread.handle, None, 10 * i + 1, _otf2.RegionRef(99))
            thread.leave(10 * i + 5, definitions.region("step"))
    result = report("t")
    assert (calls("t"), result["damaged_parts"]) == ({"step": 3}, 0)
    assert (result["skipped_undefined"], result["skipped_attribute_list"]) == (3, 3)


def test_attributes_are_named_as_skipped_on_any_record():
    with foreign_archive("t") as (definitions, thread):
        attributes = {definitions.attribute("n", type=otf2.Type.UINT8): 1}
        thread.metric(1, definitions.metric("load"), 2.0, attributes=attributes)
        thread.parameter_int(2, definitions.parameter("size", parameter_type=otf2.ParameterType.INT64), 3,
                             attributes=attributes)
    assert report("t")["skipped_attribute_list"] == 2


@pytest.mark.parametrize("first, last", [(5000, 6000), (0, 0)])
def test_events_outside_the_clock_record_keep_their_times(first, last):
    with otf2.writer.open("t", timer_resolution=10**9) as archive:
        definitions = archive.definitions
        group = definitions.location_group("p", system_tree_parent=definitions.system_tree_node("host"))
        thread = archive.event_writer("main", group=group)
        thread.enter(1000, definitions.region("step"))
        thread.leave(5500, definitions.region("step"))
        archive._first_timestamp, archive._last_timestamp = first, last
    assert f"Global Offset: {first}, Length: {last - first}" in run("otf2-print", "-G", "t/traces.otf2").stdout
    result = report("t")
    assert result["by_name"]["step"]["total_ns"] == 4500 and result["start_ns"] == 1000
