"""tracer sample: coming to a running process, and leaving it as it was."""

import concurrent.futures
import contextlib
import os
import random
import resource
import signal
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import pytest

from support import compile_c, listings, read_trace, report, run, tracer, wait_until
from support.sampling import (INCOMPLETE, each_backend, flags_for, needs_sampler, share,
                              work_program)
from support.showcase import record

pytestmark = needs_sampler

SERVER_STEPS, SERVER_FACTOR = 500_000, 6364136223846793005
FOREVER_MS = 600_000


@contextlib.contextmanager
def started(*command, **options):
    """A process in a session of its own, all of which is gone afterwards."""
    with subprocess.Popen(list(map(str, command)), text=True, start_new_session=True,
                          **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def sampling(backend, target, *options, **popen_options):
    """A `tracer sample` that has attached."""
    with started("tracer", "sample", "-o", "trace", *flags_for(backend), *options, target.pid,
                 stderr=subprocess.PIPE, **popen_options) as sampler:
        assert "sampling process" in sampler.stderr.readline()
        yield sampler


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def let_run(process, seconds):
    until = cpu_seconds(process) + seconds
    wait_until(lambda: cpu_seconds(process) >= until)


def status_of(process, key):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines)[key].split()[0]


@pytest.fixture
def busy():
    with started(work_program(), "split", FOREVER_MS) as process:
        let_run(process, 0.02)
        yield process


def ask_until(done):
    """Checks the server's answers against arithmetic, and returns how many it has had."""
    answers = 0
    while not done.is_set():
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(60)
            client.connect("socket")
            for _ in range(10):
                seed = random.getrandbits(64)
                client.sendall(struct.pack("Q", seed))
                expected = seed * pow(SERVER_FACTOR, SERVER_STEPS, 1 << 64) % (1 << 64)
                assert client.recv(8) == struct.pack("Q", expected)
                answers += 1
    return answers


