"""`tracer stats`, `tracer top` and the option metrics=, on a server that is running."""

import contextlib
import http.client
import json
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from support import compile_c, listings, report, require, run, tracer, wait_until
from support.script import script
from support.terminal import AWKWARD_NAMES, AWKWARD_TEXTS, on_terminal, width


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(options="", *names):
    with started(compile_c("monitored"), options, *names, stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        wait_until(lambda: any(phase["name"] == "serve" for phase in stats()["phases"]))
        # Just after the start, its one pause is most of the run, and Nagios is rightly warned.
        wait_until(lambda: stats()["gc_overhead"] < 0.4)
        yield process


@pytest.fixture
def server():
    with serving() as process:
        yield process


def finish(process):
    process.stdin.close()
    assert process.wait(60) == 0


def stats():
    return json.loads(tracer("stats", "--format", "json", "trace").stdout)


def samples(text, trace="trace"):
    """Prometheus text, as {(name, label's text, ...): value} with the labels sorted by key.

    The series of other traces are left out, and so is the label that tells them apart."""
    result = {}
    for name, labels, value in re.findall(r"^(\w+)(?:\{(.*)\})? (\S+)$", text, re.MULTILINE):
        texts = {key: json.loads(f'"{label}"', strict=False)
                 for key, label in sorted(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels))}
        if name.startswith("tracer_") and texts.pop("trace") != str(Path.cwd() / trace):
            continue
        key = (name, *texts.values())
        assert key not in result
        result[key] = float(value)
    return result


def scrape():
    return samples(tracer("stats", "trace").stdout)


def nagios(*limits, status):
    output = tracer("stats", "--format", "nagios", *limits, "trace", status=status).stdout
    assert output.count("\n") == 1 and output.count("|") <= 1 and len(output) <= 4096
    return output.rstrip("\n")


def test_a_fifth_in_pauses_reads_as_a_fifth_live_and_afterwards(server):
    wait_until(lambda: stats()["duration_ns"] > 3e9)
    wait_until(lambda: abs(scrape()["tracer_gc_overhead_ratio",] - 0.2) < 0.01, timeout=20)
    finish(server)
    result = report("trace")
    assert result["gc_ns"] / result["duration_ns"] == pytest.approx(0.2, abs=0.02)


def test_phases_of_one_name_add_up_beside_counters_and_gauges(server):
    figures = scrape()
    assert figures["tracer_phase_calls_total", "boot", "load"] == 2
    assert figures["tracer_amount_total", "read", "bytes"] == 42
    assert figures["tracer_value", "queue", ""] == 2.5
    assert figures["tracer_gc_pauses_total", "gc", "major"] >= 1
    assert figures["tracer_lost_events_total",] == 0
    assert figures["tracer_last_update_timestamp_seconds",] == pytest.approx(time.time(), abs=60)
    assert [phase["calls"] for phase in stats()["phases"] if phase["name"] == "load"] == [2]

    hung = ("tracer_phase_seconds_total", "", "lock")
    wait_until(lambda: scrape()[hung] > figures[hung])


@pytest.mark.parametrize("ending, complete", [(finish, True), (subprocess.Popen.kill, False)])
def test_a_monitor_can_tell_that_the_process_is_gone(server, ending, complete):
    assert scrape()["tracer_up",] == 1 and stats()["up"]
    ending(server)
    server.wait()
    assert scrape()["tracer_up",] == 0
    assert scrape()["tracer_phase_calls_total", "boot", "load"] == 2
    assert (stats()["up"], stats()["complete"]) == (False, complete)
    assert nagios(status=2).startswith("TRACER CRITICAL - the process is gone")


