/* Finding a span's path with no lock, but for the first of each. */
#ifndef TR_RECORD_SPAN_PATHS_H
#define TR_RECORD_SPAN_PATHS_H

#include "record/tracer.h"

/* Past the first, a new path is put under TR_OTHER_SPANS_PHASE. Past the second there is none. */
enum { TR_MOST_SPAN_PATHS = 65536, TR_SPAN_PATH_BITS = 18 };

typedef struct tr_known_path {
    uint32_t parent, phase, id;
    bool repeats; /* `id` is such an ancestor's */
    const struct tr_known_path *next;
} tr_known_path;

enum { TR_PATH_CHAINS = 8192 };

static inline size_t tr_path_chain_of(uint32_t parent, uint32_t phase)
{
    return tr_hash_id(((uint64_t)parent << 28) + phase) % TR_PATH_CHAINS;
}

/* NULL if it has not been defined. */
TR_INLINE const tr_known_path *tr_known_span_path(const tracer_t *tracer, uint32_t parent,
                                                  uint32_t phase)
{
    tr_known_path *_Atomic *chains = tracer->span_paths.chains;
    const tr_known_path *path = chains ? chains[tr_path_chain_of(parent, phase)] : NULL;
    while (path && (path->parent != parent || path->phase != phase))
        path = path->next;
    return path;
}

/* In every case. A `parent` that is no path counts as none. Gives NULL on failure. */
const tr_known_path *tr_find_span_path(tracer_t *tracer, uint32_t parent, uint32_t phase);

#endif
