"""The options only, filter and min-duration, and `tracer filter`."""

import json
import os
import re
from pathlib import Path

import pytest

from support import SANITIZER, built_with, despite_stalls, read_trace, report, run, statistical, tracer
from support.hooks import TRACED, build, calls, unsanitized
from support.script import script, script_command

WORDS = ["parse(", "lex(", ")lex", "lex, fast #2(", ")lex, fast #2", "λ(", ")λ", ")parse"]
FILTER = "# what matters\nonly=l*\nonly = λ  # not ASCII\n\nSkip=lex, fast [#]2\n"

needs_jansson = pytest.mark.skipif(not built_with("jansson"), reason="built without Jansson")
needs_hooks = pytest.mark.skipif(not built_with("functions"), reason="built without libtracer-functions")


@pytest.mark.parametrize("options, recorded", [
    ("only=parse", {"parse"}), ("only=parse,only=lex", {"parse", "lex"}), ("skip=lex?*,only=l*", {"lex"}),
])
def test_only_adds_up_and_skip_wins(options, recorded):
    script(WORDS, options=options)
    assert set(read_trace("out").calls) == recorded


@pytest.mark.parametrize("saved", [
    FILTER, FILTER.rstrip(), "\ufeff" + FILTER, FILTER.replace("\n", "\r\n"), FILTER.replace("\n", "\r"),
    FILTER.replace("\n", " \t\n\u00a0\n  "),
], ids=["plain", "no last newline", "BOM", "CRLF", "CR", "spaces"])
def test_a_filter_file_reads_the_same_however_it_was_saved(saved):
    Path("my filter").write_bytes(saved.encode())
    script(WORDS, options="filter=my filter")
    assert set(read_trace("out").calls) == {"lex", "λ"}


@pytest.mark.parametrize("contents, message", [
    (None, "cannot read the filter file .*/f: No such file"),
    (b"skip=a\r\n\r\nlex\r\n", "/f, line 3: 'lex' is neither skip=PATTERN nor only=PATTERN"),
    (b"output=none", "line 1: 'output=none' is neither"),
    (b"# caf\xe9\nskip=caf\xe9", "line 2: .* save it as UTF-8"),
    (FILTER.encode("utf-16"), "save it as UTF-8"),
])
def test_a_bad_one_is_refused_with_the_cause(contents, message):
    if contents:
        Path("f").write_bytes(contents)
    assert re.search(message, script("", options="filter=f", status=1).stderr)


def test_a_run_finds_it_from_any_folder():
    os.mkdir("sub")
    Path("a,b").write_text(FILTER)
    tracer("run", "--options", r"filter=a\,b,skip=x\,y", "--", "env", "-C", "sub", *script_command(WORDS, ""))
    assert set(read_trace("trace").calls) == {"lex", "λ"}


MIXED = "main( repeat=1000 { short( +items=2 )short } long( sleep=300 )long )main"
SHORT = "min-duration=250ms"


def assert_exact_with_a_short_timeline(base):
    assert read_trace(base).calls == {"main": 1, "long": 1}
    rows = report(base)["by_name"]
    assert (rows["short"]["calls"], rows["short"]["counters"]) == (1000, {"items": 2000})
    assert rows["main"]["total_ns"] == sum(row["self_ns"] for row in rows.values())
    assert "left out" not in tracer("report", base).stdout


@needs_jansson
def test_min_duration_shortens_the_timeline_and_no_figure():
    script(MIXED, options=SHORT)
    assert_exact_with_a_short_timeline("out")
    assert report("out.otf2")["by_name"]["short"]["calls"] == 1000
    assert re.search(r'calls_total{.*"short".*} 1000', tracer("stats", "--format", "prometheus", "out").stdout)
    assert "main;short " in tracer("convert", "--to", "folded", "-o", "-", "out").stdout
    compared = json.loads(tracer("diff", "--format", "json", "out", "--vs", "out").stdout)["phases"]
    assert [row["calls"]["after"] for row in compared if row["name"] == "short"] == [pytest.approx(1000)]


@needs_jansson
def test_so_it_does_after_a_crash():
    script(MIXED + " signal=9", options=SHORT, status=-9)
    tracer("recover", "out")
    assert_exact_with_a_short_timeline("out")