def test_nagios_states_follow_the_limits(server):
    assert nagios("--warn", "90", "--crit", "95", status=0).startswith("TRACER OK - GC overhead")
    assert nagios("--warn", "0.01%", "--crit", "95", status=1).startswith("TRACER WARNING")
    line = nagios("-w", "0.01", "-c", "0.02", status=2)
    assert re.match(r"TRACER CRITICAL .* \| gc_overhead=[\d.]+%;0.01;0.02;0;100 ", line)
    assert " 'calls/boot/load'=2c" in line and " 'counter/read'=42c" in line
    assert "nagios" in tracer("stats", "--format", "json", "--warn", "1", "trace", status=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    ("--format nagios --bogus trace", "--bogus"), ("--bogus --format=nagios trace", "--bogus"),
    ("-w 1O -c 50 trace", "'1O'"), ("--format nagois -c 50 trace", "'nagois'"),
    ("--format nagios", "TRACE is missing"), ("trace --warn", "--warn needs a value"),
    ("-w 50 -c 10 trace", "--warn 50 must not be above --crit 10")])
def test_a_mistyped_check_is_unknown_to_nagios(arguments, cause):
    (line,) = tracer("stats", *arguments.split(), status=3).stdout.splitlines()
    assert line.startswith("TRACER UNKNOWN - ") and cause in line


def test_no_trace_is_unknown_to_nagios_and_a_failure_to_others():
    assert nagios(status=3).startswith("TRACER UNKNOWN")
    assert tracer("stats", "trace", status=1).stdout == ""
    assert "trace" in tracer("top", "trace", status=1).stderr


def test_names_stay_text_for_every_monitor():
    with serving("", *AWKWARD_NAMES, *(f"{n:0100}" for n in range(100))):
        text = tracer("stats", "trace").stdout
        checked = run(require("promtool"), "check", "metrics", input=text)
        assert checked.stdout + checked.stderr == ""
        assert all(samples(text)["tracer_phase_calls_total", name, name] == 1
                   for name in AWKWARD_TEXTS)
        assert set(AWKWARD_TEXTS) <= {phase["name"] for phase in stats()["phases"]}

        figure = r" ('[^'=\x00-\x1f]+'|\w+)=-?[\d.]+[%sc]?(;[\d.]*)*"
        assert re.fullmatch(f"({figure})+", nagios(status=0).split("|")[1])
        assert "\x1b" not in on_terminal("tracer", "stats", "trace")
        assert "\x1b" not in tracer("top", "trace").stdout