@each_backend
def test_a_busy_server_survives_a_hundred_samplers_of_which_half_are_killed(backend):
    done, functions = threading.Event(), set()
    program = compile_c("sample_server", "-O2", packages=())
    with (concurrent.futures.ThreadPoolExecutor() as pool,
          started(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server):
        assert server.stdout.readline() == "ready\n"
        clients = [pool.submit(ask_until, done) for _ in range(2)]
        try:
            for visit in range(100):
                # The killed ones stop threads as often as they can, to die with one in hand.
                killed = visit % 2
                options = ("--rate", 10000) if killed else ("--for", "10ms")
                with sampling(backend, server, *options) as sampler:
                    if killed:
                        time.sleep(random.uniform(0, 0.02))
                        sampler.kill()
                    assert sampler.wait() == (-signal.SIGKILL if killed else 0)
                if visit % 10 == 0:
                    functions |= set(report("trace")["by_name"])
        finally:
            done.set()
        assert all(client.result() > 0 for client in clients)
        sent, received, sleeper_woken = map(int, server.communicate(timeout=60)[0].split())
    assert server.returncode == 0
    assert sent == received > 0 and sleeper_woken == 0
    assert "compute" in functions
    assert sorted(os.listdir()) == ["socket", "trace", "trace.def", "trace.otf2"]


@each_backend
def test_ctrl_c_ends_the_sampling_and_writes_the_trace(backend, busy):
    with sampling(backend, busy) as sampler:
        let_run(busy, 0.2)
        sampler.send_signal(signal.SIGINT)
        assert sampler.wait() == 0
        farewell = sampler.stderr.read()
    result = report("trace")
    assert f"trace, with {result['samples']} samples" in farewell
    assert result["complete"] and share(result, "main", "split") > 95
    let_run(busy, 0.02)


@each_backend
def test_threads_and_children_that_were_there_before_are_sampled_once(backend):
    with started(work_program(), "family", FOREVER_MS, work_program()) as family:
        wait_until(lambda: status_of(family, "Threads") == "3")
        let_run(family, 0.05)
        before = cpu_seconds(family)
        with sampling(backend, family) as sampler:
            let_run(family, 0.3)
            sampler.terminate()
            assert sampler.wait() == 0
        most = cpu_seconds(family) - before + 0.05
    result = report("trace")
    assert 0.2 < result["by_name"]["in_thread"]["total_ns"] / 1e9 < most * 1.25
    assert {"in_child", "split"} <= set(result["by_name"]) and share(result, INCOMPLETE) < 5


@each_backend
def test_sampling_ends_with_the_process_whose_parent_still_gets_its_status(backend, busy):
    with sampling(backend, busy) as sampler:
        let_run(busy, 0.1)
        busy.send_signal(signal.SIGUSR2)
        assert sampler.wait(60) == 0
    assert busy.wait() == -signal.SIGUSR2
    assert read_trace("trace").named("split")


@each_backend
def test_a_program_that_was_replaced_on_disk_keeps_its_names(backend):
    run("cp", work_program(), "server")
    with started("./server", "split", FOREVER_MS) as server:
        let_run(server, 0.02)
        os.unlink("server")
        run("cp", "/bin/true", "server")
        with sampling(backend, server) as sampler:
            let_run(server, 0.1)
            sampler.terminate()
            assert sampler.wait() == 0
    row = report("trace")["by_name"]["work"]
    assert row["group"] == "server"


def test_job_control_works_on_both_sides_under_ptrace(busy):
    # In a session of its own it would ignore Ctrl-Z, as an orphan.
    command = ["tracer", "sample", "-o", "trace", "--ptrace", "--rate", "10000", str(busy.pid)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as sampler:
        try:
            sampler.stderr.readline()
            for _ in range(20):
                busy.send_signal(signal.SIGSTOP)
                wait_until(lambda: status_of(busy, "State") == "T")
                busy.send_signal(signal.SIGCONT)
                let_run(busy, 0.01)
                sampler.send_signal(signal.SIGTSTP)
                wait_until(lambda: status_of(sampler, "State") == "T")
                assert status_of(busy, "TracerPid") == "0"
                sampler.send_signal(signal.SIGCONT)
        finally:
            sampler.kill()


@pytest.mark.parametrize("later_samples", [True, False])
def test_samples_that_the_kernel_drops_are_counted(busy, later_samples):
    if int(os.uname().release.split(".")[0]) < 6:
        pytest.skip("this kernel tells of a loss only with the same processor's next sample")
    with sampling("perf", busy) as sampler:
        sampler.send_signal(signal.SIGSTOP)
        let_run(busy, 0.6)
        if not later_samples:
            busy.send_signal(signal.SIGSTOP)
            wait_until(lambda: status_of(busy, "State") == "T")
        sampler.send_signal(signal.SIGCONT)
        let_run(busy, 0.2 if later_samples else 0)
        sampler.terminate()
        assert sampler.wait() == 0
        assert "samples lost" in sampler.stderr.read()
        most = 1.3 * 997 * cpu_seconds(busy)
    result = report("trace")
    assert result["lost_events"] > 0 and 450 < result["lost_events"] + result["samples"] < most


def test_memory_does_not_grow_with_the_run(busy):
    with sampling("perf", busy, "--rate", 10000) as sampler:
        let_run(busy, 0.2)
        early_kib = int(status_of(sampler, "RssAnon"))
        let_run(busy, 1.5)
        # The 15,000 samples since are over 100 KiB even as they are packed.
        assert int(status_of(sampler, "RssAnon")) - early_kib < 64


def test_a_full_disk_is_an_error_that_spares_the_process(busy):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    with sampling("ptrace", busy, "--rate", 10000, preexec_fn=limit_files) as sampler:
        assert sampler.wait(120) == 1
        assert "cannot write samples" in sampler.stderr.read()
    let_run(busy, 0.02)


@each_backend
def test_an_idle_process_gives_an_empty_trace_and_says_so(backend):
    with started("cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as idle:
        print(file=idle.stdin, flush=True)
        idle.stdout.readline()
        wait_until(lambda: status_of(idle, "State") == "S")
        result = tracer("sample", "-o", "trace", "--for", "50ms", *flags_for(backend), idle.pid)
    assert "no samples" in result.stderr
    assert report("trace")["phases"] == []


def test_the_manual_s_command_samples_for_the_time_given(busy):
    flags_for("perf")
    command, = listings("docs/sampling.md", "sh", "A running process")
    run("sh", "-ec", command.replace("10s", "300ms"), env={"PID": busy.pid})
    assert report("busy")["duration_ns"] >= 300e6


def test_what_an_earlier_run_left_at_the_base_goes(busy):
    record("everything", "trace", "output=profile")
    tracer("sample", "-o", "trace", "--ptrace", "--for", "10ms", busy.pid)
    assert Path("trace.otf2").exists() and not Path("trace.profile.json").exists()


def test_a_base_that_is_in_the_way_is_refused_before_sampling(busy):
    Path("program").write_text("not a trace")
    assert "program" in tracer("sample", "-o", "program", busy.pid, status=1).stderr
    Path("live.journal").touch()
    assert "live.journal" in tracer("sample", "-o", "live", busy.pid, status=1).stderr
    assert sorted(os.listdir()) == ["live.journal", "program"]


@pytest.mark.parametrize("arguments, status, message", [
    ("-o trace", 2, "PID"),
    ("2147483647", 2, "-o BASE"),
    ("-o - 2147483647", 2, "must be a base name"),
    ("-o trace ./program", 2, "tracer run --sample"),
    ("-o trace 99999999999999999999", 2, "not a process id"),
    ("-o trace --rate 0 2147483647", 2, "from 1 to 10000"),
    ("-o trace --rate 1e3 2147483647", 2, "from 1 to 10000"),
    ("-o trace --for 0 2147483647", 2, "--for"),
    ("-o trace 2147483647", 1, "no running process 2147483647"),
])
def test_wrong_usage_is_explained(arguments, status, message):
    assert message in tracer("sample", *arguments.split(), status=status).stderr
    assert os.listdir() == []
