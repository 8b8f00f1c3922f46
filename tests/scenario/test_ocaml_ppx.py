"""tracer.ppx: code keeps its types and warnings, and dune can instrument a project with it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import PROGRAMS, SOURCE, read_trace, report, run
from support.ocaml import compile_text, dune, ppx_driver, require_ocaml, write_files

require_ocaml("tracer.ppx")


def with_ppx(*flags):
    library = ppx_driver().parent.parent
    return ["-I", library, "-ppx", " ".join([f"'{ppx_driver()}'", "--as-ppx", *flags])]


def canonical(interface):
    """The words of each item, with its type variables numbered in the order in which they come."""
    def renamed(item):
        seen = {}
        return re.sub(r"(?<![\w'])'\w+", lambda v: f"'{seen.setdefault(v[0], len(seen))}", item)
    items = re.split(r"\n *(?=val |external |type |and )", interface)
    return [renamed(item).split() for item in items]


def diagnostics(text):
    return sorted(re.split(r"^(?=File )", text, flags=re.MULTILINE))


def compare_with_plain(source, compiler="ocamlc"):
    """Asserts that under --auto the file compiles, with the interface and warnings that it had."""
    def compiled(*flags):
        interface = run("ocamlc", "-w", "-a", *flags, "-i", source).stdout
        said = run(compiler, "-w", "+a", *flags, "-c", source).stderr
        return canonical(interface), diagnostics(said)
    plain = compiled()
    assert compiled(*with_ppx("--auto")) == plain, source
    return plain


def test_the_standard_library_keeps_its_interfaces_and_warnings():
    library = Path(run("ocamlc", "-where").stdout.strip())
    copies = [shutil.copyfile(path, f"copy_{path.name}") for path in library.glob("*.ml")]
    assert len(copies) > 50
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compare_with_plain, copies))

    rewritten = run(ppx_driver(), "--auto", "--impl", "copy_list.ml").stdout
    assert '"Copy_list.fold_left"' in rewritten and '"load(copy_list)"' in rewritten


def test_awkward_code_keeps_them_too():
    source = shutil.copyfile(PROGRAMS / "ocaml/awkward.ml", "awkward.ml")
    _, said = compare_with_plain(source, compiler="ocamlopt")
    numbers = set(re.findall(r"Warning (\d+)", "".join(said)))
    assert numbers >= {"8", "16", "21", "26", "27", "32", "39"}


ANNOTATED = '''
    let[@landmark] marked () = ()
    let plain () = marked ()
    [@@@tracer.group "lib"]
    let[@tracer] grouped () = ()
    let () = plain (); grouped ()'''


@pytest.mark.parametrize("flags, items, prefix, expected", [
    (["--thread"], "", "", {"marked", "grouped"}),
    (["--auto"], "", "", {"marked", "grouped", "Main.plain", "load(main)"}),
    ([], "threads, auto", "", {"marked", "grouped", "Main.plain", "load(main)"}),
    (["--auto", "--remove"], "", "", set()),
    ([], "remove", "", set()),
    (["--auto"], "", '[@@@landmark "disable"]', set())])
def test_flags_choose_what_is_timed(flags, items, prefix, expected, monkeypatch):
    with monkeypatch.context() as compiling:
        compiling.setenv("OCAML_LANDMARKS", items)
        program = compile_text(prefix + ANNOTATED, flags=with_ppx(*flags))
    run(program, env={"TRACER_BASE": "out"})
    found = {(p["name"], p["group"], p["line"]) for p in report("out")["phases"]
             if p["group"] != "gc"}
    assert {name for name, _, _ in found} == expected
    assert not expected or {("marked", "", 2), ("grouped", "lib", 5)} <= found


@pytest.mark.parametrize("text, advice", [
    ('[@@@landmark "automatic"]', '"auto", "auto-off" or "disable"'),
    ("[@@@tracer.group lib]", "[@@@tracer.group] takes a string literal"),
    ("let x = 1 [@landmark: int]", "[@landmark] takes a string expression"),
    ('module M = struct [@@@tracer "disable"] end', "top level"),
    ("module M = struct end [@@tracer]", "put it on an expression, a let or a method"),
    ("let f (x [@landmark]) = x", "put it on an expression"),
    ("class c = object val x = 1 [@@tracer] end", "put it on an expression"),
    ('let f () = () [@@tracer.group "lib"]', '[@@@tracer.group "name"]'),
    ('[@@@tracer.gruop "lib"]', '"tracer" and "tracer.group"')])
def test_a_bad_annotation_is_an_error_at_its_line(text, advice):
    Path("bad.ml").write_text("\n" + text)
    said = run("ocamlc", *with_ppx(), "-c", "bad.ml", status=2).stderr
    assert '"bad.ml", line 2' in said and advice in " ".join(said.split())


def test_an_annotation_in_an_interface_is_an_error_unless_annotations_are_removed():
    Path("bad.mli").write_text("\nval f : int -> int [@@tracer]")
    said = run("ocamlc", *with_ppx(), "-c", "bad.mli", status=2).stderr
    assert '"bad.mli", line 2' in said and "in the implementation" in said
    run("ocamlc", *with_ppx("--remove"), "-c", "bad.mli")


@pytest.mark.skipif((SOURCE / "config.status").exists(), reason="the sources are configured")
def test_configure_leaves_the_ppx_out_if_ppxlib_is_too_new(monkeypatch):
    write_files({"lib/ppxlib/META": 'version = "0.36.0"'})
    monkeypatch.setenv("OCAMLPATH", str(Path("lib").resolve()), prepend=":")
    printed = run(SOURCE / "configure", "--disable-racket", "--no-create", timeout=600).stdout
    assert "no: it needs ppxlib 0.27 to 0.35, not 0.36.0" in printed


def test_dune_instruments_a_project_with_no_change_to_its_sources():
    backend = "(instrumentation (backend tracer --auto))"
    write_files({
        "dune-project": "(lang dune 2.8)",
        "lib/dune": f"(library (name shapes) {backend})",
        "lib/square.ml": "let area side = side * side",
        "bin/dune": f"(executable (name main) (libraries shapes) {backend})",
        "bin/main.ml": "let total () = Shapes.Square.(area 3 + area 4)\n"
                       "let () = print_int (total ())"})
    program = "_build/default/bin/main.exe"
    dune("build")
    run(program, env={"TRACER_BASE": "plain"})
    assert not Path("plain.otf2").exists()

    dune("build", "--instrument-with", "tracer")
    assert run(program, env={"TRACER_BASE": "out"}).stdout == "25"
    assert [each.path for each in read_trace("out").named("Square.area")] == [
        ("load(main)", "Main.total", "Square.area")] * 2
    assert "Square.area  lib/square.ml:1" in run(program, env={"OCAML_LANDMARKS": "on"}).stderr


LOOP = """
let tiny n = n + 1
let rare () = ()
let rec loop n = if n > 0 then bounce.contents (tiny n - 2)
and bounce = ref (fun (_ : int) -> ())
let () =
  for i = 1 to 100_000 do ignore (Sys.opaque_identity (tiny i)) done;
  rare ();
  for _ = 1 to 100_000 do loop 0 done;
  bounce := loop;
  loop 3_000_000
