"""Every function of real programs: Duktape and nlohmann JSON, as Debian has them, and OCaml's
standard library."""

import concurrent.futures
import functools
import os
import shutil
import tempfile
from pathlib import Path

from harness import MIB, PROGRAMS, empty_folder, measure
from support import built_with, report, require, run, tracer, unavailable
from support.ocaml import require_ocaml

DUKTAPE = Path("/usr/share/duktape")
THROTTLED = {"TRACER_BASE": "trace", "TRACER_OPTIONS": "throttle"}
SOURCES = {
    "Duktape": ("gcc", "clang", [f"-I{DUKTAPE}", DUKTAPE / "duktape.c", PROGRAMS / "duktape_job.c", "-lm"]),
    "JSON": ("g++", "clang++", [PROGRAMS / "json_job.cpp"]),
}
TARGETS = {
    "Duktape": {"throttle, gcc": 2.0, "throttle, clang after inlining": 1.4, "rebuilt by gcc": 1.2},
    "JSON": {"throttle, gcc": 4.0, "throttle, clang after inlining": 1.8, "rebuilt by gcc": 1.5},
}


def trace_bytes():
    return sum(file.stat().st_size for file in (*Path().glob("trace.*"), *Path("trace").iterdir()))


class Job:
    """One program's builds, which must all print the same."""

    def __init__(self, name, bench, folder):
        self.gcc, self.clang, self.sources = SOURCES[name]
        self.folder, self.rounds = Path(folder), bench.scaled(20)
        self.level = "-O2" if bench.scale >= 0.1 else "-O0"  # a check that this runs need not wait
        self.outputs = set()

    def build(self, name, compiler, *flags):
        program = self.folder / name / "job"
        program.parent.mkdir()
        run(require(compiler), "-g", self.level, "-o", program, *self.sources, *flags, timeout=900)
        return program

    def contestant(self, *command, env=None):
        def once():
            with open("output", "w") as output:
                figures = measure(*command, self.rounds, env=env, stdout=output)
            self.outputs.add(Path("output").read_text())
            return figures | ({"peak_trace_bytes": trace_bytes()} if env else {})
        return once


def worst_share_error(job, plain, traced):
    """In points, among the five functions with the largest totals that stay and are not inlined."""
    with empty_folder():
        run(traced, job.rounds, env=THROTTLED)
        tracer("run", "-o", "sampled", "--sample", "--", plain, job.rounds)
        recorded, sampled = report("trace"), report("sampled")
    kept = [row for row in recorded["phases"] if not row["throttled"] and row["name"] in sampled["by_name"]]
    return max(abs(row["total_ns"] / recorded["recorded_ns"] -
                   sampled["by_name"][row["name"]]["total_ns"] / sampled["sampled_ns"])
               for row in sorted(kept, key=lambda row: -row["total_ns"])[:5]) * 100


def race_builds(bench, name, folder):
    job = Job(name, bench, folder)
    hooks = run("pkg-config", "--libs", "tracer-functions").stdout.split()
    builds = {"plain": (job.gcc,), "plain-clang": (job.clang,), "pg": (job.gcc, "-pg"),
              "gcc": (job.gcc, "-finstrument-functions", *hooks),
              "clang": (job.clang, "-finstrument-functions-after-inlining", *hooks)}
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        built = dict(zip(builds, pool.map(lambda key: job.build(key, *builds[key]), builds)))
    with empty_folder():
        run(built["gcc"], job.rounds, env=THROTTLED)
        flags = tracer("filter", "--format", "gcc", "trace").stdout.split()
    rebuilt = job.build("rebuilt", *builds["gcc"], *flags)

    took = bench.race({
        "plain": job.contestant(built["plain"]),
        "plain clang": job.contestant(built["plain-clang"]),
        "throttle, gcc": job.contestant(built["gcc"], env=THROTTLED),
        "throttle, clang after inlining": job.contestant(built["clang"], env=THROTTLED),
        "rebuilt by gcc": job.contestant(rebuilt, env={"TRACER_BASE": "trace"}),
        "gcc, with every function throttled": job.contestant(
            built["gcc"], env=THROTTLED | {"TRACER_OPTIONS": "throttle=1s"}),
        "gprof's -pg": job.contestant(built["pg"]),
        "uftrace -t 10us, on the -pg build": job.contestant(
            require("uftrace"), "record", "--no-libcall", "-t", "10us", built["pg"]),
    })
    assert len(job.outputs) == 1, job.outputs
    bench.figure("a plain build by gcc", took["plain"]["wall_ns"] / 1e9, "s")
    for label in list(took)[3:]:
        plain = "plain clang" if "clang" in label else "plain"
        bench.figure(f"{label}: over the plain build", took.ratio(label, plain, "wall_ns"), "x",
                     at_most=TARGETS[name].get(label))
    for label in TARGETS[name]:
        bench.figure(f"{label}: the trace", took[label]["peak_trace_bytes"] / MIB, "MiB", at_most=32)
    if built_with("sampler"):
        for compiler, plain in ("gcc", "plain"), ("clang", "plain-clang"):
            bench.figure(f"{compiler}: the five largest shares, from sampling's at most",
                         worst_share_error(job, built[plain], built[compiler]), "pts", at_most=5)


def race_in_a_folder(bench, name):
    if not built_with("functions"):
        unavailable("built without libtracer-functions")
    with tempfile.TemporaryDirectory() as folder:
        race_builds(bench, name, folder)


def bench_duktape(bench):
    """Duktape, from the start to the finished trace."""
    race_in_a_folder(bench, "Duktape")


def bench_json(bench):
    """nlohmann JSON, from the start to the finished trace."""
    race_in_a_folder(bench, "JSON")


def bench_ocaml(bench):
    """A word counter on the standard library's own sources, all built with tracer.ppx --auto."""
    require_ocaml("tracer.ppx")
    library = Path(run("ocamlfind", "printconf", "stdlib").stdout.strip())
    modules = ["char", "list", "bytes", "string", "buffer", "array", "set", "map", "hashtbl", "queue"]
    for module in modules:
        shutil.copyfile(library / f"{module}.ml", f"{module}.ml")
    shutil.copyfile(PROGRAMS / "word_count.ml", "word_count.ml")
    build = functools.partial(run, "ocamlfind", "ocamlopt", "-w", "-a", "-linkpkg",
                              *(f"{module}.ml" for module in [*modules, "word_count"]))
    build("-o", "plain")
    build("-package", "tracer.ppx", "-ppxopt", "tracer.ppx,--auto", "-o", "timed")
    job = [bench.scaled(20), *sorted(library.glob("*.ml"))]
    assert run("./plain", 1, *job[1:]).stdout == run("./timed", 1, *job[1:], env=THROTTLED).stdout
    plain, timed = Path("plain").resolve(), Path("timed").resolve()
    took = bench.race({"plain": [plain, *job], "no tracer": [timed, *job],
                       "throttle": lambda: measure(timed, *job, env=THROTTLED)})
    bench.figure("a plain build", took["plain"]["wall_ns"] / 1e9, "s")
    bench.figure("with no tracer, over that", took.ratio("no tracer", "plain", "wall_ns"), "x")
    bench.figure("with throttle, over that", took.ratio("throttle", "plain", "wall_ns"), "x", at_most=1.5)
