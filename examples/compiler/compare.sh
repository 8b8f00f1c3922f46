#!/bin/sh
# compare.sh FOLDER [PROGRAM.tiny]
# Compiles a program with and without the optimization, runs both, and shows what it won.
# Everything is written in FOLDER.
set -eu

here=$(dirname "$0")
out=${1:?usage: compare.sh FOLDER [PROGRAM.tiny]}
program=${2:-$here/divisors.tiny}
mkdir -p "$out"

# build NAME [FLAG]
build() {
    name=$1
    shift
    TRACER_BASE=$out/compiling-$name racket "$here/tinyc.rkt" "$@" "$program" >"$out/$name.c"
    # shellcheck disable=SC2046 # pkg-config prints several words
    ${CC:-cc} -O2 -fwrapv -o "$out/$name" "$out/$name.c" $(pkg-config --cflags --libs tracer)
}

build plain --no-hoist
build hoisted

echo "== Where the compiler spent its time"
tracer report "$out/compiling-hoisted"

"$out/plain" >"$out/plain.answer"
"$out/hoisted" >"$out/hoisted.answer"
cmp "$out/plain.answer" "$out/hoisted.answer"

echo
echo "== What the optimization won (both answer $(cat "$out/plain.answer"))"
cd "$out"
tracer compare --compensate -o runs ./plain ./hoisted
