"""The OCaml binding's three ways to time a phase."""

from harness import PROGRAMS
from support.ocaml import compile_ocaml, require_ocaml

WAYS = {"running": "with_phase_running", "annotated": "an annotated function",
        "landmark": "Landmark.enter with exit"}
MODES = {"on": ("", 1.15), "allocation": (", with allocation", 1.8), "off": (", off", 0.15)}


def bench_pairs(bench):
    """An empty phase in native OCaml."""
    require_ocaml("tracer.ppx")
    pairs = compile_ocaml(PROGRAMS / "ocaml_pairs.ml", packages="tracer.ppx,unix")
    count = bench.scaled(10_000_000)
    took = bench.race({(way, mode): [pairs, way, mode, count] for mode in MODES for way in WAYS})
    for mode, (suffix, target) in MODES.items():
        for way, label in WAYS.items():
            bench.figure(label + suffix, took.in_floors((way, mode)), "F", at_most=target)
    words = max(took[way, mode]["worst_words"] for mode in MODES for way in WAYS)
    bench.figure("allocated by all the pairs of a run, at worst", words, "words", at_most=0)


def bench_lwt(bench):
    """What a span adds to a promise that is resolved after it is returned."""
    require_ocaml("tracer.lwt")
    promises = compile_ocaml(PROGRAMS / "ocaml_promises.ml", packages="tracer.lwt,unix")
    took = bench.race({way: [promises, way, bench.scaled(3_000_000)] for way in ("finalize", "with_phase")})
    bench.figure("a bare Lwt.finalize", took.in_floors("finalize"), "F")
    bench.figure("what Tracer_lwt.with_phase adds to that", took.in_floors("with_phase") - took.in_floors("finalize"),
                 "F", at_most=4)
