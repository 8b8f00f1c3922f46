"""The compiler writer's loop: following a build, reading Chrome JSON, and comparing."""

import json
import re
from pathlib import Path

from harness import MIB, measure
from support import SOURCE, run


def bench_processes(bench):
    """This project's own `make -j2`, plain and under `tracer run --processes`."""
    folder = Path("build").resolve()
    folder.mkdir()
    run(SOURCE / "configure", "--disable-racket", "--disable-ocaml", cwd=folder)
    make = ["make", "-C", folder, "-j2", *([] if bench.scale >= 0.1 else ["libtracer/base/text.lo", "tools/common/cli.lo"])]

    def build(*prefix):
        def once():
            run("make", "-C", folder, "mostlyclean")
            with open("said", "w") as said:
                figures = measure(*prefix, *make, stderr=said, env={"MAKEFLAGS": ""})
            slowest.update(re.findall(r"^Source file .*\n\S*?([^/ ]+) ", Path("said").read_text(), re.MULTILINE))
            return figures
        return once

    slowest = set()
    took = bench.race({"plain": build(), "followed": build("tracer", "run", "--processes", "--")})
    assert slowest
    bench.figure("a plain build", took["plain"]["wall_ns"] / 1e9, "s")
    bench.figure(f"under --processes, which names {', '.join(sorted(slowest))}",
                 100 * (took.ratio("followed", "plain", "wall_ns") - 1), "%", at_most=3)


def write_chrome_json(path, size):
    """Complete events with arguments on 16 threads, children first, among spans, flows and counters."""
    steps = 0
    with open(path, "w") as out:
        out.write('{"traceEvents":[\n')
        while out.tell() < size:
            for step in range(steps, steps + 100):
                place, ts = f'"pid":1,"tid":{step % 16}', step * 7919 % 10_000_019 * 10
                out.write(
                    f'{{{place},"ph":"X","ts":{ts + 1}.25,"dur":2,"cat":"passes","name":"pass {step % 200}",'
                    f'"args":{{"detail":"function number {step}"}}}},\n'
                    f'{{{place},"ph":"X","ts":{ts},"dur":9,"cat":"driver","name":"step"}},\n'
                    f'{{{place},"ph":"b","ts":{ts},"id":"{step:#x}","cat":"net","name":"request"}},\n'
                    f'{{{place},"ph":"e","ts":{ts + 500},"id":"{step:#x}","cat":"net","name":"request"}},\n'
                    f'{{{place},"ph":"s","ts":{ts + 2},"id":{step},"cat":"queue","name":"post"}},\n'
                    f'{{{place},"ph":"f","ts":{ts + 8},"id":{step},"cat":"queue","name":"post"}},\n'
                    f'{{{place},"ph":"C","ts":{ts},"name":"heap","args":{{"used":{step}}}}},\n')
            steps += 100
        out.write("{}]}")
    return steps


def bench_chrome(bench):
    """A gigabyte of Chrome JSON, in no order of time."""
    path = Path("big.json").resolve()
    steps = write_chrome_json(path, bench.scaled(10**9))

    def report():
        with open("report.json", "w") as out:
            figures = measure("tracer", "report", "--format", "json", path, stdout=out)
        calls = {row["name"]: row["calls"] for row in json.loads(Path("report.json").read_text())["phases"]}
        assert (calls["step"], calls["request"]) == (steps, steps)
        return figures

    took = bench.race({"report": report, "convert": ["tracer", "convert", "--to", "otf2", "-o", "out", path]},
                      rounds=min(bench.rounds, 2))
    for name in "report", "convert":
        bench.figure(f"{name}: speed", path.stat().st_size / 1e6 / (took[name]["wall_ns"] / 1e9), "MB/s")
        bench.figure(f"{name}: peak memory", took[name]["peak_bytes"] / MIB, "MiB", at_most=128)


def bench_namesakes(bench):
    """`tracer diff` of one name in four times as many groups. Quadratic would be 16 times."""
    def differ(groups):
        path = Path(f"{groups}.json").resolve()
        path.write_text(json.dumps([{"ph": "X", "name": "run", "cat": f"g{n}", "ts": n, "dur": 1} for n in range(groups)]))
        return ["tracer", "diff", path, "--vs", path]

    groups = 4 * bench.scaled(20_000)
    took = bench.race({"many": differ(groups), "few": differ(groups // 4)})
    bench.figure(f"{groups // 4:,} groups", took["few"]["wall_ns"] / 1e9, "s")
    bench.figure("four times as many, over that", took.ratio("many", "few", "wall_ns"), "x", at_most=6)
