"""Programs that are built with -finstrument-functions."""

import collections
import platform
import shutil

import pytest

from .build import CC, SANITIZER, built_with, compile_c
from .commands import WAIT, report, require, run

TRACED = {"TRACER_BASE": "trace"}
EMULATED = "aarch64" in CC[0] and platform.machine() != "aarch64"

unsanitized = pytest.mark.skipif(bool(SANITIZER), reason="it can't share a process with a sanitizer")


def require_hooks():
    if not built_with("functions"):
        pytest.skip("built without libtracer-functions", allow_module_level=True)


def instrumented(source="functions", *flags):
    return compile_c(source, "-g", *flags, packages=("tracer-functions",))


def link_flags():
    return run("pkg-config", "--cflags", "--libs", "tracer-functions").stdout.split()


def build(compiler, source, *flags):
    if EMULATED:
        pytest.skip("that compiler is for another processor")
    run(require(compiler), "-D_GNU_SOURCE", "-o", "program", source, *flags, *link_flags())
    return "./program"


def plugin(name, packages=()):
    """./NAME.so, whose plugin_work calls the static function NAME."""
    made = compile_c("functions_plugin", "-g", "-shared", "-fPIC", "-finstrument-functions",
                     f"-DNAME={name}", packages=packages)
    return shutil.copy(made, f"./{name}.so")


def calls(trace="trace"):
    return {name: row["calls"] for name, row in report(trace)["by_name"].items()}


def sound_report(trace="trace"):
    """The report of a trace that needed no repair. Its "paths" has the calls of each "a/b/c"."""
    result = report(trace)
    assert (result["unclosed"], result["stray_ends"], result["repairs"]) == (0, 0, [])
    names, paths = {0: ""}, collections.Counter()
    for node in result["tree"]:
        names[node["id"]] = f"{names[node['parent']]}/{node['name']}"
        paths[names[node["id"]][1:]] += node["calls"] if node["name"] != WAIT else 0
    return result | {"paths": dict(+paths)}
