/* A series of events that is written, finished, and then read in order. Many tapes may be
 * written at once into one spool, in which each has a list of blocks. */
#ifndef TR_STREAM_TAPE_H
#define TR_STREAM_TAPE_H

#include <sys/types.h>

#include "base/spool.h"
#include "stream/event.h"

/* Zeros are an empty one. */
typedef struct {
    struct tr_tape_block *blocks;
    size_t block_count, block_capacity;
    tr_packer newest; /* which is not in the spool yet */
    uint64_t last_ns;

    /* Messages mostly arrive in order. So the block that was overwritten last is kept in memory,
     * from the second time on. */
    size_t changed_block; /* plus one */
    tr_packer changed;
} tr_tape;

/* The results of linking, by lane: all the events of a lane of spans, or the messages of another.
 * Zeros are those of a trace that has no links. */
typedef struct {
    tr_spool spool;
    tr_tape *tapes;
    size_t capacity;
    uint32_t serial; /* of the last message */
    bool has_mpi;    /* its events are on the tapes too */
} tr_links;

void tr_links_free(tr_links *links);

int tr_tape_add(tr_tape *tape, tr_spool *spool, const tr_event *event);

/* A tape may hold other records in place of events. Each is packed into `newest`, after this. Only
 * a tape that is full uses the spool. */
int tr_tape_make_room(tr_tape *tape, tr_spool *spool);
bool tr_tape_is_full(const tr_tape *tape);

/* Of the send or receive that was added last. */
uint64_t tr_tape_place(const tr_tape *tape);

int tr_tape_overwrite(tr_tape *tape, tr_spool *spool, uint64_t place, const tr_message *message);
int tr_tape_finish(tr_tape *tape, tr_spool *spool);
void tr_tape_free(tr_tape *tape);

/* The first three and zeros are a start. */
typedef struct {
    const tr_tape *tape;
    const tr_spool *spool;
    const tr_trace *trace;
    size_t next_block;
    tr_spool_buffer buffer;
    tr_unpacker in;
    uint64_t last_ns;
} tr_tape_reader;

/* Reads at most so many events, whose texts last until the next call. Returns how many, which is 0
 * at the end, or -1. */
ssize_t tr_tape_read(tr_tape_reader *reader, tr_event *events, tr_link *links, size_t most);

/* For other records: gives 1 once `in` is at the next, 0 at the end, or -1. */
int tr_tape_reach_record(tr_tape_reader *reader);

void tr_tape_reader_free(tr_tape_reader *reader);

#endif
