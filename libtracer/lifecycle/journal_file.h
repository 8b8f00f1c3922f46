/* Getting the file for a tracer's journal. */
#ifndef TR_LIFECYCLE_JOURNAL_FILE_H
#define TR_LIFECYCLE_JOURNAL_FILE_H

#include "lifecycle/life.h"

/* Returns the descriptor of an empty, locked file, and may move the tracer to another base for it.
 * The caller frees `*path`, which starts as NULL, even after a failure. */
int tr_get_journal_file(tr_life *life, char **path);

#endif
