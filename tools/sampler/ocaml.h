/* What the symbols of an OCaml program mean. */
#ifndef TOOLS_SAMPLER_OCAML_H
#define TOOLS_SAMPLER_OCAML_H

#include <stdbool.h>

/* Turns the symbol of an OCaml function into its path, such as "Stdlib.List.map". That is never
 * longer, so `path` needs only the symbol's size. Any other symbol gives false. */
bool ocaml_demangle(const char *symbol, char *path);

/* Whether time in this function of the runtime, and in what it calls, is garbage collection. */
bool ocaml_is_collector(const char *symbol);

#endif
