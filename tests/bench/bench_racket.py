"""Recording from Racket, beside the binding that one would write first."""

import collections
import re
from pathlib import Path

from harness import MIB, PROGRAMS, measure
from support import BUILD, report, require, run, unavailable
from support import PROGRAMS as SCENARIO_PROGRAMS

PAIRS = 10_000_000
UNNAMED = "", "(Racket itself)", "(ended threads and the scheduler)"


def racket():
    if not (BUILD / "_build/racket/stamp").exists():
        unavailable("the Racket binding is not built")
    return require("racket")


def recording(form, pairs, **options):
    """A contestant that records, and then proves that nothing was lost."""
    def contestant():
        figures = measure(racket(), PROGRAMS / "pairs.rkt", form, pairs, **options)
        assert report("trace")["by_name"]["work"]["calls"] == pairs
        return figures
    return contestant


def bench_pair(bench):
    """An empty phase, ten million times, with none lost."""
    pairs = bench.scaled(PAIRS)
    targets = {"with-phase-running": 2.0, "with-phase": 2.2, "with-phase, with no tracer": 0.5}
    contestants = {
        "with-phase-running": recording("with-phase-running", pairs),
        "with-phase": recording("with-phase", pairs),
        "with-phase, with no tracer": [racket(), PROGRAMS / "pairs.rkt", "no-tracer", pairs],
        "with-phase-running, falling back to _fun":
            recording("with-phase-running", pairs, env={"TRACER_RACKET_FFI": "portable"}),
        "a plain binding, of _fun and with-handlers": recording("plain", pairs),
    }
    took = bench.race(contestants)
    for name in contestants:
        bench.figure(f"pair: {name}", took.in_floors(name), "F", at_most=targets.get(name))


def bench_threads(bench):
    """100,000 short threads, 100 at a time, a tenth of them killed inside a phase."""
    batches = bench.scaled(1000)
    few, many = (measure(racket(), SCENARIO_PROGRAMS / "short_threads.rkt", count,
                         env={"TRACER_BASE": "trace"}) for count in (batches, 4 * batches))
    bench.figure("a thread, with its track and its phase", few["thread_ns"] / 1e3, "us")
    bench.figure("peak memory", few["peak_bytes"] / MIB, "MiB")
    bench.figure("peak memory, with four times the threads", many["peak_bytes"] / MIB, "MiB")


def collection_file(name, *collection):
    words = " ".join(f'"{word}"' for word in (name, *collection))
    return run(racket(), "-n", "-l", "racket/base", "-e", f"(display (collection-file-path {words}))").stdout


def hottest(times):
    """The five with most time. Each tool has its own name for time that is in no function."""
    return [name for name, _ in times.most_common() if name not in UNNAMED][:5]


def self_times_of_raco_profile(text):
    """By function. One that has no name goes by its line."""
    times = collections.Counter()
    for ms, name, rest in re.findall(r"^ *\[\d+\] +\d+\(.*?\) +(\d+)\(.*?\) +(body of \S+|\S+)(.*)", text, re.MULTILINE):
        line = re.search(r":(\d+):\d+$", rest)
        is_its_own = "profile-lib" in rest or "raco-utils" in rest
        times["" if is_its_own else f"line {line[1]}" if name == "???" and line else name] += int(ms)
    return times


def self_times_of_ours(base):
    """The same. As there, a function's own time includes the collections that it called for."""
    nodes = {node["id"]: node for node in report(base)["tree"] if node["kind"] == "sampled"}
    times = collections.Counter()
    for node in nodes.values():
        owner = nodes[node["parent"]] if node["name"] == "garbage collection" else node
        times[re.sub(r"^lambda at .*:", "line ", owner["name"])] += node["self_ns"] / 1e6
    return times


def bench_sampler(bench):
    """`raco tracer --sample` beside `raco profile`, at 1,000 samples a second, from start to report."""
    programs = {
        "Redex": [PROGRAMS / "r6rs.rkt"],
        "Scribble": [collection_file("run.rkt", "scribble"), "--text",
                     collection_file("style.scrbl", "scribblings", "style")],
    }
    for name, program in list(programs.items())[-bench.scaled(len(programs)):]:
        times = collections.defaultdict(collections.Counter)

        def theirs():
            with open("profile.txt", "w") as output:
                figures = measure("raco", "profile", "--delay", "0.001", *program, stdout=output)
            times["theirs"] += self_times_of_raco_profile(Path("profile.txt").read_text())
            return figures

        def ours():
            figures = measure("raco", "tracer", "--sample", *program)
            times["ours"] += self_times_of_ours("trace")
            return figures

        took = bench.race({"plain": [racket(), *program], "theirs": theirs, "ours": ours}, rounds=min(5, bench.rounds))
        slowdown = took.ratio("theirs", "plain", "wall_ns")
        bench.figure(f"{name}: raco profile, over a plain run", slowdown, "x")
        bench.figure(f"{name}: raco tracer --sample", took.ratio("ours", "plain", "wall_ns"), "x",
                     at_most=round(slowdown, 2))
        print(*(f"    {tool}: {', '.join(hottest(times[tool]))}" for tool in times), sep="\n")
        bench.figure(f"{name}: of the five hottest functions, the same",
                     len(set(hottest(times["ours"])) & set(hottest(times["theirs"]))), "", at_least=5)
