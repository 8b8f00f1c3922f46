"""Where `tracer recover` writes, and what it may replace there."""

import shutil
from pathlib import Path

import pytest

from support import built_with, read_trace, report, tracer, unavailable
from support.script import script, waiting_script


@pytest.mark.parametrize("output", ["otf2", "profile"])
def test_the_trace_of_a_later_run_is_replaced_only_by_force(output):
    if output == "profile" and not built_with("jansson"):
        unavailable("built without Jansson")
    script("old( _exit", options="journal=local")
    script("new( )new", options=f"output={output}")
    said = tracer("recover", "local/out.journal", status=1).stderr
    assert "later run" in said and "--force" in said and "-o" in said
    assert list(report("out")["by_name"]) == ["new"]
    tracer("recover", "--force", "local/out.journal")
    assert list(report("out")["by_name"]) == ["old"]


def test_the_trace_of_an_earlier_run_is_replaced():
    script("old( )old")
    script("new( _exit")
    tracer("recover", "out")
    assert read_trace("out").calls == {"new": 1}


@pytest.mark.parametrize("options", ["", "keep=1M"])
def test_a_run_may_replace_its_own_trace(options):
    with waiting_script("repeat=1000000 { A( )A } wait", options=options):
        pass
    shutil.copy("out.journal", "saved")
    tracer("recover", "out")
    assert report("out")["start_dropped"] == bool(options)
    shutil.move("saved", "out.journal")
    tracer("recover", "out")


def test_a_journal_of_any_name_is_not_its_own_base():
    script("A( _exit")
    Path("out.journal").rename("saved")
    tracer("recover", "saved")
    assert read_trace("saved.recovered").calls == {"A": 1}


@pytest.mark.parametrize("base", ["", "-"])
def test_an_output_that_is_no_base_is_wrong_usage(base):
    assert "base" in tracer("recover", "-o", base, "out", status=2).stderr
