"""Traces for the viewer and the exports to show, and the browser that looks at them."""

import otf2

from .build import compile_c
from .commands import SOURCE, require, run, unavailable

MS = 1_000_000

# (name, begin, end, what is inside), in milliseconds from the trace's start.
WORKED_EXAMPLE = {
    "main": [("main", 0, 1000, [
        ("parse", 100, 300, [("token", 110, 112, []), ("token", 200, 203, [])]),
        ("check", 400, 900, [("solve", 500, 800, [("solve", 600, 700, [])])]),
    ])],
    "worker": [("emit", 250, 450, []), ("emit", 600, 604, [])],
}


def record(scene, base="trace", options="", **how):
    """Records a scene of programs/showcase.c, and returns its base."""
    run(compile_c("showcase"), scene, base, options, **how)
    return base


def write_archive(lanes, folder="exact"):
    """An archive with just these slices, by someone else's writer. Returns its anchor file."""
    with otf2.writer.open(folder, timer_resolution=1000 * MS) as archive:
        define = archive.definitions
        process = define.location_group("compiler", system_tree_parent=define.system_tree_node("host"))

        def write(writer, slices):
            for name, begin, end, inside in slices:
                region = define.region(name, source_file=f"{name}.c", begin_line_number=len(name))
                writer.enter((5000 + begin) * MS, region)
                write(writer, inside)
                writer.leave((5000 + end) * MS, region)

        for name, slices in lanes.items():
            write(archive.event_writer(name, group=process), slices)
    return f"{folder}/traces.otf2"


def npm_package(name):
    """The folder of a package that the test cannot do without."""
    folder = SOURCE / "node_modules" / name
    return folder if folder.is_dir() else unavailable(f"{name} is absent: run `npm ci`")


def node(script, *arguments, **env):
    """Runs a script of tests/browser, which drives a browser."""
    npm_package("playwright-core")
    return run(require("node"), SOURCE / "tests/browser" / script, *arguments,
               env={"CHROMIUM": require("chromium"), **env}, timeout=600)
