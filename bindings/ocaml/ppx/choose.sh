#!/bin/sh
# Prints the function_node.ml that suits the installed ppxlib. It asks the compiler, since a ppxlib
# that was pinned to a checkout has no version number.
set -eu

folder=ppxlib0.27
probe=$(mktemp -d)
trap 'rm -rf "$probe"' EXIT
echo 'type t = Ppxlib.function_param' >"$probe/probe.ml"
if ocamlfind ocamlc -package ppxlib -i "$probe/probe.ml" >/dev/null 2>&1; then
    folder=ppxlib0.36
fi
echo "# 1 \"ppx/$folder/function_node.ml\""
cat "$folder/function_node.ml"
