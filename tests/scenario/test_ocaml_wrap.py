"""tracer-wrap: a library that is installed without its source becomes one group of phases."""

from pathlib import Path

import pytest

from support import read_trace, report, run
from support.ocaml import compile_ocaml, require_ocaml, write_files

require_ocaml()

# Of Debian's, re and ounit2 are built with dune.
USES = {
    "str": ('print_string (Str.global_replace (Str.regexp "a+") "b" "caat")', "cbt", "Str.regexp"),
    "unix": ('print_int (Unix.LargeFile.stat ".").st_nlink; ignore (Unix.pipe ~cloexec:true ())',
             None, "Unix.LargeFile.stat"),
    "re": ('print_string Re.(replace_string ~all:false (Posix.compile_pat "a") ~by:"b" "aa")',
           "ba", "Re.Posix.compile_pat"),
    "cmdliner": ('Cmdliner.(ignore (Cmd.eval (Cmd.v (Cmd.info ~doc:"" "x") '
                 'Term.(const print_int $ Arg.(value & opt int 3 (info ["n"]))))))',
                 "3", "Cmdliner.Arg.&"),
    "zarith": ("print_string Z.(to_string (pow (of_int 2) 70 * of_int 1 mod pow (of_int 10) 30))",
               str(2 ** 70), "Z.mod"),
    "ounit2": ("OUnit2.assert_equal ~printer:string_of_int 1 1", "", "OUnit2.assert_equal"),
}


def wrapped_program(package, text, compiler="ocamlopt"):
    write_files({"traced.ml": run("tracer-wrap", package).stdout,
                 "main.ml": f"open Traced\n{text}"})
    return compile_ocaml("traced.ml", "main.ml", packages=f"tracer,unix,{package}",
                         compiler=compiler)


@pytest.mark.parametrize("package", USES)
def test_an_installed_library_works_through_its_wrappers(package):
    require_ocaml(package)
    text, printed, phase = USES[package]
    result = run(wrapped_program(package, f"let () = {text}"), env={"TRACER_BASE": "out"})
    assert printed in (None, result.stdout)
    row = report("out")["by_name"][phase]
    assert (row["calls"], row["group"]) == (1, package)


@pytest.mark.parametrize("options", ["", "paused", "skip=*"])
def test_a_loop_through_a_wrapper_does_not_overflow(options):
    write_files({"lib/monad/META": 'archive(byte) = "monad.cma" archive(native) = "monad.cmxa"',
                 "lib/monad/monad.ml": "let bind x f = f x"})
    for compiler, archive in ("ocamlc", "monad.cma"), ("ocamlopt", "monad.cmxa"):
        run(compiler, "-a", "monad.ml", "-o", archive, cwd="lib/monad")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OCAMLPATH", str(Path("lib").resolve()), prepend=":")
        program = wrapped_program("monad", "let rec loop n = if n > 0 then Monad.bind (n - 1) loop;; loop 3_000_000")
    run(program, env={"TRACER_BASE": "out", "TRACER_OPTIONS": options, "OCAMLRUNPARAM": "l=1M"})


LIBRARY = '''
    let spent = ref 0.
    let work seconds =
      let start = Unix.gettimeofday () in
      Unix.sleepf seconds;
      spent := !spent +. Unix.gettimeofday () -. start
    let slow ?(times = 1) ~seconds () = for _ = 1 to times do work seconds done
    let counter seconds = work seconds; let count = ref 0 in fun () -> incr count; !count
    module Inner = struct let fail () = work 0.05; raise Exit end
    let call_back f = f ()
    let first (a, _) = a
    type printer = int -> string
    let show : printer = string_of_int
    external identity : 'a -> 'a = "%identity"
    module Make (X : sig end) = struct let f () = () end
    module Lists = List
    class point = object end'''


