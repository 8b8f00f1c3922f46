#!/bin/sh
# demo.sh FOLDER: traces the classic example in each language that was built. Run it under build/run.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
out=$1
mkdir -p "$out"

printf '\n== The classic example in C\n'
# shellcheck disable=SC2046,SC2086 # these are lists of flags
$BUILD_CC $BUILD_CFLAGS "$examples/classic.c" $(pkg-config --cflags --libs tracer) -o "$out/classic"
TRACER_BASE=$out/c "$out/classic"
tracer report "$out/c"
