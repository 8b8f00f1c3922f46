"""`tracer compare`, on commands that keep a log of their runs."""

import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from support import SANITIZER, compile_c, listings, report, require, run, tracer, wait_until
from support.sampling import flags_for, needs_sampler
from support.terminal import on_terminal


def command(letter, words="A( )A"):
    return f"printf {letter} >>log; {shlex.quote(str(compile_c('script')))} \"$TRACER_BASE\" '' {shlex.join(words.split())}"


def compare(*arguments, **options):
    return json.loads(tracer("compare", "--format", "json", *arguments, **options).stdout)


@pytest.fixture(autouse=True)
def temporary(fresh_start, monkeypatch):
    """Nothing may be left in $TMPDIR."""
    compile_c("script")
    folder = Path("temporary").absolute()
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield
    assert list(folder.glob("tracer-??????")) == []


def test_after_a_warm_up_each_round_has_both_and_each_goes_first_as_often():
    result = compare("--runs", 20, command("o", "A( +n=1 )A"), command("n", "A( +n=3 )A"))
    warm_up, *rounds = re.findall("..", Path("log").read_text())
    assert sorted(warm_up) == ["n", "o"] and sorted(rounds) == ["no"] * 10 + ["on"] * 10
    assert (result["runs_before"], result["runs_after"]) == (20, 20)
    assert result["run"]["counters"]["n"]["percent"] == pytest.approx(200)


def test_the_runs_that_showed_the_noise_do_not_count():
    result = compare("--metric", "n", command("o", "+n=1"), command("n", "+n=1"))
    assert (result["runs_before"], len(Path("log").read_text())) == (6, 2 * (1 + 4 + 6))


def test_noise_gets_more_runs():
    noisy = command("o", "").rstrip() + " +n=$((100 + $(wc -c <log) * 37 % 64))"
    assert compare("--metric", "n", noisy, noisy)["runs_before"] > 6


def test_the_gate_gives_the_exit_status():
    done = tracer("compare", "--runs=2", "--metric=n", "--fail-above=10", command("o", "+n=10"), command("n", "+n=12"), status=3)
    assert done.stdout.startswith("Up in n: 10 before and 12 after, +20.0%.") and done.stderr == ""


@pytest.mark.parametrize("line, complaint", [
    ("echo said; echo complained >&2; exit 7", "failed, with the exit status 7"),
    ("echo said; echo complained >&2; kill -TERM $$", "was ended by a signal: Terminated"),
    ("echo said; echo complained >&2", "recorded nothing; for a program that has no phases, add --sample"),
])
def test_a_command_that_fails_stops_it_with_its_output(line, complaint):
    done = tracer("compare", command("o"), line, status=1)
    assert done.stderr.startswith("said\ncomplained\n") and f"`{line}` {complaint}" in done.stderr
    assert done.stdout == "" and (not Path("log").exists() or Path("log").read_text() == "o")


def test_a_crash_that_the_shell_hides_does_not_pass():
    result = compare("--runs=2", "--fail-above=5", command("o"), command("n", "A( _exit") + "; true", status=1)
    assert [run["trace"] for run in result["unfinished"]] == ["new run 1", "new run 2"]


def test_kept_traces_are_this_comparisons_alone():
    for runs in 3, 2:
        result = compare("--runs", runs, "-o", "kept", "--options", "skip=B", command("o"), command("n", "A( B( )B )A"))
    old, new = (sorted(Path("kept", side).glob("*.otf2")) for side in ("old", "new"))
    assert [path.name for path in old + new] == ["1.otf2", "2.otf2"] * 2
    assert list(report(new[0])["by_name"]) == ["A"]
    assert json.loads(tracer("diff", "--format", "json", *old, "--vs", *new).stdout) == result


def test_a_terminal_gets_a_bar_that_is_gone_by_the_answer():
    shown = on_terminal("sh", "-c", 'tracer compare --runs 2 "$0" "$0" 2>&1', command("o"))
    assert re.search(r"\[#{15} {15}\] 2/4 comparing", shown) and re.search(r"\r\x1b\[K(No|Faster|Slower)", shown)


def test_a_signal_ends_it_and_its_command():
    with subprocess.Popen(["tracer", "compare", *["echo $$ >pid.new; mv pid.new pid; exec sleep 600"] * 2]) as process:
        wait_until(Path("pid").exists)
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_a_run_that_was_suspended_is_made_again():
    """The third run has tracer continued, as `fg` does."""
    line = command("x") + '; if [ "$(cat log)" = xxx ]; then kill -CONT "$(cat pid)"; fi'
    run("sh", "-c", 'echo $$ >pid; exec tracer compare --runs 2 "$0" "$0"', line)
    assert Path("log").read_text() == "x" * 7


def test_a_gate_that_could_judge_nothing_has_not_passed():
    assert compare("--runs=1", "--fail-above=5", command("o"), command("n"))["passed"] is None


def test_a_terminal_gets_long_names_shortened():
    shown = on_terminal("tracer", "compare", "--runs=2", *[command("o", "n" * 900 + "( )" + "n" * 900)] * 2)
    assert "nnn" in shown and "n" * 300 not in shown


@pytest.mark.parametrize("arguments, complaint", [
    ("./old", "two commands are needed"), ("./old input ./new input", "each in quotes; there are 4"),
    ("--runs 0 a b", "--runs takes"), ("--rate 5 a b", "go with --sample"), ("--min-change soon a b", "soon"),
])
def test_wrong_usage_says_what_is_wrong(arguments, complaint):
    assert complaint in tracer("compare", *arguments.split(), status=2).stderr


@needs_sampler
@pytest.mark.skipif(bool(SANITIZER), reason="the programs are not ours")
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_function_is_compared_with_itself_where_it_is_inlined(compiler):
    Path("hash.cpp").write_text("""
        static inline unsigned mix(unsigned x) { for (int i = 0; i < 200; i++) x = x * 2654435761u ^ x >> 13; return x; }
        int main(int count, char **) { unsigned sum = count; for (int i = 0; i < 300000; i++) sum = mix(sum + i); return sum == 1; }""")
    for level in "O0", "O2":
        run(require(compiler), "-g", f"-{level}", "-o", f"hash-{level}", "hash.cpp")
    assert "mix" not in run("nm", "hash-O2").stdout
    result = compare("--runs=2", "--sample", *flags_for("perf"), "./hash-O0", "./hash-O2")
    [mix] = (phase for phase in result["phases"] if "mix" in phase["name"])
    assert (mix["name"], mix["presence"]) == ("mix(unsigned int)", "both")
    [main] = (phase for phase in result["phases"] if phase["name"] == "main")
    assert mix["self_ns"]["after"] > 0.8 * main["total_ns"]["after"]


@pytest.mark.skipif(bool(SANITIZER), reason="the page's commands use no sanitizer")
def test_the_manuals_commands():
    Path("job.c").write_text(listings("docs/diff.md", "c")[0])
    printed = run("sh", "-ec", "".join(listings("docs/diff.md", "sh", "Comparing runs") + listings("docs/diff.md", "sh", "Traces that you have"))).stdout
    assert len(re.findall("^Faster: ", printed, re.MULTILINE)) == 2
