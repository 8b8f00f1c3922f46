"""examples/compiler: a compiler that traces itself and the code that it emits."""

import re
import shutil
from pathlib import Path

import pytest

from support import SOURCE, compile_c, read_trace, report, require, run


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A compiled copy, since the source may be read-only."""
    copy = shutil.copytree(SOURCE / "examples/compiler", tmp_path_factory.mktemp("tiny") / "compiler")
    copy.chmod(0o755)
    run(require("raco"), "make", copy / "tinyc.rkt")
    return copy


def test_the_script_ends_in_a_diff_that_shows_the_calls_saved(example):
    printed = run(example / "compare.sh", "out").stdout

    divisors = [0] * 3001
    for d in range(1, 3001):
        for multiple in range(d, 3001, d):
            divisors[multiple] += 1
    assert f"both answer {sum(count > divisors[3000] for count in divisors)})" in printed
    assert re.search(r"divisors \[function\]\n.*\n.*\n  calls +5998 +3000 +-50.0% \*", printed)

    passes = {"read-forms", "parse-program", "emit-program"}
    assert passes | {"hoist-invariant-calls"} <= set(read_trace("out/compiling-hoisted").calls)
    assert "hoist-invariant-calls" not in read_trace("out/compiling-plain").calls

    lines = (example / "divisors.tiny").read_text().splitlines()
    rows = report("out/runs/new/1")["by_name"]
    assert rows["rivals"]["file"].endswith("divisors.tiny")
    assert lines[rows["rivals"]["line"] - 1] == "(define (rivals n)"
    assert lines[rows["rivals: loop over m"]["line"] - 1].strip() == "(sum (m 1 n)"


def test_the_optimizer_makes_no_call_that_the_program_would_not(example):
    Path('λ "p".tiny').write_text("""
        (define (quotient/λ a b) (/ a b))
        (define (main)
          (+ (+ (sum (i 0 0) (quotient/λ 1 0))
                (sum (i 0 4) (if (< i 0) (quotient/λ 1 0) (let (i (* i 2)) (quotient/λ i 2)))))
             (sum (i 1 4) (sum (j 0 5) (+ (quotient/λ 12 i) (let (k j) (quotient/λ k 1)))))))""")
    Path("p.c").write_text(run("racket", example / "tinyc.rkt", 'λ "p".tiny').stdout)
    answer = run(compile_c("p.c"), env={"TRACER_BASE": "trace"}).stdout
    assert int(answer) == (0 + 1 + 2 + 3) + 5 * (12 + 6 + 4) + 3 * (0 + 1 + 2 + 3 + 4)
    row = report("trace")["by_name"]["quotient/λ"]
    assert (row["calls"], row["file"]) == (4 + 3 + 15, 'λ "p".tiny')


def test_a_mistake_is_reported_with_its_line(example):
    Path("bad.tiny").write_text("(define (main)\n  (+ 1 x))")
    complaint = run("racket", example / "tinyc.rkt", "bad.tiny", status=1).stderr
    assert "bad.tiny:2:" in complaint and "no such variable" in complaint
