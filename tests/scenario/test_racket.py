"""The Racket binding: its rackunit tests, and what only a whole process can show."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support import (BUILD, PROGRAMS, SOURCE, built_with, despite_stalls, listings, read_trace, report,
                     require, run, statistical, tracer, vite_rectangles)

SUITES = sorted(BUILD / "_build/racket/tracer/tests" / path.name
                for path in (SOURCE / "bindings/racket/tracer/tests").glob("*.rkt"))
PORTABLE = {"TRACER_RACKET_FFI": "portable"}
PAUSE = "garbage collection"


def module(body, name="program.rkt"):
    Path(name).write_text(f"#lang racket/base\n{body}\n")
    return name


def racket(*arguments, **options):
    return run("racket", *arguments, **options)


def phases(base):
    calls = read_trace(base).calls
    del calls[PAUSE]
    return calls


@pytest.mark.parametrize("env", [{}, PORTABLE], ids=["chez", "portable"])
def test_rackunit(env):
    require("otf2-print")
    run("raco", "make", *SUITES, timeout=600)
    result = run("raco", "test", "--direct", *SUITES, env=env, timeout=600)
    assert re.search(r"\b[1-9]\d* tests passed", result.stdout)
    assert result.stderr == ""


def test_the_classic_example_is_drawn_by_vite():
    racket(SOURCE / "examples/classic.rkt", "out")
    assert phases("out") == {"fact": 820, "fib": 5150}
    racket("-l", "racket/base", "-l", "tracer", "-e", '(let/tracer [_ "one"] (with-phase "a" 1))')
    assert vite_rectangles("out.otf2") > vite_rectangles("one.otf2")


def test_a_ppamltracer_program_also_writes_classic_otf():
    source = (SOURCE / "examples/classic.rkt").read_text()
    Path("old.rkt").write_text(source.replace("(require tracer)", "(require ppamltracer)"))
    racket("old.rkt", env={"PPAMLTRACER_TRACE_BASE": "out"})
    assert phases("out") == {"fact": 820, "fib": 5150}
    assert Path("out.otf").exists() == built_with("libotf")
    if built_with("libotf"):
        printed = run(require("otfprint"), "out.otf").stdout
        assert re.search(r'DefProcess: stream 0, process 1, name "main"', printed)
        assert len(re.findall(r"\bEnter: ", printed)) == sum(read_trace("out").calls.values())


def test_loading_the_binding_is_enough_to_record_the_collector():
    racket(module("(require tracer) (for ([_ 3]) (collect-garbage 'minor))"),
           env={"TRACER_BASE": "out"})
    assert read_trace("out").calls[PAUSE] >= 3


@pytest.mark.parametrize("arguments, expected", [
    ("", {"before": 1, "inside": 1}),
    ('"out"', {"before": 1, "inside": 1}),
    ('#:options "allocation"', {"inside": 1}),
])
def test_let_tracer_takes_over_the_base_of_the_environment(arguments, expected):
    racket(module(f"""(require tracer)
                      (with-phase "before" 1)
                      (let/tracer [_ {arguments}] (with-phase "inside" 1))
                      (with-phase "after" 1)"""), env={"TRACER_BASE": "out"})
    assert phases("out") == expected


def test_the_tracer_of_the_environment_goes_on_after_another():
    racket(module("""(require tracer)
                     (let/tracer [_ "other"] (with-phase "inside" 1))
                     (with-phase "after" 1)"""), env={"TRACER_BASE": "out"})
    assert (phases("other"), phases("out")) == ({"inside": 1}, {"after": 1})


@pytest.mark.parametrize("before", ["", "(place-channel-get (dynamic-place \"busy.rkt\" 'main))"],
                         ids=["alone", "with a live place"])
def test_exit_leaves_a_finished_trace(before):
    module("""(require racket/place tracer) (provide main)
              (define (main channel)
                (place-channel-put channel 'started)
                (let loop () (with-phase "busy" (sleep 0.001)) (loop)))""", "busy.rkt")
    racket(module(f"""(require racket/place tracer)
                      (let/tracer [_ "out"] {before} (with-phase "a" (exit 7)))"""), status=7)
    assert phases("out")["a"] == 1
    assert report("out")["complete"]


def test_sigterm_leaves_a_finished_trace():
    program = module("""(require tracer)
                        (let/tracer [_ "out"]
                          (with-phase "a" (displayln "inside") (flush-output) (sync never-evt)))""")
    with subprocess.Popen(["racket", program], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "inside\n"
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=120) == 1
    assert phases("out") == {"a": 1}
    assert report("out")["complete"]


@pytest.mark.parametrize("opening, env, handled", [
    ('let/tracer [_ "out"]', {}, False), ("begin", {"TRACER_BASE": "out"}, False),
    ('let/tracer [_ "out"]', {}, True), ("begin", {"TRACER_BASE": "out"}, True)])
def test_ctrl_c_marks_the_trace_unless_the_program_handles_it(opening, env, handled):
    program = module(f"""(require tracer)
                         ({opening} (with-handlers ([{"exn:break?" if handled else "not"} void])
                                      (with-phase "a" (displayln "inside") (flush-output) (sync never-evt))))""")
    with subprocess.Popen(["racket", program], stdout=subprocess.PIPE, text=True, env=os.environ | env) as process:
        assert process.stdout.readline() == "inside\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == (0 if handled else 1)
    assert phases("out") == {"a": 1} and report("out")["complete"] == handled
    assert ("was interrupted" in tracer("report", "out").stdout) != handled


def test_a_tracer_with_no_output_leaves_that_of_the_environment_alone():
    racket(module("""(require tracer)
                     (with-phase "whole"
                       (let/tracer [_ #:options "output=none"] (with-phase "private" 1))
                       (with-phase "after" 1))"""), env={"TRACER_BASE": "out"})
    assert [each.path for each in read_trace("out").named("after")] == [("whole", "after")]
    assert phases("out") == {"whole": 1, "after": 1} and report("out")["unclosed"] == 0


def test_raco_test_keeps_the_trace_of_each_file():
    files = [module(f'(require tracer) (with-phase "{name}" (void))', f"{name}.rkt") for name in "ab"]
    run("raco", "test", *files, env={"TRACER_BASE": "out"})
    tracer("merge", "-o", "both", *Path().glob("out.*.otf2"))
    assert phases("both") == {"a": 1, "b": 1}
    run("raco", "test", files[0], env={"TRACER_BASE": "one"})
    assert phases("one") == {"a": 1}


GREEN = """(require tracer)
           (define (spin n) (for/fold ([a 0]) ([i (in-range n)]) (bitwise-xor (+ a i) 7)))
           (for-each thread-wait
                     (cons (thread (λ () (with-phase "big" (spin 240000000))))
                           (for/list ([_ 40]) (thread (λ () (with-phase "small" (spin 2000000)))))))"""


@despite_stalls
def test_green_threads_are_ranked_by_their_own_running_times():
    racket(module(GREEN), env={"TRACER_BASE": "out", "TRACER_OPTIONS": "cpu-time"})
    big, small = (report("out")["by_name"][name]["counters"]["cpu_ns"] for name in ("big", "small"))
    with statistical():
        assert big / (big + small) == pytest.approx(0.75, abs=0.05)
    printed = tracer("report", "out").stdout
    assert re.search(r"CPU %\nbig .*Self CPU %[^\n]*\nbig ", printed, re.DOTALL) and "turns" not in printed


def test_without_running_times_the_report_says_that_totals_include_other_turns():
    racket(module(GREEN), env={"TRACER_BASE": "out"})
    assert "totals include other threads' turns" in " ".join(tracer("report", "out").stdout.split())
    assert "option cpu-time" in tracer("report", "--sort", "cpu", "out", status=1).stderr


@despite_stalls
@pytest.mark.parametrize("late", ["(dynamic-require 'tracer #f) (collect-garbage 'minor)", ""], ids=["late", "never"])
def test_the_native_sampler_finds_the_collector_whenever_the_binding_is_loaded(late):
    program = module(f"""(define kept (for/list ([i 6000000]) (vector i i))) {late}
                         (display (/ (current-gc-milliseconds) 1.0 (current-process-milliseconds)))""")
    said = tracer("run", "-o", "out", "--sample", "--", "racket", program)
    result = report("out")
    with statistical():
        assert result["sampled_gc_overhead"] == pytest.approx(float(said.stdout), abs=0.12)
    assert result["gc_ns"] == result["sampled_gc_ns"]
    with statistical():
        assert ("of the collector's pauses were recorded" in said.stderr) == bool(late)


def test_check_syntax_sees_a_traced_library_as_a_plain_one():
    def annotations(spec, use='(string-split "a b")'):
        text = Path(module(f'(require {spec})\n{use}')).read_text()
        printed = racket("-l", "racket/base", "-l", "drracket/check-syntax", "-e", """
            (for ([each (show-content (path->complete-path "program.rkt"))])
              (printf "~a ~a ~a\n" (vector-ref each 0) (vector-ref each 1) (vector-ref each 2)))""").stdout
        return {(kind, text[int(start):int(end)])
                for kind, start, end in re.findall(r"(?m)^syncheck:(add-unused\S+|add-docs\S+) (\d+) (\d+)$", printed)
                if "string" in text[int(start):int(end)]}
    assert annotations("tracer (traced-in racket/string)") == annotations("racket/string")
    assert ("add-unused-require", "racket/string") in annotations("tracer (traced-in racket/string)", "")


def test_the_fast_path_is_found():
    assert racket("-l", "racket/base", "-l", "tracer/private/fast-path", "-e", "(and fast-path? #t)").stdout == "#t\n"


def test_macros_are_timed_under_parallel_make():
    module("""(require (for-syntax racket/base tracer)) (provide one)
              (define-syntax (one form) (with-phase "expand one" #'1))""", "language.rkt")
    run("raco", "make", "language.rkt")
    users = [module('(require "language.rkt") (list (one) (one))', f"user{index}.rkt")
             for index in range(6)]
    run("raco", "make", "-j", 2, *users, env={"TRACER_BASE": "out"})
    trace = read_trace("out")
    assert trace.calls["expand one"] == 12
    assert len(trace.lanes) <= 6
    # Hooks installed for each instance of the module would record each pause inside itself.
    assert not any(PAUSE in each.path[:-1] for each in trace.slices)
    assert list(Path().glob("out.*.otf2")) == []


def test_many_short_threads_take_few_lanes_and_flat_memory():
    printed = racket(PROGRAMS / "short_threads.rkt", 1000, env={"TRACER_BASE": "out"}).stdout
    figures = {name: float(value) for name, value in map(str.split, printed.splitlines())}
    assert figures["late_heap"] - figures["early_heap"] < 1 << 20
    assert figures["late_resident_kib"] - figures["early_resident_kib"] < 16 << 10

    events = run(require("otf2-print"), "-A", "-Werror", "out.otf2").stdout
    assert len(re.findall(r'^ENTER .*"finished"', events, re.MULTILINE)) == 90_000
    assert len(re.findall(r'^ENTER .*"killed"', events, re.MULTILINE)) == 10_000
    assert len(re.findall(r"^LOCATION ", events, re.MULTILINE)) <= 256
    result = report("out")
    assert (result["unclosed"], result["stray_ends"], result["lost_events"]) == (10_000, 0, 0)


def test_the_example_times_racket_compiling_its_own_modules():
    collects = racket("-n", "-l", "racket/base", "-l", "setup/dirs", "-e",
                      "(display (find-collects-dir))").stdout
    files = sorted(str(path) for path in Path(collects, "s-exp/lang").glob("*.rkt"))
    files += sorted(str(path) for path in Path(collects, "json").glob("*.rkt"))
    racket(SOURCE / "examples/compile-collection.rkt", "s-exp/lang", "json",
           env={"TRACER_BASE": "out"})
    trace = read_trace("out")
    assert [trace.calls[step] for step in ("read", "expand", "compile")] == [len(files)] * 3
    assert trace.named("expand")[-1].path == ("json", "compile-module", "expand")
    annotations = [event.string for events in trace.events.values() for event in events
                   if type(event).__name__ == "ParameterString"]
    assert annotations == files
    assert (report("out")["by_name"]["compile-module"]["counters"]["source"]
            == sum(Path(file).stat().st_size for file in files))


def test_the_listings_of_the_docs_run():
    Path("words.rkt").write_text(listings("docs/racket.md", "racket")[0])
    run("sh", "-ec", listings("docs/racket.md", "sh")[1])
    assert phases("out") == {"read": 1, "count-words": 2, "string-split": 2}
    assert report("out")["by_name"]["read"]["counters"]["words"] == 6
    library = report("out", "--by", "group")["by_name"]["racket/string"]
    assert library["total_ns"] == sum(each.duration
                                      for each in read_trace("out").named("string-split"))


def test_the_readmes_phase():
    Path("work.rkt").write_text(listings("README.md", "racket")[0])
    run("racket", "work.rkt", env={"TRACER_BASE": "out"})
    assert phases("out") == {"work": 1}
