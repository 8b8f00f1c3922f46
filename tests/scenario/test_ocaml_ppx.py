"""tracer.ppx: code keeps its types and warnings, and dune can instrument a project with it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import PROGRAMS, SOURCE, listings, read_trace, report, run, tracer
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


def compare_with_plain(source, compiler="ocamlc", more=()):
    """Asserts that under --auto the file compiles, with the interface and warnings that it had."""
    def compiled(*flags):
        interface = run("ocamlc", "-w", "-a", *flags, "-i", source).stdout
        said = run(compiler, "-w", "+a", *flags, "-c", source).stderr
        return canonical(interface), diagnostics(said)
    plain = compiled()
    assert compiled(*with_ppx("--auto", *more)) == plain, source
    return plain


each_mode = pytest.mark.parametrize("more", [[], ["--inner", "--effects"]], ids=["auto", "inner"])


@each_mode
def test_the_standard_library_keeps_its_interfaces_and_warnings(more):
    library = Path(run("ocamlc", "-where").stdout.strip())
    copies = [shutil.copyfile(path, f"copy_{path.name}") for path in library.glob("*.ml")]
    assert len(copies) > 50
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda copy: compare_with_plain(copy, more=more), copies))

    rewritten = run(ppx_driver(), "--auto", "--impl", "copy_list.ml").stdout
    assert '"Copy_list.fold_left"' in rewritten and '"load(copy_list)"' in rewritten


@each_mode
def test_awkward_code_keeps_them_too(more):
    source = shutil.copyfile(PROGRAMS / "ocaml/awkward.ml", "awkward.ml")
    _, said = compare_with_plain(source, compiler="ocamlopt", more=more)
    numbers = set(re.findall(r"Warning (\d+)", "".join(said)))
    assert numbers >= {"8", "16", "21", "26", "27", "32", "39"}


ANNOTATED = '''
    let[@landmark] marked () = ()
    let plain () = marked ()
    [@@@tracer.group "lib"]
    let[@tracer] grouped () = ()
    let () = plain (); grouped ()'''


@pytest.mark.parametrize("flags, items, prefix, expected", [
    (["--thread"], "", "", {"Main.marked", "grouped"}),
    (["--auto"], "", "", {"Main.marked", "grouped", "Main.plain", "load(main)"}),
    ([], "threads, auto", "", {"Main.marked", "grouped", "Main.plain", "load(main)"}),
    (["--auto", "--remove"], "", "", {"Main.marked", "Main.grouped", "Main.plain", "load(main)"}),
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
    assert not expected or {("", 2), ("lib", 5)} <= {(group, line) for _, group, line in found}


@pytest.mark.parametrize("text, advice", [
    ('[@@@landmark "automatic"]', '"auto", "auto-off" or "disable"'),
    ("[@@@tracer.group lib]", "[@@@tracer.group] takes a string literal"),
    ("let x = 1 [@landmark: int]", "[@landmark] takes a string expression"),
    ('module M = struct [@@@tracer "disable"] end', "top level"),
    ("module M = struct end [@@tracer]", "put it on an expression, a let or a method"),
    ("let f (x [@landmark]) = x", "put it on an expression"),
    ("class c = object val x = 1 [@@tracer] end", "put it on an expression"),
    ('let f () = () [@@tracer.group "lib"]', '[@@@tracer.group "name"]'),
    ("let x = 1 [@tracer.off]", "put it on a let or a module"),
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
    write_files({"lib/ppxlib/META": 'version = "0.40.0"'})
    monkeypatch.setenv("OCAMLPATH", str(Path("lib").resolve()), prepend=":")
    printed = run(SOURCE / "configure", "--disable-racket", "--no-create", timeout=600).stdout
    assert "no: it needs ppxlib 0.27 to 0.39, not 0.40.0" in printed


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
    assert report("out")["by_name"]["Square.area"]["group"] == "shapes"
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


def traced(text, *flags, options="", **more):
    program = compile_text(text, packages="tracer.ppx", flags=["-ppxopt", ",".join(["tracer.ppx", *flags])], **more)
    run(program, env={"TRACER_BASE": "out", "TRACER_OPTIONS": options, "OCAMLRUNPARAM": "l=1M"})
    return report("out")


def calls_in(result):
    return {row["name"]: row["calls"] for row in result["phases"] if row["name"].startswith("Main.")}


@pytest.mark.parametrize("compiler", ["ocamlopt", "ocamlc"])
def test_a_loop_in_continuation_passing_style_does_not_overflow_and_the_report_says_so(compiler):
    result = traced("""
        let bind x f = match x with None -> None | Some v -> f v
        let rec loop n = if n = 0 then Some 0 else bind (Some (n - 1)) loop
        let () = ignore (loop 1_000_000)""", "--auto", compiler=compiler)
    untimed = 1_000_000 - calls_in(result)["Main.bind"]
    assert (result["unclosed"], result["stray_ends"]) == (0, 0)
    assert f"! {untimed:,} calls went untimed" in tracer("report", "out").stdout


def test_with_effects_such_a_loop_keeps_few_handlers():
    result = traced("let step k = k () let rec loop n = if n > 0 then step (fun () -> loop (n - 1)) let () = loop 5000",
                    "--auto", "--effects")
    assert calls_in(result)["Main.step"] <= 32


def test_a_function_of_a_tuple_allocates_nothing_more():
    traced("""
        let add (a, b) = a + b
        let () =
          let before = Gc.minor_words () in
          for i = 1 to 1000 do ignore (Sys.opaque_identity (add (i, i))) done;
          assert (Gc.minor_words () -. before < 100.)""", "--auto")


def test_an_exit_ends_the_loading_of_its_file():
    assert traced("let main () = 0 let () = exit (main ())", "--auto")["unclosed"] == 0


def test_inner_times_the_calls_within_a_let_rec_but_no_tail_call_and_no_namesake():
    text = """
        type _ t = Int : int -> int t | Pair : 'a t * 'b t -> ('a * 'b) t
        let rec expr n = if n = 0 then 0 else term ~n:(n - 1) () + 1
        and term ?(by = 1) ~n () = by + List.hd (List.map factor [n])
        and factor n = let term = 1 and expr = expr n in term + (fun factor -> factor) expr + last n
        and last n = if n > 0 then last @@ n - 1 else let open Fun in id 0 + 0
        and id ~other:_ = ()
        and[@tracer.off] eval : type a. a t -> a = fun t -> (fun x -> x) (size t)
        and size : type a. a t -> a = function Int n -> n | Pair (a, b) -> (size a, eval b)
        let () = ignore (expr 100, eval (Pair (Int 1, Int 2)))"""
    assert calls_in(traced(text, "--auto")) == {"Main.expr": 1}
    assert calls_in(traced(text, "--auto", "--inner")) == {
        "Main.expr": 101, "Main.term": 100, "Main.factor": 100, "Main.last": 100, "Main.size": 3}


def test_inner_lets_a_function_with_an_optional_argument_be_passed_on():
    text = "let rec f ?(d = 0) x = if x = 0 then d else 1 + List.hd (List.map f [x - 1]) let _ = f 3"
    assert calls_in(traced(text, "--auto", "--inner")) == {"Main.f": 4}


def test_names_follow_the_module_and_places_follow_line_directives():
    rows = traced('# 7 "common.ml"\nlet f () = ()\nlet () = f ()', "--auto")["by_name"]
    assert (rows["Main.f"]["file"], rows["Main.f"]["line"]) == ("common.ml", 7)
    assert "load(main)" in rows


BACKEND = "(instrumentation (backend tracer --auto))"


def test_each_dune_library_is_a_group():
    write_files({"dune-project": "(lang dune 2.8)",
                 "bin/dune": f"(executable (name main) (libraries one two) {BACKEND})",
                 "bin/main.ml": "let () = One.Util.parse (); Two.Util.parse (); Two.Util.parse ()"})
    for name in "one", "two":
        write_files({f"{name}/dune": f"(library (name {name}) {BACKEND})", f"{name}/util.ml": "let parse () = ()"})
    dune("build", "--instrument-with", "tracer")
    run("_build/default/bin/main.exe", env={"TRACER_BASE": "out"})
    assert {row["group"]: row["calls"] for row in report("out")["phases"] if row["name"] == "Util.parse"} == {
        "one": 1, "two": 2}


@pytest.mark.parametrize("field", [BACKEND, "(preprocess (pps tracer.ppx.core --auto))"])
def test_a_project_may_depend_on_another_module_landmark(field):
    write_files({"dune-project": "(lang dune 2.8)",
                 "other/dune": "(library (name landmark))",
                 "other/landmark.ml": 'let whose = ref "theirs"',
                 "user/dune": f"(library (name user) (libraries landmark) {field})",
                 "user/user.ml": "let ask () = !Landmark.whose",
                 "bin/dune": f"(executable (name main) (modes exe byte_complete) (libraries user) {field})",
                 "bin/main.ml": "let ask () = User.ask ()\nlet () = print_string (ask ())"})
    dune("build", "--instrument-with", "tracer")
    for program in "main.exe", "main.bc.exe":
        assert run(f"_build/default/bin/{program}", env={"TRACER_BASE": "out"}).stdout == "theirs"
        assert report("out")["by_name"]["Main.ask"]["calls"] == 1

    write_files({"bin/dune": "(executable (name main) (libraries user) (preprocess (pps tracer.ppx)))"})
    assert "Landmark" in dune("build", status=1).stderr


def test_the_manuals_ways_round_dune():
    page, heading = "docs/ocaml-ppx.md", "When dune records nothing, or refuses"
    (command,), (rules,) = listings(page, "console", heading), listings(page, "dune", heading)
    source = "let f () = ()\nlet () = f ()"
    write_files({"dune-project": "(lang dune 2.8)", "dune": "(executable (name main) (modules main))", "main.ml": source})
    dune("build", "--instrument-with", "tracer")
    run("_build/default/main.exe", env={"TRACER_BASE": "out"})
    assert not Path("out.otf2").exists()
    assert run("sh", "-c", command.removeprefix("$ "), status=None).stdout == "./dune\n"

    Path("main.ml").rename("main.ml.in")
    write_files({"dune": rules})
    dune("build", "--instrument-with", "tracer")
    run("_build/default/main.exe", env={"TRACER_BASE": "out"})
    assert report("out")["by_name"]["Main.f"]["calls"] == 1
