"""Sampling OCaml programs that know nothing of us."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import PROGRAMS, report, require, run
from support.sampling import (INCOMPLETE, each_backend, needs_sampler, perf_record,
                              perf_self_shares, sample, share, write_large_ocaml_file)

pytestmark = needs_sampler

each_version = pytest.mark.parametrize("version", ["system", "5"])


def compile_ocaml(version, name):
    shutil.copy(PROGRAMS / f"sample_{name}.ml", f"{name}.ml")
    if version == "system":
        run(require("ocamlopt"), "-g", f"{name}.ml", "-o", name)
    else:
        prefix = Path(os.environ.get("OCAML5_PREFIX", "/opt/ocaml-5.3"))
        if not prefix.exists():
            pytest.skip("no OCaml 5")
        run(prefix / "bin/ocamlopt", "-g", f"{name}.ml", "-o", name,
            env={"PATH": f"{prefix}/bin:{os.environ['PATH']}", "OCAMLLIB": prefix / "lib/ocaml"})
    return f"./{name}"


def complete_percent(result):
    return 100 - 100 * result["broken_stacks"] / result["samples"]


@each_backend
@each_version
def test_time_is_split_between_callers_that_read_as_ocaml(backend, version):
    result = sample(backend, compile_ocaml(version, "split"))
    assert share(result, "Stdlib.List.map", "Split.seventy", "Split.work") == pytest.approx(70, abs=3)
    assert share(result, "Stdlib.List.fold_left", "Split.+!", "Split.work") == pytest.approx(30, abs=3)
    assert complete_percent(result) >= 95

    rows = result["by_name"]
    assert (rows["Stdlib.List.map"]["group"], rows["Split.work"]["group"]) == ("Stdlib", "Split")
    assert (Path(rows["Split.work"]["file"]).name, rows["Split.work"]["line"]) == ("split.ml", 2)


@each_backend
@each_version
def test_the_collector_is_gc_time_under_the_code_that_allocated(backend, version):
    result = sample(backend, compile_ocaml(version, "garbage"))
    assert complete_percent(result) >= 95
    entry = result["by_name"]["Garbage.entry"]
    assert 0.1 < entry["gc_ns"] / entry["total_ns"] < 0.95


