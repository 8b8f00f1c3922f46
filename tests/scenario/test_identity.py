"""Who and where a process is: rights, roots and folders change, and ids and clocks are reused."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import (MUSL, PROGRAMS, SANITIZER, compile_c, read_trace, report, require, run, tracer,
                     unavailable)
from support.script import printed, script, script_command, waiting_script

UNSHARE = ["unshare", "--map-root-user"]
REQUESTS = "repeat=1000 { request( )request }"
DAY = 86400


@pytest.fixture
def as_root():
    if os.geteuid() != 0:
        unavailable("only root can become another user")


def supervised(words, *before, **how):
    """`tracer run` of a script that leaves its base to TRACER_BASE."""
    return tracer("run", "--", *before, *script_command(words, ""), **how)


def files(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.usefixtures("as_root")
@pytest.mark.parametrize("change", ["user=65534", "chroot=jail", "chroot=jail user=65534",
                                    "clear-environment user=65534"])
@pytest.mark.parametrize("ending, complete", [("_exit", False), ("finish _exit", True)])
def test_workers_that_drop_their_rights_are_in_the_run(change, ending, complete):
    os.mkdir("jail")
    said = supervised(f"master( repeat=2 {{ fork {{ {change} {REQUESTS} {ending} }} }} )master").stderr
    result = report("trace")
    assert read_trace("trace").calls["request"] == 2000
    assert (result["processes"], result["unrecorded_processes"], result["complete"]) == (3, 0, complete)
    assert "libtracer:" not in said and "different boots" not in said
    assert files() == ["jail", "trace", "trace.def", "trace.otf2"] and files("jail") == []


@pytest.mark.usefixtures("as_root")
def test_so_is_a_server_that_drops_them_after_opening_its_tracer():
    result = supervised(f"user=65534 {REQUESTS} finish _exit")
    assert printed(result, "finish") == ["0"]
    assert read_trace("trace").calls["request"] == 1000 and report("trace")["complete"]


@pytest.mark.usefixtures("as_root")
@pytest.mark.parametrize("change", ["user=65534", "chroot=jail"])
def test_so_is_a_daemon_that_has_also_closed_its_descriptors(change):
    os.mkdir("jail")
    supervised(f"close-files {change} repeat=1000000 {{ A( )A }} finish _exit")
    result = report("trace")
    assert (result["by_name"]["A"]["calls"], result["lost_events"], result["complete"]) == (1_000_000, 0, True)


def test_so_is_a_program_that_starts_where_the_folder_is_hidden():
    hide = f"mount -t tmpfs none {shlex.quote(os.getcwd())} && exec \"$@\""
    supervised(REQUESTS, *UNSHARE, "--mount", "sh", "-c", hide, "sh")
    assert read_trace("trace").calls["request"] == 1000


@pytest.mark.parametrize("limit, cause", [("file-size=0", "File too large"), ("open-files=0", None)])
def test_a_process_that_cannot_record_is_counted_and_named(limit, cause):
    result = supervised(f"A( fork {{ pid {limit} B( )B _exit }} )A", status=1)
    (pid,) = printed(result, "pid")
    assert f"! 1 process could not record, and is missing from these figures (process {pid})" in result.stderr
    assert not cause or re.search(rf"tracer: process {pid} \(.*script.*\) could not record: .*{cause}", result.stderr)
    assert (report("trace")["unrecorded_processes"], report("trace")["unrecorded_pid"]) == (1, int(pid))
    assert "lacks 1 of its processes" in tracer("diff", "trace", "--vs", "trace").stderr


def test_so_is_one_whose_tracer_never_opens():
    good = shlex.join(map(str, script_command("A( )A", "")))
    said = tracer("run", "sh", "-c", f"TRACER_OPTIONS=colour {good}; {good}", status=1).stderr
    assert re.search("could not record: .*'colour'", said)
    assert report("trace")["unrecorded_processes"] == 1


def test_without_a_run_the_parents_trace_counts_it():
    script("A( repeat=3 { fork { open-files=0 B( )B _exit } } )A")
    assert report("out")["unrecorded_processes"] == 3


def test_a_run_makes_no_file_for_a_base_that_is_not_its_own():
    tracer("run", "--", *script_command("A( )A", "/dev/null/out"), status=1)
    assert files() == []


def test_children_that_have_the_same_id_are_all_kept():
    words = " ".join(f"fork {{ new-ids fork {{ {name}( ){name} finish _exit }} _exit }}" for name in "ABC")
    run(*UNSHARE, *script_command(words))
    assert [list(read_trace(base).calls) for base in ("out.1", "out.1-2", "out.1-3")] == [["A"], ["B"], ["C"]]


def test_so_are_containers_whose_base_is_their_id_even_if_they_crash():
    for name, ending in ("A", "_exit"), ("B", "_exit"), ("C", "finish _exit"):
        run(*UNSHARE, "--pid", "--fork", *script_command(f"{name}( ){name} {ending}", ""),
            env={"TRACER_BASE": "%p"})
    assert [list(report(base)["by_name"]) for base in ("1", "1-2", "1-3")] == [["A"], ["B"], ["C"]]


def test_a_container_that_crashes_under_its_own_host_name_leaves_no_parts():
    supervised("A( )A _exit", *UNSHARE, "--uts", "sh", "-c", 'hostname box && exec "$@"', "sh")
    assert files() == ["trace", "trace.def", "trace.otf2"]


def test_the_trace_follows_its_folder_when_that_is_renamed():
    script(["A(", "system=mv first second", ")A"], "first/out")
    assert files() == ["second"] and files("second") == ["out", "out.def", "out.otf2"]
    assert report("second/out")["complete"]


def test_a_run_keeps_the_processes_from_before_and_after_the_rename():
    words = ["A(", "system=mv first second", "fork", "{", "B(", ")B", "}", ")A"]
    tracer("run", "-o", "first/out", "--", *script_command(words, ""))
    assert report("first/out")["processes"] == 2 and files("second") == []


def test_a_journal_that_is_given_another_name_replaces_no_other_trace():
    script("B( )B", "other")
    script(["A(", "system=mv out.journal other.journal", ")A"])
    assert (read_trace("out").calls, read_trace("other").calls) == ({"A": 1}, {"B": 1})


@pytest.mark.parametrize("options", ["", "metrics=m/out.prom", "journal=j"])
def test_after_chroot_the_close_fails_and_the_journal_is_that_of_a_finished_run(options):
    os.mkdir("jail")
    result = run(*UNSHARE, *script_command("A( chroot=jail )A finish _exit", "out", options))
    assert printed(result, "finish") == ["-1"] and files("jail") == []
    (journal,) = Path().rglob("*.journal")
    assert report(journal)["complete"] and "crash" not in tracer("report", journal).stderr
    tracer("recover", journal)
    assert report("out")["complete"] and read_trace("out").calls == {"A": 1}


def test_processes_whose_monotonic_clocks_differ_line_up():
    one = shlex.join(map(str, script_command("A( sleep=20 )A", "")))
    tracer("run", "sh", "-c", f"{one}; {shlex.join(UNSHARE)} --time --monotonic {DAY} --fork {one}; {one}")
    first, second, third = sorted(read_trace("trace").named("A"), key=lambda each: each.begin)
    assert first.end < second.begin and second.end < third.begin < first.begin + DAY / 10 * 1e9


def test_so_does_a_child_that_is_forked_into_another_clock():
    supervised(f"A( fork {{ new-clock={DAY} fork {{ B( )B finish _exit }} _exit }} )A", *UNSHARE)
    trace = read_trace("trace")
    assert trace.named("A")[0].begin < trace.named("B")[0].begin < trace.named("A")[0].end


def test_a_reader_with_another_clock_sees_the_true_length_of_a_live_run():
    with waiting_script("A( wait"):
        said = run(*UNSHARE, "--time", "--monotonic", DAY, "--fork", "tracer", "report", "--format", "json", "out")
    assert int(re.search(r'"duration_ns": (\d+)', said.stdout)[1]) < DAY / 10 * 1e9


def test_a_process_that_cannot_start_a_thread_still_records():
    """Linux gives none to a process whose children are to have other ids."""
    words = "fork { pid new-ids repeat=1000000 { A( )A } finish _exit }"
    (pid,) = printed(run(*UNSHARE, *script_command(words)), "pid")
    result = report(f"out.{pid}")
    assert result["complete"] and result["by_name"]["A"]["calls"] == 1_000_000


@pytest.mark.skipif(bool(SANITIZER), reason="it brings its own sanitizer")
@pytest.mark.skipif(MUSL, reason="the sanitizers need glibc")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_child_under_thread_sanitizer_runs_and_is_traced(compiler):
    flags = run("pkg-config", "--cflags", "--libs", "tracer").stdout.split()
    run(require(compiler), "-D_GNU_SOURCE", "-DWITH_THREAD_SANITIZER", "-fsanitize=thread", "-o", "forks",
        PROGRAMS / "odd_system.c", *flags)
    pid = run("setarch", "-R", "./forks", "forks", env={"TRACER_BASE": "out"}).stdout.strip()
    assert report(f"out.{pid}")["by_name"]["work"]["calls"] == 1_000_000


def test_a_filesystem_may_lack_fallocate():
    run(compile_c("odd_system"), "lacks_fallocate")
    assert report("out")["by_name"]["A"]["calls"] == 100_000


@pytest.mark.parametrize("variables, name", [
    ({"SLURM_JOB_ID": 7, "SLURM_PROCID": 0}, "script"),
    ({"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_STEP_ID": 4294967290}, "script"),
    ({"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 1}, "script"),
    ({"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 2}, "MPI Rank 0"),
    ({"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "PMI_ID": 3}, "MPI Rank 3"),
])
def test_only_a_task_of_a_parallel_job_is_named_by_its_rank(variables, name):
    script("A( )A", env=variables)
    assert [group.name for group in read_trace("out").definitions.location_groups] == [name]


def test_a_tilde_is_the_home_folder_wherever_no_shell_expands_it():
    home = {"HOME": Path("home").absolute()}
    script("A( )A _exit", "", "journal=~/j,metrics=~/m.prom", env=home | {"TRACER_BASE": "~/out"})
    tracer("recover", "home/j/out.journal")
    script("fork { B( )B }", "", env=home | {"TRACER_BASE": "~/parts/%u"})
    tracer("convert", "--to", "folded", "--output=~/folded", "home/out", env=home)
    tracer("view", "--output=~/page.html", "home/out", env=home)
    assert files() == ["home"]
    assert files("home") == ["folded", "j", "m.prom", "out", "out.def", "out.otf2", "page.html", "parts"]
    assert len(list(Path("home/parts").glob("*.otf2"))) == 2


def test_the_home_folder_has_no_placeholders():
    script("A( )A", "", env={"HOME": Path("100%x").absolute(), "TRACER_BASE": "~/out"})
    assert read_trace("100%x/out").calls == {"A": 1}


@pytest.mark.parametrize("link, options", [("m.prom", "metrics=m.prom"), ("out.profile.json", "output=profile")])
def test_what_a_link_points_to_is_replaced_in_one_step(link, options):
    script("old( )old", options=options)
    os.mkdir("elsewhere")
    shutil.move(link, "elsewhere/file")
    os.symlink("elsewhere/file", link)
    with open(link) as held:
        script("new( )new", options=options)
        assert '"old"' in held.read()
    assert Path(link).is_symlink() and '"new"' in Path("elsewhere/file").read_text()
