# Turns the --help of one subcommand into a subsection of the man page.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function enter(next_part) {
    if (part == "verbatim")
        print ".fi\n.RE"
    if (next_part == "verbatim")
        print ".RS 4\n.nf"
    part = next_part
}

NR == 1 {
    print ".SS " $3
    enter("verbatim")
}
NR == 1 || (usage && /^ /) {
    usage = 1
    print escaped(substr($0, length("Usage: ") + 1))
    next
}
usage {
    usage = 0
    enter("")
}

/^$/ {
    enter("")
    next
}

/^Options:$/ { next }

/^  +-/ && part != "verbatim" && match($0, /[^ ](  |$)/) && !(part == "option" && /^       /) {
    enter("option")
    term = substr($0, 1, RSTART)
    $0 = substr($0, RSTART + 1)
    sub(/^ +/, "", term)
    print ".TP\n\\fB" escaped(term) "\\fR"
}

part == "" {
    print ".PP"
    enter("prose")
}
part == "prose" && /^ / { enter("verbatim") }
part == "verbatim" { sub(/^  /, "") }
part == "option" { sub(/^ +/, "") }

$0 != "" { print escaped($0) }

END { enter("") }
