"""Recording from Racket, beside the binding that one would write first."""

from harness import MIB, PROGRAMS, measure
from support import BUILD, report, require, unavailable
from support import PROGRAMS as SCENARIO_PROGRAMS

PAIRS = 10_000_000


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