@pytest.fixture
def secret(monkeypatch):
    """Installs the package "secret" as its .cmi and archives alone."""
    write_files({"lib/secret/secret.ml": LIBRARY, "lib/secret/META": '''
        requires = "unix" archive(byte) = "secret.cma" archive(native) = "secret.cmxa"'''})
    for compiler, archive in (("ocamlc", "secret.cma"), ("ocamlopt", "secret.cmxa")):
        run("ocamlfind", compiler, "-package", "unix", "-opaque", "-a", "secret.ml", "-o", archive,
            cwd="lib/secret")
    Path("lib/secret/secret.ml").unlink()
    monkeypatch.setenv("OCAMLPATH", str(Path("lib").resolve()), prepend=":")


@pytest.mark.parametrize("compiler", ["ocamlopt", "ocamlc"])
def test_the_group_has_the_time_spent_in_the_library(secret, compiler):
    program = wrapped_program("secret", '''
        let () =
          Secret.slow ~seconds:0.05 ~times:2 ();
          Unix.sleepf 0.3;
          let next = Secret.counter 0.1 in
          assert (let first = next () in first + next () = 3);
          (try Secret.Inner.fail () with Exit -> ());
          Secret.call_back (Secret.slow ~seconds:0.05);
          assert (Secret.first (1, "") = 1 && Secret.first ("", 1) = "");
          print_float !Secret.spent''', compiler)
    spent_ns = float(run(program, env={"TRACER_BASE": "out"}).stdout) * 1e9
    group = report("out", "--by", "group")["by_name"]["secret"]
    assert 0.3e9 <= spent_ns and 0.99 * spent_ns <= group["total_ns"] <= spent_ns + 0.05e9
    calls = read_trace("out").calls
    assert (calls["Secret.slow"], calls["Secret.counter"], calls["Secret.Inner.fail"]) == (2, 2, 1)


def test_what_passes_through_is_listed(secret):
    comment = run("tracer-wrap", "secret").stdout.split("*)")[0]
    assert [line.strip() for line in comment.splitlines() if '"Secret.' in line] == [
        '"Secret.show": a function behind a type abbreviation',
        '"Secret.identity": a primitive of the compiler',
        '"Secret.Make": a functor',
        '"Secret.Lists": a module of another package',
        '"Secret.point": a class']


def test_the_example_of_the_help_runs():
    write_files({"main.ml": 'let _ = Str.regexp "a"'})
    example = run("tracer-wrap", "--help").stdout.split("Str:\n")[1]
    run("sh", "-ec", example)
    assert report("out", "--by", "group")["by_name"]["str"]["calls"] == 1


@pytest.mark.parametrize("arguments, cause", [
    ([], "name a package"), (["-o"], "no option -o"), (["str", "unix"], "one package")])
def test_wrong_usage_is_named(arguments, cause):
    said = run("tracer-wrap", *arguments, status=2).stderr
    assert cause in said and "--help" in said


def test_the_version_is_that_of_the_tracer_command():
    version = run("tracer", "--version").stdout.split()[1]
    assert run("tracer-wrap", "--version").stdout == f"tracer-wrap {version}\n"


def test_output_that_cannot_be_written_is_an_error():
    said = run("sh", "-c", "tracer-wrap str >/dev/full", status=1).stderr
    assert said.count("No space left") == 1


def test_a_package_that_cannot_be_read_is_an_error_with_the_cause(secret):
    assert "OCAMLPATH" in run("tracer-wrap", "absent", status=1).stderr
    if run("ocamlc", "-version").stdout.startswith("4."):  # later, it is a plain package
        assert "threads.posix" in run("tracer-wrap", "threads", status=1).stderr
    write_files({"lib/umbrella/META": 'requires = "secret"'})
    assert run("tracer-wrap", "umbrella", status=1).stderr.endswith("requires: secret\n")
    assert "standard library" in run("tracer-wrap", "stdlib", status=1).stderr
    Path("lib/secret/secret.cmi").write_text("not an interface, but long enough to be read")
    assert "secret.cmi" in run("tracer-wrap", "secret", status=1).stderr
    Path("lib/secret/secret.cmi").unlink()
    assert ".cmi" in run("tracer-wrap", "secret", status=1).stderr
