"""The runtime library's own tests on OCaml 5.3, with domains and effects, built without dune."""

import shlex
import shutil

import pytest

from support import run
from support.ocaml import PACKAGE, ocaml5_environment, ocaml5_prefix, require_ocaml

require_ocaml()

TESTS = ["test_graph", "test_tracer", "test_landmark", "test_domains"]


@pytest.fixture(scope="module")
def compile_test(tmp_path_factory):
    """Builds the library with both compilers. Gives a function that links a test with it."""
    prefix, folder = ocaml5_prefix(), tmp_path_factory.mktemp("ocaml5")
    for part in ("src", "src/ocaml5", "landmarks", "test", "test/ocaml5"):
        for pattern in ("*.ml", "*.mli", "*.[ch]"):
            for source in (PACKAGE / part).glob(pattern):
                shutil.copyfile(source, folder / source.name)
    env = ocaml5_environment(prefix)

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
    kinds = {"ocamlc": (".cma", ["-custom", "-ccopt", f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib"]),
             "ocamlopt": (".cmxa", [])}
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
