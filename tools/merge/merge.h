/* Making one trace of many. */
#ifndef TOOLS_MERGE_MERGE_H
#define TOOLS_MERGE_MERGE_H

#include "merge/parts.h"

/* Plays the parts into `sink`, which writes at `base`, and says what came of it. `align` is the
 * name of a phase, or NULL; it plays each part twice, so none of them may be given as a source. */
int merge_parts(part_list *parts, const char *align, tr_sink *sink, const char *base);

#endif
