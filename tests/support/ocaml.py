"""OCaml programs, compiled against the binding of this build."""

import fcntl
import functools
import os
import shutil
from pathlib import Path

import pytest

from .build import BUILD
from .commands import SOURCE, run, unavailable

PACKAGE = SOURCE / "bindings/ocaml"


def require_ocaml(*packages):
    """Skips the module unless the binding was built, with these findlib packages beside it."""
    if not (BUILD / "_build/ocaml.stamp").exists():
        unavailable("the OCaml binding was not built")
    for package in packages:
        if run("ocamlfind", "query", package, status=None).returncode != 0:
            unavailable(f"the OCaml package {package} is not installed")


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def compile_ocaml(*sources, packages="tracer", compiler="ocamlopt", flags=()):
    """The executable of these files, named after the last. They are copied here first."""
    names = [Path(source).name for source in sources]
    for source, name in zip(sources, names):
        if Path(source).resolve() != Path(name).resolve():
            shutil.copyfile(source, name)
    program = Path(names[-1]).with_suffix(f".{compiler}").resolve()
    threads = ["-thread"] if "threads" in packages else []
    run("ocamlfind", compiler, "-g", *threads, "-package", packages, "-linkpkg", *flags, *names,
        "-o", program)
    return program


def compile_text(text, **options):
    """The executable of main.ml with this text."""
    write_files({"main.ml": text})
    return compile_ocaml("main.ml", **options)


def dune(command, *arguments, **options):
    return run("dune", command, "--root", ".", *arguments, **{"timeout": 600} | options)


@functools.lru_cache(maxsize=None)
def ppx_driver():
    return Path(run("ocamlfind", "query", "tracer.ppx").stdout.strip()) / "ppx.exe"


def ocaml5_prefix():
    """Where OCaml 5 is: the system's, OCAML5_PREFIX, or a folder filled from conda-forge."""
    if run("ocamlc", "-version").stdout.startswith("5."):
        return Path(shutil.which("ocamlopt")).parent.parent
    prefix = Path(os.environ.get("OCAML5_PREFIX", BUILD / "_build/ocaml5"))
    with open(BUILD / "config.h") as lock:  # test files may run at the same time
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin/ocamlopt").exists():
            if not shutil.which("micromamba"):
                pytest.skip("OCaml 5 needs micromamba, or OCAML5_PREFIX")
            # Without its dependencies, which are a second C toolchain.
            run("micromamba", "create", "-y", "-p", prefix, "--override-channels", "-c",
                "conda-forge", "--no-deps", "ocaml=5.3", "zstd", timeout=900)
    return prefix


def ocaml5_environment(prefix):
    """What its compilers need. Its folder comes last in PATH, so that cc is this system's."""
    if not (prefix / "conda-meta").exists():
        return {}
    return {"OCAMLLIB": prefix / "lib/ocaml", "PATH": f"{os.environ['PATH']}:{prefix}/bin"}
