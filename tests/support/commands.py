"""Running programs: ours, and other people's."""

import contextlib
import functools
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

if "SOURCE_DIR" not in os.environ:
    pytest.exit("run the tests through the build: build/run /usr/bin/python3 -m pytest FILE")

# On a busy machine any long run may have this phase, so the counts by name leave it out.
WAIT = "(waiting for the journal)"

SOURCE = Path(os.environ["SOURCE_DIR"]).resolve()


def run(*command, status=0, env=None, timeout=180, **options):
    """Runs a command to its end, and returns its CompletedProcess, with the output as text.

    It must end with `status` (minus a signal's number; None allows any). `env` is added to the
    environment. Other options are those of subprocess.run.
    """
    command = [word if isinstance(word, bytes) else str(word) for word in command]
    added = {name: str(value) for name, value in (env or {}).items()}
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if options.get("text", True):
        defaults |= {"encoding": "utf-8", "errors": "surrogateescape"}
    if "input" not in options:
        defaults["stdin"] = subprocess.DEVNULL
    result = subprocess.run(command, env=os.environ | added, timeout=timeout, **defaults | options)
    if status is not None and result.returncode != status:
        pytest.fail(f"{shlex.join(map(os.fsdecode, command))} ended with {result.returncode}, "
                    f"not {status}\n{(result.stdout or '')[-4000:]}\n{result.stderr}")
    return result


def tracer(*arguments, **options):
    return run("tracer", *arguments, **options)


def report(trace, *arguments):
    """`tracer report` as JSON, with "by_name" added: each row of "phases" under its name."""
    result = json.loads(tracer("report", "--format", "json", *arguments, trace).stdout)
    return result | {"by_name": {row["name"]: row for row in result["phases"] if row["name"] != WAIT}}


def unavailable(reason):
    """Skips the test or the module, except in CI, where everything must be there."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def require(tool):
    """The path of a program that the test cannot do without."""
    return shutil.which(tool) or unavailable(f"{tool} is not installed")


def shared_file(name):
    """A file that is not ours to ship, from the folder `shared` beside the checkout."""
    path = SOURCE.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def wait_until(condition, timeout=60):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.01)
    return value


class MissedBound(AssertionError):
    pass


@contextlib.contextmanager
def statistical():
    """Marks assertions about times or samples, which one stall of the machine can spoil."""
    try:
        yield
    except AssertionError as failure:
        raise MissedBound(failure) from failure


def despite_stalls(test):
    """Gives a test three tries, each with fresh files, to meet its statistical() bounds. Any other failure is final."""
    @functools.wraps(test)
    def tries(*arguments, **named):
        files = list(Path().iterdir())  # what its fixtures made
        for _ in range(2):
            try:
                return test(*arguments, **named)
            except MissedBound as failure:
                print("trying again after:", failure)
                spoiled = Path(Path(tempfile.mkdtemp(dir=".")).name)
                for path in set(Path().iterdir()) - {spoiled, *files}:
                    path.rename(spoiled / path.name)
        return test(*arguments, **named)
    return tries
