"""What the scenarios share. They run under the build folder's `run`, each in an empty folder."""

from .build import BUILD, CC, LDFLAGS, MUSL, PROGRAMS, SANITIZER, SOURCE, built_with, compile_c
from .commands import (despite_stalls, report, require, run, shared_file, statistical, tracer,
                       unavailable, wait_until)
from .manual import listings
from .traces import read_trace, vite_arrows, vite_rectangles

__all__ = [
    "BUILD", "CC", "LDFLAGS", "MUSL", "PROGRAMS", "SANITIZER", "SOURCE", "built_with", "compile_c",
    "despite_stalls", "listings", "read_trace", "report", "require", "run", "shared_file", "statistical",
    "tracer", "unavailable", "vite_arrows", "vite_rectangles", "wait_until",
]
