"""The build under test, and C programs compiled against it."""

import atexit
import functools
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from .commands import SOURCE, run

BUILD = Path(os.environ["BUILD_DIR"])
PROGRAMS = SOURCE / "tests/scenario/programs"

CC, CFLAGS, LDFLAGS = (shlex.split(os.environ[f"BUILD_{name}"])
                       for name in ("CC", "CFLAGS", "LDFLAGS"))

# "address", "thread" or None. A sanitized program maps terabytes and keeps what it frees, so
# limits on memory mean nothing there.
SANITIZER = next(iter(re.findall(r"-fsanitize=(address|thread)", " ".join(CFLAGS))), None)
MUSL = "musl" in CC[0]


def built_with(library):
    """Whether configure found "libotf", "jansson", "yajl" or "libdw"."""
    return f"#define HAVE_{library.upper()} 1" in (BUILD / "config.h").read_text()


def compile_c(source, *flags, packages=("tracer",)):
    """The executable made from `source`: a path, or "NAME" for scenario/programs/NAME.c.

    It is compiled with the build's own flags, then `flags`, and linked with the pkg-config
    `packages`. Equal requests share one executable.
    """
    path = Path(source).resolve() if Path(source).suffix else PROGRAMS / f"{source}.c"
    return _compile(path, path.read_bytes(), tuple(map(str, flags)), tuple(packages))


@functools.lru_cache(maxsize=None)
def _compile(path, _contents, flags, packages):
    folder = tempfile.mkdtemp(prefix="tracer-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    program = Path(folder) / path.stem
    found = run("pkg-config", "--cflags", "--libs", *packages).stdout if packages else ""
    run(*CC, "-D_GNU_SOURCE", "-pthread", *CFLAGS, *LDFLAGS, "-o", program, path, *flags,
        *shlex.split(found))
    return program
