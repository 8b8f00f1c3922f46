"""The Racket binding as a package, away from the build's own paths."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support import BUILD, SOURCE, read_trace, require, run, wait_until

PROGRAM = """#lang racket/base
(require tracer (traced-in racket/list))
(with-phase "work" (first '(ran)))
"""


@pytest.fixture(autouse=True)
def new_user(fresh_start, monkeypatch):
    """Has a home of their own, and nothing that leads to libtracer."""
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setenv("PLTUSERHOME", os.getcwd())
    monkeypatch.setenv("PATH", ":".join(folder for folder in os.environ["PATH"].split(":")
                                        if not folder.startswith(str(BUILD))))
    for name in ("LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PLTADDONDIR", "XDG_DATA_HOME",
                 "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    Path("program.rkt").write_text(PROGRAM)


def install_library(prefix):
    """As much of an installation as the binding looks at."""
    prefix = Path(prefix).resolve()
    for folder in ("bin", "lib/pkgconfig"):
        (prefix / folder).mkdir(parents=True)
    shutil.copy(BUILD / "libtracer/.libs/libtracer.so.1", prefix / "lib")
    (prefix / "bin/tracer").symlink_to(BUILD / "tools/tracer")
    (prefix / "lib/pkgconfig/tracer.pc").write_text(
        f"libdir={prefix}/lib\nName: tracer\nDescription: tracer\nVersion: 1\n")
    return prefix


def copy_package(destination):
    shutil.copytree(SOURCE / "bindings/racket", destination, copy_function=shutil.copyfile,
                    ignore=shutil.ignore_patterns("compiled", "doc"))
    run("chmod", "-R", "u+w", destination)


def check_traces(*command, env=None):
    result = run(*command, env={"TRACER_BASE": "out"} | (env or {}))
    assert (result.stdout, result.stderr) == ("'ran\n", "")
    assert ("work", "first") in [each.path for each in read_trace("out").slices]


@pytest.mark.parametrize("variable, folder", [
    ("LD_LIBRARY_PATH", "lib"), ("PKG_CONFIG_PATH", "lib/pkgconfig"), ("PATH", "bin")])
def test_the_library_is_found_under_any_prefix(variable, folder):
    path = f"{install_library('some prefix') / folder}:{os.environ.get(variable, '')}"
    check_traces("racket", "program.rkt", env={variable: path})


def test_without_the_library_a_program_runs_and_tracing_says_what_to_do():
    opened = run("racket", "-l", "racket/base", "-l", "tracer", "-e",
                 '(let/tracer [_ "out"] (void))', status=None)
    if opened.returncode == 0:
        pytest.skip("libtracer is installed on this machine")
    assert "libtracer was not found" in opened.stderr and "LD_LIBRARY_PATH" in opened.stderr

    untraced = run("racket", "program.rkt")
    assert (untraced.stdout, untraced.stderr) == ("'ran\n", "")
    asked = run("racket", "program.rkt", env={"TRACER_BASE": "out"})
    assert asked.stdout == "'ran\n" and asked.stderr.count("TRACER_BASE is ignored") == 1


def test_without_the_library_a_sandbox_runs_phases_and_no_program_is_started():
    Path("bin").mkdir()
    Path("bin/pkg-config").write_text("#!/bin/sh\n: > started\n")
    Path("bin/pkg-config").chmod(0o755)
    Path("boxed.rkt").write_text("""#lang racket/base
        (require racket/sandbox)
        (define evaluate (parameterize ([sandbox-eval-limits #f] [sandbox-memory-limit #f]) (make-evaluator 'racket/base)))
        (evaluate '(require tracer))
        (evaluate '(with-phase "p" (+ 1 2)))""")
    env = {"PATH": f"{os.getcwd()}/bin:{os.environ['PATH']}"}
    assert run("racket", "boxed.rkt", env=env).stdout == "3\n"
    run("racket", "program.rkt", env=env)
    assert not Path("started").exists()


def test_every_command_of_the_manuals_names_the_package():
    text = "".join((SOURCE / name).read_text() for name in (
        "README.md", "docs/racket.md", "bindings/racket/tracer/scribblings/tracer.scrbl"))
    assert text.count("raco pkg install") == text.count("raco pkg install --name tracer") > 1


def test_an_executable_made_by_raco_exe_records(monkeypatch):
    run("raco", "exe", "-o", "program", "program.rkt")
    monkeypatch.delenv("PLTCOLLECTS")
    install_library(".local")
    check_traces("./program")


def test_it_installs_from_its_folder_with_a_manual_whose_examples_run(monkeypatch):
    monkeypatch.delenv("PLTCOLLECTS")
    install_library(".local")
    copy_package("package")
    run("raco", "pkg", "install", "--deps", "fail", "--no-setup", "--name", "tracer", "package/")
    result = run("raco", "setup", "--avoid-main", "--check-pkg-deps", "--pkgs", "tracer",
                 timeout=600)
    # Links into Racket's own manuals dangle where those are not installed. Ours must not.
    assert '(lib "tracer/' not in result.stdout + result.stderr
    assert "177" in Path("package/tracer/doc/tracer/index.html").read_text()
    check_traces("racket", "program.rkt")
    found = {"PATH": f"{os.getcwd()}/.local/bin:{os.environ['PATH']}"}
    assert "run program.rkt" in run("raco", "tracer", "program.rkt", env=found).stderr


def test_it_installs_from_a_git_url(monkeypatch):
    monkeypatch.delenv("PLTCOLLECTS")
    install_library(".local")
    copy_package("served/libtracer/bindings/racket")
    git = [require("git"), "-C", "served/libtracer", "-c", "user.name=test", "-c", "user.email="]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "The package"]):
        run(*git, *command)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    daemon = Path(run("git", "--exec-path").stdout.strip(), "git-daemon")
    with subprocess.Popen([daemon, "--listen=127.0.0.1", f"--port={port}", "--export-all",
                           f"--base-path={Path('served').resolve()}"]) as server:
        try:
            url = f"git://127.0.0.1:{port}/libtracer"
            wait_until(lambda: run("git", "ls-remote", url, status=None).returncode == 0)
            run("raco", "pkg", "install", "--deps", "fail", "--no-docs", "--name", "tracer",
                f"{url}?path=bindings/racket#main", timeout=600)
        finally:
            server.terminate()
    check_traces("racket", "program.rkt")
