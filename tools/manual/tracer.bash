# Bash completion for tracer. Commands, options and their choices are read from --help.
# shellcheck shell=bash

# The words that may come next, given the command, its subcommand and the word before.
_tracer_candidates() {
    local tracer=$1 subcommand=$2 previous=$3 current=$4 help

    if [[ -z $subcommand ]]; then
        "$tracer" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'
        echo --help --version
        return
    fi
    help=$("$tracer" "$subcommand" --help | sed '/^Example/,$d')
    if [[ $previous == --* && $help =~ "$previous "([a-z0-9]+(\|[a-z0-9]+)+) ]]; then
        echo "${BASH_REMATCH[1]//|/ }"
    elif [[ $current == -* ]]; then
        grep -E '^(Usage:| )' <<<"$help" | grep -oE -- '--[a-z][a-z-]*' | sort -u
        echo --help
    fi
}

_tracer() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} subcommand='' i
    ((COMP_CWORD > 1)) && subcommand=${COMP_WORDS[1]}

    # What follows `run --` is another command's line.
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            [[ $subcommand == run ]] && declare -F _command_offset >/dev/null &&
                _command_offset $((i + 1))
            return
        fi
    done

    # Bash splits --option=value at the sign.
    if [[ $current == = ]]; then
        current=''
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    # With no candidate, bash completes a file's name.
    local words
    words=$(_tracer_candidates "$1" "$subcommand" "$previous" "$current" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _tracer tracer