"""


def compile_loop(*flags, **options):
    return compile_text(LOOP, packages="tracer.ppx", flags=["-ppxopt", ",".join(["tracer.ppx", "--auto", *flags])],
                        **options)


@pytest.mark.parametrize("compiler", ["ocamlopt", "ocamlc"])
def test_a_throttled_function_makes_its_tail_call_again(compiler):
    run(compile_loop(compiler=compiler), env={"TRACER_BASE": "out", "TRACER_OPTIONS": "throttle=50us"})
    result = report("out")
    assert {row["name"] for row in result["phases"] if row["throttled"]} == {"Main.tiny", "Main.loop"}
    assert (result["by_name"]["Main.rare"]["calls"], result["unclosed"], result["stray_ends"]) == (1, 0, 0)


def test_a_filter_file_leaves_functions_untimed_when_compiling():
    Path("hot.filter").write_bytes("\ufeff# hot\r\nskip=Main.tiny\r\nonly=Main.*\r\nskip=*.loop".encode())
    run(compile_loop("--filter", "hot.filter"), env={"TRACER_BASE": "out"})
    assert {row["name"] for row in report("out")["phases"] if row["kind"] == "recorded"} == {"Main.rare"}
    Path("hot.filter").write_text("Main.tiny")
    said = run(ppx_driver(), "--filter", "hot.filter", "main.ml", status=1).stderr
    assert "hot.filter, line 1: 'Main.tiny' is neither" in said


def test_dune_builds_again_when_the_filter_file_changes():
    write_files({
        "dune-project": "(lang dune 2.9)",
        "bin/dune": "(executable (name main)"
                    " (instrumentation (backend tracer --auto --filter bin/hot.filter) (deps hot.filter)))",
        "bin/main.ml": "let a () = () let b () = () let () = a (); b ()"})
    for skipped, timed in "ab", "ba":
        Path("bin/hot.filter").write_text(f"only=Main.?\nskip=Main.{skipped}")
        dune("build", "--instrument-with", "tracer")
        run("_build/default/bin/main.exe", env={"TRACER_BASE": "out"})
        assert {name for name in read_trace("out").calls if name.startswith("Main")} == {f"Main.{timed}"}
