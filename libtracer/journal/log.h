/* What the writer thread adds to the journal: full chunks, and checkpoints. */
#ifndef TR_JOURNAL_LOG_H
#define TR_JOURNAL_LOG_H

#include "base/bytes.h"
#include "journal/pool.h"

typedef struct {
    tr_journal *journal;
    uint64_t ring_size; /* 0 if the log only grows */
    tr_block *blocks;   /* oldest first; only the newest if there is no ring */
    size_t count, capacity;
    uint64_t next;          /* the file offset of the next record */
    tr_logged_chunk *ready; /* to be appended */

    tr_block checkpoints[2]; /* written in turn, so one is always whole */
    uint32_t checkpoint_count;
    uint64_t checkpoint_size, checkpoint_serial, since_checkpoint;
} tr_log;

void tr_log_free(tr_log *log);

/* Makes a chunk ready for tr_log_append. */
int tr_log_prepare(tr_log *log, const tr_events *events);

/* Whether the current block has room for that chunk. If not, call tr_log_turn. */
bool tr_log_fits(const tr_log *log);

/* Whether the profile should be saved before the log turns, or for the sake of live readers. */
bool tr_log_wants_checkpoint(const tr_log *log, bool turning);

/* Starts the next block. That of a ring begins with `opening`. */
int tr_log_turn(tr_log *log, const tr_packer *opening);

int tr_log_append(tr_log *log);

/* Saves a state that has seen every chunk logged so far. */
int tr_log_checkpoint(tr_log *log, const tr_packer *state);

#endif
