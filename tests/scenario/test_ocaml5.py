"""The runtime library's own tests on OCaml 5.3, with domains and effects.

The compiler comes from conda-forge, unless OCAML5_PREFIX names one. It has neither dune nor findlib.
"""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from support import BUILD, run
from support.ocaml import PACKAGE, require_ocaml

require_ocaml()

TESTS = ["test_graph", "test_tracer", "test_landmark", "test_domains"]


def ocaml5_prefix():
    prefix = Path(os.environ.get("OCAML5_PREFIX", BUILD / "_build/ocaml5"))
    if not (prefix / "bin/ocamlopt").exists():
        if not shutil.which("micromamba"):
            pytest.skip("OCaml 5 needs micromamba, or OCAML5_PREFIX")
        # Without its dependencies, which are a second C toolchain.
        run("micromamba", "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge",
            "--no-deps", "ocaml=5.3", "zstd", timeout=900)
    return prefix


@pytest.fixture(scope="module")
def compile_test(tmp_path_factory):
    """Builds the library with both compilers. Gives a function that links a test with it."""
    prefix, folder = ocaml5_prefix(), tmp_path_factory.mktemp("ocaml5")
    for part in ("src", "src/ocaml5", "landmarks", "test", "test/ocaml5"):
        for pattern in ("*.ml", "*.mli", "*.[ch]"):
            for source in (PACKAGE / part).glob(pattern):
                shutil.copyfile(source, folder / source.name)
    # The package's own cc would not find this system's libraries.
    env = {"OCAMLLIB": prefix / "lib/ocaml", "PATH": f"{os.environ['PATH']}:{prefix}/bin"}

    def tool(name, *arguments):
        return run(prefix / "bin" / name, *arguments, cwd=folder, env=env).stdout

    def c_flags(option, question):
        words = shlex.split(run("pkg-config", question, "tracer").stdout)
        return [each for word in words for each in (option, word)]

    stubs = sorted(path.name for path in folder.glob("*.c"))
    tool("ocamlopt", "-c", "-ccopt", "-Wall -Werror", *c_flags("-ccopt", "--cflags"), *stubs)
    sources = tool("ocamldep", "-sort", *(path.name for path in folder.glob("*.ml*")
                                          if path.stem not in TESTS)).split()
    common = ["-g", "-I", "+unix", "-I", "+threads"]
    kinds = {"ocamlc": (".cma", ["-custom"]), "ocamlopt": (".cmxa", [])}
    for compiler, (suffix, _) in kinds.items():
        tool(compiler, *common, "-a", "-linkall", *sources, "-o", "tracer" + suffix)

    def link(test, compiler):
        suffix, flags = kinds[compiler]
        tool(compiler, *common, *flags, *(name + suffix for name in ("unix", "threads", "tracer")),
             f"{test}.ml", *(stub[:-1] + "o" for stub in stubs), *c_flags("-cclib", "--libs"),
             "-o", f"{test}.{compiler}")
        return folder / f"{test}.{compiler}"
    return link


@pytest.mark.parametrize("compiler", ["ocamlopt", "ocamlc"])
@pytest.mark.parametrize("test", TESTS)
def test_on_ocaml_5(compile_test, test, compiler):
    assert run(compile_test(test, compiler)).stdout.startswith("ok: ")