@needs_jansson
def test_and_for_the_processes_of_a_run():
    tracer("run", "--options", SHORT, "--", *script_command(MIXED, ""))
    assert_exact_with_a_short_timeline("trace")


@pytest.mark.parametrize("how", ["the profile is gone", "cut", "merged", "converted"])
def test_figures_that_lack_the_short_slices_say_so(how):
    script(MIXED, options="" if how == "converted" else SHORT)
    if how == "the profile is gone":
        os.remove("out.profile.json")
    elif how == "merged":
        tracer("merge", "-o", "other", "out")
    elif how == "converted":
        tracer("convert", "--to", "otf2", "--min-duration", "250ms", "-o", "other", "out")
    name = "other" if Path("other.otf2").exists() else "out"
    assert "! Slices under 250 ms were left out" in tracer("report", name, *["--from", "1ns"] * (how == "cut")).stdout


AWKWARD = ["x*", " #a\\b [c]? ", "two\nlines"]


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer makes every phase long")
@despite_stalls
def test_tracer_filter_names_the_tiny_phase_first_despite_a_stall():
    words = "main( tiny( sleep=400 )tiny repeat=300000 { tiny( )tiny } repeat=2 { xy( )xy }".split()
    for name in AWKWARD:
        words += ["repeat=100000", "{", f"{name}(", f"){name}", "}"]
    script([*words, ")main"])
    with statistical():
        assert re.search(r"TRACER_OPTIONS=throttle, or see `tracer filter`.\n +300,001 calls of tiny\n",
                         tracer("report", "out").stdout)
    printed = tracer("filter", "out")
    with statistical():
        assert re.match(r"#.*\nskip=tiny  # 300,001 calls, 7.20 MB, [\d.]+ ms\n", printed.stdout)
        assert "leaving out 4 phases saves 600,001 calls, 14.40 MB" in printed.stderr

    Path("hot.filter").write_text(printed.stdout)
    script([*words, ")main"], options="filter=hot.filter")
    assert read_trace("out").calls == {"main": 1, "xy": 2}
    with statistical():
        assert "nothing is worth leaving out" in tracer("filter", "out").stderr


def rebuilt_calls(compiler, name, text):
    """The calls that are left after a rebuild with the flags, and what `tracer filter` said."""
    Path(name).write_text("#include <unistd.h>\n" + text)
    run(build(compiler, name, "-g", "-O1"), env=TRACED | {"TRACER_OPTIONS": "throttle=50us"})
    printed = tracer("filter", "--format", "gcc", "trace")
    run(build(compiler, name, "-g", "-O1", *printed.stdout.split()), env=TRACED)
    return calls(), printed.stderr


@needs_hooks
@unsanitized
def test_gccs_flags_spare_a_function_whose_name_contains_a_hot_one():
    left, said = rebuilt_calls("gcc", "c.c", """
        static void step(void) {}
        static void add(void) {}
        static void add_all(void) { for (int i = 0; i < 50000; i++) add(), step(); usleep(50000); }
        int main(void) { add_all(); }""")
    assert left == {"main": 1, "add_all": 1, "add": 50000}
    assert "1 more cannot be named" in said


@needs_hooks
@unsanitized
def test_they_name_cpp_as_gcc_spells_it():
    left, _ = rebuilt_calls("g++", "cpp.cpp", """#include <string>
        #include <vector>
        namespace shop {
        template <class T> struct Box {
            Box() {}
            ~Box() {}
            T get(int) const { return 1; }
            template <class U> U as() { return 1; }
            bool operator<(const Box &) const { return true; }
            int operator()(int i) { return i; }
        };
        std::string label() { return ""; }
        }
        namespace { int twice(int i) { return 2 * i; } }
        void get_all()
        {
            std::vector<long> items;
            for (int i = 0; i < 50000; i++) {
                shop::Box<long> box;
                items.push_back(box.get(i) + box.as<short>() + (box < box) + box(twice(i)) + shop::label().size());
            }
            usleep(50000);
        }
        int main() { get_all(); }""")
    assert left == {"main": 1, "get_all()": 1}
