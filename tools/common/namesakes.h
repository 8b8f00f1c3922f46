/* Telling apart the phases that have one name. */
#ifndef TOOLS_COMMON_NAMESAKES_H
#define TOOLS_COMMON_NAMESAKES_H

#include "profile/summary.h"

/* For each of summary->phases, what goes after its name: "" if no other has that, and else as much
 * of its place as tells it from them, such as "a/util.c:3". The array is in the arena. */
const char **namesake_notes(const tr_summary *summary, tr_arena *arena);

/* A name with its note, as "f (a/util.c:3)", cut short to fit a line of text. */
typedef struct {
    char text[700];
} namesake_label;

/* `phase` is an index into `notes`, or TR_NONE. */
namesake_label namesake_label_of(const char *name, const char *const *notes, uint32_t phase);

#endif
