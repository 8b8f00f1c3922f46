"""The listings of the pages for compiler writers, run as they are printed."""

from pathlib import Path

import pytest

from support import SANITIZER, built_with, listings, read_trace, report, require, run
from support.commands import WAIT

pytestmark = pytest.mark.skipif(bool(SANITIZER), reason="the pages' commands use no sanitizer")


def follow(page, *languages):
    """Saves each listing under the name in its first line, runs the commands, gives their output."""
    for language in languages:
        for listing in listings(f"docs/{page}", language):
            Path(listing.split()[1]).write_text(listing)
    return "".join(run("sh", "-ec", commands).stdout for commands in listings(f"docs/{page}", "sh"))


def paths_in(trace):
    """The calls along each path, which is written as a/b/c."""
    result = report(trace)
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)
    paths = {0: ""}
    for node in result["tree"]:
        paths[node["id"]] = f"{paths[node['parent']]}/{node['name']}".lstrip("/")
    return {paths[node["id"]]: node for node in result["tree"] if node["name"] != WAIT}


def calls_along(trace):
    return {path: node["calls"] for path, node in paths_in(trace).items()}


def test_generated_code_md():
    require("clang++")
    assert follow("generated-code.md", "c", "cpp", "llvm").count("610\n") == 3
    [fib] = report("out/fib")["phases"]
    assert (fib["name"], fib["file"], fib["line"], fib["calls"]) == ("fib", "fib.ml", 3, 2 * 987 - 1)
    assert report("out/skipped")["phases"] == []

    assert calls_along("out/countdown") == {"countdown": 1_000_000}
    assert report("out/countdown")["by_name"]["countdown"]["file"] == "loop.scm"
    assert calls_along("out/thrower") == {"guarded": 10, "guarded/may_throw": 10}
    searches = {"/".join(["search"] * depth): 1 for depth in range(1, 6)}
    assert calls_along("out/escape") == searches | {"print": 1}


@pytest.mark.skipif(not built_with("functions"), reason="built without libtracer-functions")
def test_functions_md_gives_each_caller_its_true_share():
    follow("functions.md", "c")
    paths = paths_in("out/shares")
    cheap, dear = paths["main/impatient/wait_for"], paths["main/patient/wait_for"]
    assert (cheap["calls"], dear["calls"]) == (9, 1)
    assert dear["total_ns"] >= 99e6

    spent = {"impatient": 0, "patient": 0}
    for each in read_trace("out/shares").named("wait_for"):
        spent[each.path[1]] += each.duration
    assert spent == {"impatient": cheap["total_ns"], "patient": dear["total_ns"]}


@pytest.mark.skipif(not built_with("jansson"), reason="built without Jansson")
def test_small_phases_md():
    follow("small-phases.md", "c")
    assert report("out/ticks")["by_name"]["tick"]["throttled"]
    assert calls_along("out/filtered") == {"main": 1, "main/rest": 1}
    assert calls_along("out/coarse")["main/tick"] == 1_000_000 and read_trace("out/coarse").calls["tick"] < 1000


def test_diff_md():
    printed = follow("diff.md", "c")
    assert printed.count("Faster: ") == 2 and "\nsolve\n" in printed
    assert printed.endswith("No significant slowdown of more than 5%.\n")


def test_ppamltracer_md():
    follow("ppamltracer.md", "c")
    assert read_trace("out/classic").calls == {"fact": 13}
