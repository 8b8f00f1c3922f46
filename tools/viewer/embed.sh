#!/bin/sh
# Usage: embed.sh PAGE_FOLDER
# Prints a C file that holds the viewer: index.html with its style sheets and modules inside it, up
# to the end of its body, where `tracer view` adds the trace. An import map carries the modules as
# data: addresses, so they stay modules and no bundler is needed.
set -eu
cd "$1"

import_map() {
    printf '<script type="importmap">{"imports":{'
    separator=
    for module in *.js; do
        printf '%s\n"#viewer/%s":"data:text/javascript;base64,' "$separator" "$module"
        base64 <"$module" | tr -d '\n'
        printf '"'
        separator=,
    done
    printf '}}</script>\n'
}

shell() {
    while IFS= read -r line; do
        case $line in
        *'<!-- styles -->') printf '<style>\n%s\n</style>\n' "$(cat ./*.css)" ;;
        *'<!-- modules -->') import_map ;;
        *'</body>') break ;;
        *) printf '%s\n' "$line" ;;
        esac
    done <index.html
}

printf '#include "viewer/page.h"\n\nconst unsigned char page_shell[] = {\n'
shell | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
printf '};\nconst size_t page_shell_size = sizeof page_shell;\n'