def exported(port, trace="trace"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        connection.request("GET", "/metrics")
        return samples(connection.getresponse().read().decode(), trace)
    return {}


@contextlib.contextmanager
def node_exporter():
    """Serves the metrics files of this folder, on the port that it yields."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    exporter = [require("prometheus-node-exporter"), f"--web.listen-address=127.0.0.1:{port}",
                "--collector.disable-defaults", "--collector.textfile",
                f"--collector.textfile.directory={Path.cwd()}"]
    with started(*exporter):
        yield port


def test_one_exporter_tells_programs_apart():
    script("A( )A", base=b'odd "\xff', options="metrics=odd.prom")
    script("A( )A A( )A", base="", options="output=none,metrics=no-base.prom")
    with node_exporter() as port:
        assert wait_until(lambda: exported(port))["node_textfile_scrape_error",] == 0
        assert exported(port, 'odd "\ufffd')["tracer_phase_calls_total", "", "A"] == 1
        assert exported(port, "no-base.prom")["tracer_phase_calls_total", "", "A"] == 2


def test_a_node_exporter_serves_the_metrics_file():
    calls = ("tracer_phase_calls_total", "", "serve")
    with serving("metrics=app.prom", *AWKWARD_NAMES) as server, node_exporter() as port:
        first = wait_until(lambda: exported(port).get(calls))
        wait_until(lambda: exported(port)[calls] > first)
        figures = exported(port)
        assert figures["node_textfile_scrape_error",] == 0
        assert figures["tracer_up",] == 1
        assert 0 < figures["tracer_gc_overhead_ratio",] < 1
        assert figures["tracer_phase_calls_total", "two\nlines", "two\nlines"] == 1
        finish(server)
        assert exported(port)["tracer_up",] == 0


def test_off_a_terminal_top_prints_once_and_shows_the_hang(server):
    shown = tracer("top", "trace").stdout
    assert f"pid {server.pid}, recording" in shown and "GC overhead" in shown
    assert re.search(r"^worker +[\d.]+ m?s  request > lock$", shown, re.MULTILINE)
    assert re.search(r"^load  boot .* 2 ", shown, re.MULTILINE)
    server.kill()
    server.wait()
    shown = tracer("top", "trace").stdout
    assert "gone after" in shown and "request > lock" in shown


class Tmux:
    """A terminal of our own, with a shell in it."""

    def __call__(self, *arguments):
        return run(require("tmux"), "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments,
                   env={"LC_ALL": "C.UTF-8", "COLUMNS": "", "SHELL": "/bin/sh"}).stdout

    def type(self, *keys):
        self("send-keys", *keys)

    def screen(self):
        return self("capture-pane", "-p")

    def wait_for(self, text):
        return wait_until(lambda: text in (screen := self.screen()) and screen)

    def modes(self):
        flags = self("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}")
        with open(self("display", "-p", "#{pane_tty}").strip(), "rb", buffering=0) as terminal:
            return flags, run("stty", "-g", stdin=terminal).stdout


@pytest.fixture
def top(server):
    """`tracer top` in a terminal, which must be as it was by the end of the test."""
    tmux = Tmux()
    tmux("new-session", "-d", "-x", "80", "-y", "24", "sh -i")
    try:
        tmux.type("echo before$((1 + 1))", "Enter")
        tmux.wait_for("before2")
        usual = tmux.modes()
        tmux.type("tracer top trace", "Enter")
        assert "before2" not in tmux.wait_for("request > lock")
        assert tmux.modes() != usual
        yield tmux
        tmux.wait_for("before2")
        wait_until(lambda: tmux.modes() == usual)
    finally:
        tmux("kill-server")


def test_top_refreshes_and_follows_the_size_of_the_terminal(top):
    first = top.screen()
    wait_until(lambda: top.screen() != first)
    top("resize-window", "-x", "50", "-y", "12")
    screen = wait_until(lambda: "more)" in (screen := top.screen()) and "> lock" in screen and screen)
    assert max(map(width, screen.splitlines())) <= 50
    top("resize-window", "-x", "80", "-y", "24")
    top.type("q")


def test_top_leaves_on_ctrl_c(top):
    top.type("C-c")
    top.wait_for("before2")
    top.type("echo status $?", "Enter")
    top.wait_for(f"status {128 + signal.SIGINT}")


def test_top_can_be_suspended(top):
    top.type("C-z")
    top.wait_for("before2")
    top.type("fg", "Enter")
    top.wait_for("request > lock")
    top.type("q")


def test_top_leaves_when_the_run_finishes(top, server):
    finish(server)
    top.wait_for("the run has finished")


def test_top_keeps_the_last_picture_of_a_crash(top, server):
    server.kill()
    assert "request > lock" in top.wait_for("gone after")


def test_the_manuals_commands_work(server):
    for listing in listings("docs/monitoring.md", "sh"):
        assert run("sh", "-ec", listing).stdout
    Path("rules.yml").write_text(*listings("docs/monitoring.md", "yaml"))
    run(require("promtool"), "check", "rules", "rules.yml")


@pytest.mark.parametrize("subcommand", ["top", "stats"])
def test_force_takes_the_journal_of_another_host(subcommand):
    far = ["unshare", "--map-root-user", "--uts", "sh", "-c", 'hostname far && "$@"', "sh"]
    run(*far, compile_c("script"), "out", "", "remote(", ")remote", "_exit")
    assert "--force" in tracer(subcommand, "out", status=1).stderr
    assert "remote" in tracer(subcommand, "--force", "out").stdout
