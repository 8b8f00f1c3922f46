"""What a program written for landmarks prints at exit, under OCAML_LANDMARKS."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from support import read_trace, run
from support.ocaml import compile_text, require_ocaml

require_ocaml()

NAME = '"\\\n\x1b</script>λ→日本\ufffd'
PROGRAM = r'''
    let main = Landmark.register "main"
    let odd = Landmark.register ~location:"odd.ml:7" "\"\\\n\027</script>λ→日本\xff"
    let () = Landmark.register_exporter "count" (fun out graph ->
      Printf.fprintf out "%d calls" (Landmark.Graph.total_number_of_calls graph))
    let rec build n list = if n = 0 then list else build (n - 1) (n :: list)
    let work () = ignore (Sys.opaque_identity (build 100 []))
    let () = Landmark.wrap main (fun () ->
      Unix.sleepf 0.05;
      for _ = 1 to 3 do Landmark.wrap odd work () done;
      Landmark.(sample (register_sampler "level") nan)) ()'''


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("landmarks")):
        program = compile_text(PROGRAM, packages="tracer.landmarks,unix")
    return lambda items, **env: run(program, env={"OCAML_LANDMARKS": items} | env)


def nodes_of(text):
    return {node["name"]: node for node in json.loads(text)["nodes"]}


def test_off_prints_nothing_and_on_writes_no_file(profile):
    assert profile("off").stderr == ""
    assert re.search(r"ms +1 +[\d.]+% +main\n", profile("on").stderr)
    assert list(Path().iterdir()) == []


def test_json_has_the_fields_of_the_records_and_names_stay_text(profile):
    text = profile("format=json, Output=stdout ,allocation").stdout
    assert set(json.loads(text)) == {"nodes", "label", "root"}
    nodes = nodes_of(text)
    assert set(nodes[NAME]) == {
        "id", "kind", "landmark_id", "name", "location", "calls", "time", "children", "sys_time",
        "allocated_bytes", "allocated_bytes_major", "distrib"}
    assert [nodes[NAME][key] for key in ("kind", "location", "calls", "allocated_bytes")] == [
        "normal", "odd.ml:7", 3, 3 * 100 * 24]
    assert nodes[NAME]["id"] in nodes["main"]["children"]
    assert (nodes["ROOT"]["kind"], nodes["level"]["distrib"]) == ("root", [None])


def test_the_threshold_hides_a_node_from_the_tree_but_not_the_table(profile):
    assert profile("threshold=0").stderr.count("</script>") == 2
    text = profile("threshold=99").stderr
    assert text.count("</script>") == 1 and "\x1b" not in text


def test_the_profile_goes_to_a_file_a_temporary_one_or_an_exporter(profile):
    profile('output="a, b.json",format=json')
    assert nodes_of(Path("a, b.json").read_text())["main"]["calls"] == 1

    Path("kept").mkdir()
    said = profile("output=temporary:kept,format=count").stderr
    (written,) = Path("kept").iterdir()
    assert str(written) in said and written.read_text() == "5 calls"


@pytest.mark.parametrize("item, named", [
    ("colour", "colour"), ("threshold=much", "much"), ("format=xml", "xml"),
    ("output=missing/file", "missing/file"), ("output=temporary:missing", "missing/")])
def test_a_bad_item_is_a_warning_and_the_profile_still_comes(profile, item, named):
    warning, rest = profile(item).stderr.split("\n", 1)
    assert named in warning and " main\n" in rest


def test_with_a_base_there_is_a_timeline_too(profile):
    nodes = nodes_of(profile("format=json", TRACER_BASE="out").stderr)
    trace = read_trace("out")
    assert trace.calls[NAME] == 3
    assert nodes["main"]["time"] == pytest.approx(trace.named("main")[0].duration, rel=0.02)


def test_a_mismatched_exit_names_both_landmarks():
    program = compile_text("""
        let outer = Landmark.register "outer" and inner = Landmark.register "inner"
        let () = Landmark.enter outer; Landmark.enter inner; Landmark.exit outer""", packages="tracer.landmarks")
    warning = run(program, env={"OCAML_LANDMARKS": "on"}).stderr.splitlines()[0]
    assert 'exit from "outer"' in warning and 'that is "inner"' in warning
