"""Programs in the little language of scenario/programs/script.c."""

import contextlib
import subprocess

from .build import compile_c
from .commands import run


def script_command(words, base="out", options=""):
    return [compile_c("script"), base, options, *(words.split() if isinstance(words, str) else words)]


def script(words, base="out", options="", **how):
    """Runs the words, which are a list or a string to split."""
    return run(*script_command(words, base, options), **how)


def printed(result, label):
    """The rest of each line of output that begins with the label."""
    return [line.split(" ", 1)[1] for line in result.stdout.splitlines() if line.startswith(label + " ")]


class Waiting:
    """A script that has come to a `wait`."""

    def __init__(self, process):
        self.process = process
        self.lines = []

    def reach_wait(self):
        while (line := self.process.stdout.readline()) != "waiting\n":
            assert line, "the script ended"
            self.lines.append(line.strip())

    def go_on(self):
        """To the next `wait`."""
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        self.reach_wait()

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(timeout=180) == 0


@contextlib.contextmanager
def waiting_script(words, base="out", options=""):
    """Runs a script up to its first `wait`, and kills it afterwards if it has not ended."""
    with subprocess.Popen(script_command(words, base, options), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        try:
            waiting = Waiting(process)
            waiting.reach_wait()
            yield waiting
        finally:
            process.kill()
