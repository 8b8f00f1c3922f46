#include "stream/tape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "stream/link_bytes.h"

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

int tr_tape_add(tr_tape *tape, tr_spool *spool, const tr_event *event)
{
    if (tape->newest.size > BLOCK_SIZE && spool_newest(tape, spool) < 0)
        return -1;
    tr_link_pack(event, &tape->last_ns, &tape->newest);
    return tape->newest.failed ? -1 : 0;
}

uint64_t tr_tape_place(const tr_tape *tape)
{
    return (uint64_t)tape->block_count << 32 | (tape->newest.size - sizeof(tr_message));
}

int tr_tape_overwrite(tr_tape *tape, tr_spool *spool, uint64_t place, const tr_message *message)
{
    size_t block = place >> 32, offset = (uint32_t)place;
    if (block < tape->block_count)
        return tr_spool_overwrite(spool, tape->blocks[block].offset + offset, message,
                                  sizeof *message);
    memcpy(tape->newest.data + offset, message, sizeof *message);
    return 0;
}

int tr_tape_finish(tr_tape *tape, tr_spool *spool)
{
    int result = tape->newest.size > 0 ? spool_newest(tape, spool) : 0;
    free(tape->newest.data);
    tape->newest = (tr_packer){0};
    return result;
}

void tr_tape_free(tr_tape *tape)
{
    free(tape->blocks);
    free(tape->newest.data);
    *tape = (tr_tape){0};
}

ssize_t tr_tape_read(tr_tape_reader *reader, tr_event *events, tr_link *links, size_t most)
{
    tr_unpacker *in = &reader->in;
    if (in->next == in->end && reader->next_block < reader->tape->block_count) {
        struct tr_tape_block block = reader->tape->blocks[reader->next_block++];
        const void *bytes = tr_spool_read(reader->spool, &reader->buffer, block.offset, block.size);
        if (!bytes)
            return -1;
        *in = tr_unpacker_of(bytes, block.size);
    }
    size_t count = 0;
    for (; count < most && in->next != in->end; count++)
        tr_link_unpack(&events[count], &links[count], &reader->last_ns, reader->trace, in);
    return in->failed ? tr_fail(EIO, "a temporary file has been damaged") : (ssize_t)count;
}

void tr_tape_reader_free(tr_tape_reader *reader)
{
    free(reader->buffer.bytes.data);
    reader->buffer = (tr_spool_buffer){0};
}
