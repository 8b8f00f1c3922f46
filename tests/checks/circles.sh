#!/bin/sh
# circles.sh OBJECT...: fails if those files use each other's symbols in a circle, and names them.
set -eu

symbols=$(nm -A -g -P "$@")
# Each line is "FILE: SYMBOL TYPE ...", and the type U is a use.
echo "$symbols" | awk '
    $3 == "U" { used[$1 " " $2] = $2; next }
    { home[$2] = $1 }
    END {
        for (use in used)
            if (used[use] in home)
                print substr(use, 1, index(use, " ") - 1), home[used[use]]
    }' | tsort >/dev/null
