#include "stream/tape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "stream/event_bytes.h"

/* A block ends with the event that takes it past this size. */
enum { BLOCK_SIZE = 8000 };

struct tr_tape_block {
    uint64_t offset, size;
};

static int spool_newest(tr_tape *tape, tr_spool *spool)
{
    if (TR_RESERVE(tape->blocks, tape->block_capacity, tape->block_count + 1) < 0)
        return -1;
    size_t size = tape->newest.size;
    tape->blocks[tape->block_count++] = (struct tr_tape_block){tr_spool_size(spool), size};
    tape->newest.size = 0;
    return tr_spool_add(spool, tape->newest.data, size);
}

bool tr_tape_is_full(const tr_tape *tape)
{
    return tape->newest.size > BLOCK_SIZE;
}

int tr_tape_make_room(tr_tape *tape, tr_spool *spool)
{
    return tr_tape_is_full(tape) ? spool_newest(tape, spool) : 0;
}

int tr_tape_add(tr_tape *tape, tr_spool *spool, const tr_event *event)
{
    if (tr_tape_make_room(tape, spool) < 0)
        return -1;
    tr_event_pack(event, &tape->last_ns, &tape->newest);
    return tape->newest.failed ? -1 : 0;
}

uint64_t tr_tape_place(const tr_tape *tape)
{
    return (uint64_t)tape->block_count << 32 | (tape->newest.size - sizeof(tr_message));
}

static int store_changed(tr_tape *tape, tr_spool *spool)
{
    size_t size = tape->changed.size;
    tape->changed.size = 0;
    return size > 0 ? tr_spool_overwrite(spool, tape->blocks[tape->changed_block - 1].offset,
                                         tape->changed.data, size)
                    : 0;
}

static int load_changed(tr_tape *tape, const tr_spool *spool, struct tr_tape_block block)
{
    tr_spool_buffer buffer = {0};
    const void *bytes = tr_spool_read(spool, &buffer, block.offset, block.size);
    if (bytes)
        tr_pack_bytes(&tape->changed, bytes, block.size);
    free(buffer.bytes.data);
    return bytes && !tape->changed.failed ? 0 : -1;
}

int tr_tape_overwrite(tr_tape *tape, tr_spool *spool, uint64_t place, const tr_message *message)
{
    size_t block = place >> 32, offset = (uint32_t)place;
    bool is_spooled = block < tape->block_count;
    if (is_spooled && block + 1 != tape->changed_block) {
        if (store_changed(tape, spool) < 0)
            return -1;
        tape->changed_block = block + 1;
        return tr_spool_overwrite(spool, tape->blocks[block].offset + offset, message,
                                  sizeof *message);
    }
    if (is_spooled && tape->changed.size == 0 && load_changed(tape, spool, tape->blocks[block]) < 0)
        return -1;
    memcpy((is_spooled ? tape->changed.data : tape->newest.data) + offset, message,
           sizeof *message);
    return 0;
}

static void free_buffers(tr_tape *tape)
{
    free(tape->newest.data);
    free(tape->changed.data);
    tape->newest = tape->changed = (tr_packer){0};
}

int tr_tape_finish(tr_tape *tape, tr_spool *spool)
{
    bool done = store_changed(tape, spool) == 0 &&
                (tape->newest.size == 0 || spool_newest(tape, spool) == 0);
    free_buffers(tape);
    return done ? 0 : -1;
}

void tr_tape_free(tr_tape *tape)
{
    free_buffers(tape);
    free(tape->blocks);
    *tape = (tr_tape){0};
}

int tr_tape_reach_record(tr_tape_reader *reader)
{
    tr_unpacker *in = &reader->in;
    if (in->next == in->end && reader->next_block < reader->tape->block_count) {
        struct tr_tape_block block = reader->tape->blocks[reader->next_block++];
        const void *bytes = tr_spool_read(reader->spool, &reader->buffer, block.offset, block.size);
        if (!bytes)
            return -1;
        *in = tr_unpacker_of(bytes, block.size);
    }
    return in->next != in->end;
}

ssize_t tr_tape_read(tr_tape_reader *reader, tr_event *events, tr_link *links, size_t most)
{
    tr_unpacker *in = &reader->in;
    if (tr_tape_reach_record(reader) < 0)
        return -1;
    size_t count = 0;
    for (; count < most && in->next != in->end; count++)
        tr_event_unpack(&events[count], &links[count], &reader->last_ns, reader->trace, in);
    return in->failed ? tr_fail(EIO, "a temporary file has been damaged") : (ssize_t)count;
}

void tr_tape_reader_free(tr_tape_reader *reader)
{
    free(reader->buffer.bytes.data);
    reader->buffer = (tr_spool_buffer){0};
}

void tr_links_free(tr_links *links)
{
    for (size_t lane = 0; lane < links->capacity; lane++)
        tr_tape_free(&links->tapes[lane]);
    free(links->tapes);
    tr_spool_free(&links->spool);
    *links = (tr_links){0};
}
