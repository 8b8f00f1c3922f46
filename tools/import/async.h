/* From asynchronous records, in order of time, to spans. Those of one key nest. */
#ifndef TOOLS_IMPORT_ASYNC_H
#define TOOLS_IMPORT_ASYNC_H

#include "import/record.h"
#include "import/stored.h"
#include "stream/pending.h"

/* The first member and zeros are a start. */
typedef struct {
    stored_source *out;
    tr_pending open; /* spans, by their ids */
    tr_pending keys; /* the innermost open span of each */
    uint32_t *lanes; /* by process: the id plus one, or 0 */
    size_t lane_capacity;
    uint64_t last_id;
} async_spans;

/* A span lies in the process of its begin. */
int async_take(async_spans *self, uint32_t process, record *taken);

void async_free(async_spans *self);

#endif
