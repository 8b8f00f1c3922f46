"""Spans and messages."""

import json
from pathlib import Path

from harness import MIB, measure, program


def links(kind, count, at_once):
    """A contestant that records so many, and then proves that nothing was lost."""
    def contestant():
        figures = measure(program("links"), kind, count, at_once)
        with open("report.json", "w") as out:
            reading = measure("tracer", "report", "--format", "json", "trace", stdout=out)
        result = json.loads(Path("report.json").read_text())
        rows = [row["calls"] for row in result["phases"] if row["name"] == "work"]
        assert rows + [row["messages"] for row in result["channels"]] == [count]
        return figures | {"report_ns": reading["wall_ns"] / count, "peak_report_bytes": reading["peak_bytes"],
                          "lanes": len(list(Path("trace").glob("*.evt"))),
                          "bytes": sum(file.stat().st_size for file in Path("trace").iterdir()) / count}
    return contestant


def bench_cost(bench):
    """A million without a break, and a burst that the backlog holds, a hundred open at a time."""
    sizes = {"": bench.scaled(1_000_000), " in a burst": bench.scaled(100_000)}
    took = bench.race({kind + how: links(kind, count, 100)
                       for kind in ("spans", "messages") for how, count in sizes.items()})
    for how in sizes:
        bench.figure(f"a span{how}", took.in_floors("spans" + how), "F", at_most=2.5)
        bench.figure(f"a send or a receive{how}", took.in_floors("messages" + how) / 2, "F", at_most=1)


def bench_crowd(bench):
    """Ten million, with a hundred thousand open or in flight at once."""
    kinds = "spans", "messages"
    took = bench.race({kind: links(kind, bench.scaled(10_000_000), bench.scaled(100_000)) for kind in kinds}, rounds=1)
    for kind in kinds:
        bench.figure(f"{kind}: peak memory of the program", took[kind]["peak_bytes"] / MIB, "MiB", at_most=64)
        bench.figure(f"{kind}: peak memory of report", took[kind]["peak_report_bytes"] / MIB, "MiB", at_most=64)
        for label, figure in ("recording", "pair_ns"), ("the close", "close_ns"), ("report", "report_ns"):
            bench.figure(f"{kind}: {label}, for each", took.in_floors(kind, figure), "F")
        bench.figure(f"{kind}: the archive, for each", took[kind]["bytes"], "bytes")
    bench.figure("spans: lanes", took["spans"]["lanes"], "", at_most=256)
