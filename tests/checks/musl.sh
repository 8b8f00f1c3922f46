#!/bin/sh
# musl.sh FOLDER MAKE-ARGUMENT...: builds with musl in FOLDER, and runs make there. Debian has no
# libraries for musl, so they are built from its sources. Nothing outside FOLDER is changed.
set -eu
self=$(realpath "$0")
source_dir=${self%/tests/checks/*}
mkdir -p "$1"
cd "$1"
shift
root=$PWD/root
jobs=$(getconf _NPROCESSORS_ONLN)

for tool in musl-gcc dpkg-source cmake; do
    command -v $tool >/dev/null || {
        echo "$tool was not found (Debian: musl-tools dpkg-dev cmake)" >&2
        exit 1
    }
done

source_apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$PWD" -o Dir::Cache="$PWD" "$@"
}

with_cmake() {
    cmake -S "$1"-*/ -B "$1.build" -DCMAKE_INSTALL_PREFIX="$root" -DCMAKE_INSTALL_LIBDIR=lib "$2"
    make -C "$1.build" -j "$jobs" install
}

make_root() (
    rm -rf apt "$root"
    mkdir -p apt/lists/partial
    cd apt
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Component: main' 'Label: Debian' |
        sort -u >sources.list
    source_apt_get update || echo "going on with the package lists that could be had" >&2
    source_apt_get source otf2 zlib jansson cmocka

    export CC=musl-gcc
    (cd zlib-*/ && ./configure --prefix="$root" && make -j "$jobs" install)
    (cd jansson-*/ && autoreconf --install && ./configure --prefix="$root" && make -j "$jobs" install)
    with_cmake cmocka -DWITH_EXAMPLES=OFF
    (cd otf2-*/ && ./configure --prefix="$root" --enable-shared --disable-static CC=musl-gcc PYTHON=: &&
        make -C build-backend -j "$jobs" install-libLTLIBRARIES)
    cp -r /usr/include/otf2 "$root/include"
    printf 'Name: otf2\nDescription:\nVersion: %s\nCflags: -I%s\nLibs: -L%s -lotf2\n' \
        "$(pkg-config --modversion otf2)" "$root/include" "$root/lib" >"$root/lib/pkgconfig/otf2.pc"
)

[ -e "$root/lib/pkgconfig/otf2.pc" ] || make_root

export PKG_CONFIG_PATH="$root/lib/pkgconfig" PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
[ -f Makefile ] || "$source_dir/configure" --quiet --enable-werror --disable-static \
    --disable-racket --disable-ocaml --without-libotf CC=musl-gcc \
    PKG_CONFIG_LIBDIR="$root/lib/pkgconfig" LDFLAGS="-Wl,-rpath,$root/lib"
exec make "$@"
