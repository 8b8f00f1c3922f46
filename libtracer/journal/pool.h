/* The mapped chunks. Each goes round: free, open on a lane, full in the queue, logged, free. */
#ifndef TR_JOURNAL_POOL_H
#define TR_JOURNAL_POOL_H

#include "journal/decode.h"
#include "journal/file.h"

/* A lane begins with a small chunk, and takes a larger one each time it fills one. */
enum { TR_CHUNK_SIZES = 3 };

/* What the process knows of a chunk. Nothing that steers it is read back from the file. */
typedef struct tr_slot {
    tr_chunk *chunk;
    uint32_t capacity; /* in words */
    unsigned size;     /* under TR_CHUNK_SIZES */
    tr_chunk_state state;
    uint32_t lane;
    uint64_t sequence;
    struct tr_slot *next;  /* on a free list, or in the queue */
    struct tr_slot *older; /* of all slots */
} tr_slot;

typedef struct {
    tr_journal *journal;
    size_t max_backlog; /* the bytes that may wait in the queue before recorders do */

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t queued, freed;
    tr_slot *free[TR_CHUNK_SIZES];
    unsigned open[TR_CHUNK_SIZES];
    tr_slot *first, *last, *newest;
    size_t backlog;
    size_t overdraft; /* the bytes given out in spite of the backlog, since that was last short */
    bool closed;      /* no chunk is given out any more */
    bool stopped;     /* the writer is told to end */
    tr_arena arena;
} tr_pool;

void tr_pool_init(tr_pool *pool, tr_journal *journal, size_t max_backlog);
void tr_pool_free(tr_pool *pool);

/* Queues `full`, if not NULL, and returns the lane's next chunk, with room for `words`. Sets
 * `*waited` if the queue was too long. A closed pool gives NULL with errno ECANCELED. */
tr_slot *tr_pool_exchange(tr_pool *pool, tr_slot *full, uint32_t lane, uint32_t words,
                          bool *waited);

/* For the writer: the head of the queue, or NULL if there is none within `ns` or it should stop. */
tr_slot *tr_pool_next(tr_pool *pool, uint64_t ns, bool *stopped);

/* Frees the head of the queue. */
void tr_pool_release(tr_pool *pool);

void tr_pool_close(tr_pool *pool);
void tr_pool_stop(tr_pool *pool);

/* A slot's events so far. The rate is left 0. */
tr_events tr_slot_events(const tr_slot *slot);

/* Lists the chunks in use, each lane's in order, in an array that grows as by TR_RESERVE.
 * Returns how many, or -1. */
ssize_t tr_pool_list(tr_pool *pool, tr_events **list, size_t *capacity);

#endif
