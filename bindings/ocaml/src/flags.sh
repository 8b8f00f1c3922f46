#!/bin/sh
# Prints the C flags ("cflags") or the libraries ("libs") of libtracer as a list for dune.
# With "wraps OCAML_VERSION", it prints what gc_stubs.c needs of the linker.
# TRACER_CFLAGS and TRACER_LIBS take the place of pkg-config, for a libtracer not yet installed.
set -eu

ask() {
    pkg-config "$1" tracer || {
        echo "libtracer was not found: install it, or put tracer.pc on PKG_CONFIG_PATH" >&2
        exit 1
    }
}

case $1 in
cflags)
    flags=${TRACER_CFLAGS-$(ask --cflags)}
    # One jump fewer in each begin and end.
    [ "$(uname)" != Linux ] || flags="$flags -fno-plt"
    ;;
libs) flags="${TRACER_LIBS-$(ask --libs) -Wl,-rpath,$(ask --variable=libdir)} -lpthread" ;;
wraps)
    flags=
    case $(uname):$2 in
    Linux:5.*)
        flags=-Wl,--wrap=caml_empty_minor_heaps_once,--wrap=caml_major_collection_slice
        flags=$flags,--wrap=caml_finish_major_cycle
        ;;
    esac
    ;;
esac

# xargs splits words as pkg-config quotes them.
echo "($(printf '%s\n' "$flags" | xargs -r printf '"%s" '))"
