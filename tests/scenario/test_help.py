"""--help, and the man page and the bash completion, which both follow it."""

import re

import pytest

from support import BUILD, SOURCE, require, run, tracer

COMMANDS = ["report", "recover", "convert", "view", "merge", "compare", "diff", "filter", "run",
            "sample", "top", "stats", "pause", "resume"]


def words(text):
    return re.findall(r"[\w-]+", text)


@pytest.fixture(scope="module")
def man_page():
    shown = run(require("man"), "--warnings", "--no-hyphenation", "--local-file",
                BUILD / "tools/tracer.1", env={"MANWIDTH": 2000, "LC_ALL": "C.UTF-8"})
    assert shown.stderr == ""
    return shown.stdout


def example(text):
    return re.split(r"\nExamples?:\n", text)[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_ends_with_an_example_of_its_command(command):
    text = tracer(command, "--help").stdout
    assert f"tracer {command} " in example(text)
    assert tracer("help", command).stdout == tracer(command, "-h").stdout == text


@pytest.mark.parametrize("command", COMMANDS)
def test_an_example_is_right_usage_and_lacks_only_its_input(command):
    lines = example(tracer(command, "--help").stdout)
    lines = lines.replace("/var/lib/", "").replace("4242", "4194304")  # no process has that id
    result = run("bash", "-c", "xdg-open() { :; }; mpirun() { :; }; sleep() { :; }\n" + lines,
                 status=None)
    said = result.stdout + result.stderr
    assert re.search("there is no|no makefile|: not found", said) and "--help" not in said


@pytest.mark.parametrize("command", COMMANDS)
def test_wrong_usage_points_to_the_help(command):
    for arguments in [], ["--nonsense"]:
        assert f"'tracer {command} --help'" in tracer(command, *arguments, status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_every_word_of_the_help(man_page, command):
    text = tracer(command, "--help").stdout
    body = re.sub(r"^(Usage|Options):", "", text, flags=re.MULTILINE)
    assert " ".join([command, *words(body)]) in " ".join(words(man_page))


def test_the_man_page_has_every_placeholder_and_option_of_the_manual(man_page):
    page = (SOURCE / "docs/options.md").read_text()
    terms = re.findall(r"^\| `(%.|[a-z-]+=?)", page, re.MULTILINE)
    assert {"%u", "skip=", "paused"} <= set(terms)
    assert [term for term in terms if term not in man_page.split("ENVIRONMENT")[1]] == []


def completions(*line):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tracer "$1"; '
              'printf "%s\\n" "${COMPREPLY[@]}"')
    return set(run("bash", "-c", script, SOURCE / "tools/manual/tracer.bash", "tracer",
                   *line).stdout.split())


@pytest.mark.parametrize("line, expected", [
    ([""], {*COMMANDS, "--help", "--version"}),
    (["re"], {"report", "recover", "resume"}),
    (["recover", "--f"], {"--force"}),
    (["diff", "a", "--v"], {"--vs"}),
    (["report", "--by", ""], {"phase", "group", "thread", "process"}),
    (["report", "--format", "=", "j"], {"json"}),
    (["stats", "--format", "="], {"prometheus", "nagios", "json"}),
    (["convert", "--to", "ot"], {"otf2", "otf"}),
    (["report", "my-trace"], set()),
    (["run", "--", "make", "--"], set()),
    (["no-such-command", "--x"], set()),
])
def test_completion(line, expected):
    assert completions(*line) == expected
