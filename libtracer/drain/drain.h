/* The drain empties full chunks: it writes each to the log, and folds it into its lane's part of
 * the running profile. The background thread does that while it keeps up, and else the recorder.
 *
 * A recorder may be in a signal handler, or inside the host's malloc. So nothing is ever allocated
 * from malloc under a lock of the drain's, and no thread that holds one waits for anything but the
 * disk, another of them, or the lock that `pack_more` takes. Their order: profile_lock, a lane's,
 * and last the pool's, the log's, the journal's, the arena's or the link store's. */
#ifndef TR_DRAIN_DRAIN_H
#define TR_DRAIN_DRAIN_H

#include "drain/linker.h"
#include "drain/rate.h"
#include "drain/tally.h"
#include "journal/gc_clock.h"
#include "journal/log.h"
#include "journal/pool.h"
#include "profile/summary.h"

typedef struct {
    alignas(64) tr_queue queue;
    pthread_mutex_t lock; /* for the rest, and for emptying the queue */
    tr_tally tally;
    uint64_t words_since_point;
    size_t point_size; /* of the last seek point */
} tr_drain_lane;

/* What emptying a chunk needs besides, which would not fit the host's stack. */
typedef struct tr_workspace {
    struct tr_workspace *next_free;
    tr_batch batch;
    alignas(8) unsigned char record[TR_MAX_LOGGED];
} tr_workspace;

typedef struct {
    const tr_trace *trace;
    bool cycles;
    tr_instant started;
    uint64_t keep; /* the option */

    /* Packs what a checkpoint ends with. It may take a lock, but must not allocate from malloc. */
    void (*pack_more)(void *context, tr_packer *out);
    void *context;
} tr_drain_setup;

typedef struct {
    tr_drain_setup setup;
    tr_journal *journal;
    tr_pool pool;
    tr_log log;
    tr_rate rate;
    tr_table lanes; /* of tr_drain_lane, by id */

    _Atomic int64_t part_bytes;       /* that the parts have grown by since they were handed in */
    _Atomic uint64_t words_unchecked; /* logged since the last checkpoint */
    atomic_bool is_gathering;

    pthread_mutex_t arena_lock; /* for this group */
    tr_arena arena;
    tr_workspace *free_workspaces;

    pthread_mutex_t profile_lock; /* for this group, and for turning the log and checkpoints */
    tr_profile *profile;          /* the parts that were handed in; NULL once it is let go */
    tr_linker linker;
    bool settled;            /* it has seen all that there will be */
    uint32_t checkpoint_crc; /* of all but the profile, to tell whether anything has changed */
} tr_drain;

/* A drain that takes nothing, and has nothing to free. It never touches what was there before, so
 * a forked child may call it whatever the parent's threads were doing. */
void tr_drain_reset(tr_drain *drain);

int tr_drain_start(tr_drain *drain, tr_journal *journal, const tr_drain_setup *setup);

/* Once no other thread can be using it. */
void tr_drain_free(tr_drain *drain);

/* The next lane, whose definition must be stored already. One thread at a time may call this. */
tr_drain_lane *tr_drain_add_lane(tr_drain *drain);

/* Takes the lane's open chunk, if any, and gives it another with room for `words`. Sets `*waited`
 * if the caller had to empty one itself. A closed drain gives NULL with errno ECANCELED. */
tr_pooled_chunk *tr_drain_exchange(tr_drain *drain, tr_drain_lane *lane, uint32_t words,
                                   bool *waited);

/* For the background thread: empties a chunk of a lane that tr_pool_await gave. */
int tr_drain_serve(tr_drain *drain, tr_queue *queue);

/* ---- gather.c ---- */

/* Saves the running profile in the journal, unless nothing has changed. */
int tr_drain_checkpoint(tr_drain *drain);

/* Once the pool is closed: folds all that is left. After this nothing looks into the journal. */
int tr_drain_settle(tr_drain *drain);

/* Lets go of the running profile of a drain that is settled, or was never started. */
void tr_drain_forget_profile(tr_drain *drain);

/* The call graph of every event so far, in the run that `*header` tells of. This calls malloc. If
 * the running profile itself has lost events, it fails with `*spoiled` set. */
tr_summary *tr_drain_summarize(tr_drain *drain, tr_header *_Atomic const *header,
                               tr_horizon horizon, bool *spoiled);

#endif
