"""Domains and effects: on OCaml 5.3, built without dune; and under Eio, where that is installed."""

import shlex
import shutil

import pytest

from support import PROGRAMS, despite_stalls, read_trace, report, run, statistical
from support.ocaml import PACKAGE, compile_ocaml, ocaml5_environment, ocaml5_prefix, ppx_driver, require_ocaml

require_ocaml("tracer.ppx")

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
    common = ["-g", "-I", "+unix", "-I", "+threads", "-I", "+runtime_events"]
    kinds = {"ocamlc": (".cma", ["-custom", "-ccopt", f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib"]),
             "ocamlopt": (".cmxa", [])}
    for compiler, (suffix, _) in kinds.items():
        tool(compiler, *common, "-a", "-linkall", *sources, "-o", "tracer" + suffix)

    version = tool("ocamlopt", "-version").strip()
    wraps = run("sh", PACKAGE / "src/flags.sh", "wraps", version).stdout.strip('() "\n')

    def link(test, compiler, text=None):
        if text:
            (folder / f"{test}.ml").write_text(text)
        suffix, flags = kinds[compiler]
        tool(compiler, *common, *flags, *(name + suffix for name in ("unix", "threads", "runtime_events", "tracer")),
             f"{test}.ml", *(stub[:-1] + "o" for stub in stubs), *c_flags("-cclib", "--libs"),
             "-cclib", wraps, "-o", f"{test}.{compiler}")
        return folder / f"{test}.{compiler}"
    return link


@pytest.mark.parametrize("compiler", ["ocamlopt", "ocamlc"])
@pytest.mark.parametrize("test", TESTS)
def test_on_ocaml_5(compile_test, test, compiler):
    assert run(compile_test(test, compiler)).stdout.startswith("ok: ")


@despite_stalls
def test_gc_time_has_the_wait_at_the_barrier_and_runtime_events_still_work(compile_test):
    program = compile_test("barrier", "ocamlopt", (PROGRAMS / "ocaml/barrier.ml").read_text())
    runtime_ns, live_share = map(float, run(program).stdout.split())
    work = report("out")["by_name"]["work"]
    with statistical():
        assert work["gc_ns"] == pytest.approx(runtime_ns, rel=0.1)
        assert live_share == pytest.approx(runtime_ns / work["total_ns"], rel=0.1)


@despite_stalls
def test_with_effects_each_fiber_has_its_own_time(compile_test):
    text = run(ppx_driver(), "--auto", "--effects", PROGRAMS / "ocaml/fibers.ml").stdout
    run(compile_test("fibers", "ocamlopt", text), env={"TRACER_BASE": "out", "TRACER_OPTIONS": "cpu-time"})
    result = report("out")
    rows = [result["by_name"][name] for name in ("Fibers.short", "loop", "Fibers.long", "Fibers.turn")]
    assert [row["calls"] for row in rows] == [1, 1, 1, 15]
    with statistical():
        assert [row["counters"]["cpu_ns"] / 1e6 for row in rows] == pytest.approx([10, 10, 200, 210], rel=0.2)
    assert {each.path[1:] for each in read_trace("out").named("Fibers.turn")} == {
        ("Fibers.short", "loop", "Fibers.turn"), ("Fibers.long", "Fibers.turn")}
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)


@despite_stalls
def test_a_server_under_eio():
    if run("ocamlfind", "query", "eio_main", status=None).returncode != 0:
        pytest.skip("Eio needs OCaml 5, and Debian has it only in unstable")
    server = compile_ocaml(PROGRAMS / "ocaml/eio_server.ml", packages="tracer.ppx,eio_main,threads.posix",
                           flags=["-ppxopt", "tracer.ppx,--auto,--effects"])
    run(server, env={"TRACER_BASE": "out", "TRACER_OPTIONS": "cpu-time"})
    result = report("out")
    rows = {name.removeprefix("Eio_server."): row for name, row in result["by_name"].items()}
    assert [rows[name]["calls"] for name in ("handle", "fetch", "compute", "never", "wait")] == [20, 20, 20, 20, 21]
    with statistical():
        assert rows["handle"]["counters"]["cpu_ns"] == pytest.approx(20 * 5e6, rel=0.2)
        assert rows["wait"]["total_ns"] + rows["fetch"]["total_ns"] < 0.5 * rows["compute"]["total_ns"]
    assert {each.path[1:] for each in read_trace("out").named("Eio_server.compute")} == {
        ("Eio_server.handle", "Eio_server.compute")}
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)
