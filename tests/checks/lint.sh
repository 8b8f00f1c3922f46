#!/bin/sh
# lint.sh [PATH...]: runs each linter over the files of its kind that git knows, under those paths.
# `make lint` gives it $LINT_CFLAGS.
set -u
cd "$SOURCE_DIR" || exit

git rev-parse --git-dir >/dev/null || exit
files=$(git ls-files --cached --others --exclude-standard -- "$@")
status=0

# lint PATTERN FILES-A-RUN COMMAND...
lint() {
    pattern=$1 batch=$2
    shift 2
    echo "$files" | grep -E "$pattern" |
        xargs -r -n "$batch" -P "$(getconf _NPROCESSORS_ONLN)" "$@" || status=1
}

lint '\.(c|h|cc|cpp)$' 100 clang-format --dry-run -Werror
lint '\.py$' 100 pyflakes3
lint '(\.sh|^bootstrap|^run\.in|^\.ci/run|\.bash)$' 100 shellcheck

# A file for another system cannot be parsed here: `make check-macos` and `check-aarch64` compile
# those. Only gcc takes the jumps of jumps.c.
files=$(echo "$files" | grep -vE '(_darwin|_aarch64|programs/jumps)\.c$')
# At its default of 225,000 steps for each function, the analyzer takes most of CI's time.
LINT_CFLAGS="$LINT_CFLAGS -Xclang -analyzer-config -Xclang max-nodes=15000"
# shellcheck disable=SC2016 # the inner shell expands these
lint '\.c$' 1 sh -c 'said=$(clang-tidy --quiet "$1" -- $LINT_CFLAGS 2>&1) || { echo "$said"; exit 1; }' -

# layer FOLDER [BELOW]: inside libtracer/, a folder includes only itself and those below it.
layer() {
    if git grep -nE '#include "[a-z]+/' -- "libtracer/$1" | grep -vE "\"($1|${2:-$1})/"; then
        echo "these includes cross a layer"
        status=1
    fi
}

layer base
layer stream base
for format in journal otf profile; do
    layer $format 'base|stream'
done
layer drain 'base|stream|journal|profile'
layer replay 'base|stream|journal|otf|profile|drain'
layer record 'base|stream|journal|profile|drain'
layer lifecycle 'base|stream|journal|otf|profile|drain|replay|record'

if git grep -nE '#include "(base|stream|journal|otf|profile|drain|replay|record|lifecycle)/' -- bindings examples symbols; then
    echo "bindings, examples and symbols may use only the headers in libtracer/include"
    status=1
fi

# A test that no Makefile.inc lists would never run.
for test in $(git ls-files 'tests/scenario/test_*.py' 'tests/unit/*.c'); do
    if ! git grep -qw "${test%.c}" -- Makefile.am '*Makefile.inc'; then
        echo "$test is in no Makefile.inc"
        status=1
    fi
done
exit $status
