/* Finding a journal's chunks. One leaves the pool only after it is in the log, so reading the pool
 * first and the log second misses none. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/os.h"
#include "journal/reader.h"

static int add_piece(tr_reader *reader, tr_piece piece)
{
    if (TR_RESERVE(reader->pieces, reader->piece_capacity, reader->piece_count + 1) < 0)
        return -1;
    reader->pieces[reader->piece_count++] = piece;
    return 0;
}

static int copy_chunk(tr_reader *reader, uint64_t offset, uint64_t room)
{
    tr_chunk *head = reader->buffer;
    if (tr_reader_read(reader, reader->fd, head, sizeof *head, offset) < 0)
        return -1;
    if (head->state == TR_CHUNK_FREE)
        return 0;
    uint64_t size = sizeof *head + head->used * sizeof *head->words;
    if (head->state > TR_CHUNK_FULL || size > room) {
        reader->damaged++;
        return 0;
    }

    tr_chunk *copy = tr_arena_alloc(&reader->arena, size);
    if (!copy)
        return -1;
    memcpy(copy, head, sizeof *head);
    if (tr_reader_read(reader, reader->fd, copy->words, size - sizeof *head,
                       offset + sizeof *head) < 0 ||
        tr_reader_read(reader, reader->fd, head, sizeof *head, offset) < 0)
        return -1;

    /* If it has gone to another use meanwhile, the log has it. */
    if (head->lane != copy->lane || head->sequence != copy->sequence)
        return 0;
    return add_piece(reader, (tr_piece){copy->lane, (uint32_t)size, copy->sequence, offset, copy});
}

static int copy_pool_block(tr_reader *reader, const tr_block *block)
{
    uint64_t stride = block->detail;
    uint64_t end = tr_reader_block_end(reader, block);
    if (stride < sizeof(tr_chunk) || stride > TR_MAX_CHUNK) {
        reader->damaged++;
        return 0;
    }
    for (uint64_t at = block->offset + sizeof *block;
         at + stride <= block->offset + block->size && at < end; at += stride)
        if (copy_chunk(reader, at, TR_MIN(stride, end - at)) < 0)
            return -1;
    return 0;
}

static int index_log_block(tr_reader *reader, const tr_block *block, uint64_t from)
{
    tr_logged_chunk *head = reader->buffer;
    uint64_t end = tr_reader_block_end(reader, block);
    for (uint64_t at = TR_MAX(from, block->offset + sizeof *block); at < end;
         at += tr_record_span(head->record.size)) {
        if (tr_reader_read(reader, reader->log_fd, head, sizeof *head, at) < 0)
            return -1;
        uint64_t size = sizeof head->record + (uint64_t)head->record.size;
        if (head->record.serial != (uint32_t)block->detail)
            break;
        if (head->record.kind == TR_RECORD_OPENING)
            continue;
        if (head->record.kind != TR_RECORD_CHUNK || size < sizeof *head || size > TR_MAX_LOGGED)
            break;
        if (add_piece(reader, (tr_piece){head->lane, (uint32_t)size, head->sequence, at, NULL}) < 0)
            return -1;
    }
    return 0;
}

static int open_private_copy(tr_reader *reader)
{
    const char *folder = tr_os_getenv("TMPDIR");
    char *path = tr_format("%s/tracer-XXXXXX", folder ? folder : "/tmp");
    if (!path)
        return -1;
    int fd = mkstemp(path);
    if (fd < 0) {
        tr_fail_errno("cannot copy %s to %s", reader->path, path);
    } else {
        unlink(path);
        reader->log_fd = fd;
    }
    free(path);
    return fd < 0 ? -1 : 0;
}

/* Gives 1 if the block was reused before it could be copied. */
static int hold_block(tr_reader *reader, const tr_block *block)
{
    uint64_t end = tr_reader_block_end(reader, block);
    for (uint64_t at = block->offset; at < end; at += TR_MAX_CHUNK) {
        size_t size = TR_MIN(end - at, TR_MAX_CHUNK);
        if (tr_reader_read(reader, reader->fd, reader->buffer, size, at) < 0)
            return -1;
        if (tr_write_at(reader->log_fd, reader->buffer, size, at) < 0)
            return tr_fail_errno("cannot copy %s to $TMPDIR", reader->path);
    }
    tr_block now;
    if (tr_reader_read(reader, reader->fd, &now, sizeof now, block->offset) < 0)
        return -1;
    return now.detail != block->detail;
}

static int newest_log_first(const void *first, const void *second)
{
    const tr_block *a = first;
    const tr_block *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->kind == TR_BLOCK_LOG && a->detail != b->detail)
        return a->detail > b->detail ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* From the newest block back, since a live ring is being overwritten from the oldest on. */
static int index_log(tr_reader *reader, tr_log_place from, bool hold)
{
    bool ring = reader->header.identity.ring;
    if (reader->block_count > 0)
        qsort(reader->blocks, reader->block_count, sizeof *reader->blocks, newest_log_first);
    for (size_t i = 0; i < reader->block_count; i++) {
        const tr_block *block = &reader->blocks[i];
        if (block->kind != TR_BLOCK_LOG || block->detail < from.serial)
            continue;
        if (ring && reader->oldest.detail && block->detail != reader->oldest.detail - 1)
            break;
        int overtaken = hold ? hold_block(reader, block) : 0;
        if (overtaken)
            return TR_MIN(overtaken, 0);
        if (index_log_block(reader, block, block->detail == from.serial ? from.offset : 0) < 0)
            return -1;
        reader->oldest = *block;
    }
    return 0;
}

/* Of two finds of one chunk, the log's comes first. */
static int by_lane_and_sequence(const void *first, const void *second)
{
    const tr_piece *a = first;
    const tr_piece *b = second;
    if (a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->copy != NULL) - (b->copy != NULL);
}

static int copy_header_and_pool(tr_reader *reader)
{
    tr_header *header = &reader->header;
    size_t fixed = sizeof header->identity;
    if (tr_reader_read(reader, reader->fd, (char *)header + fixed, sizeof *header - fixed, fixed) <
        0)
        return -1;
    if (reader->live && strcmp(header->identity.boot, tr_os_boot().text) == 0)
        reader->read_ns = tr_clock_ns();
    reader->damaged +=
        !reader->live && reader->file_size < TR_MAX(header->length, header->identity.first_block);

    for (size_t i = 0; i < reader->block_count; i++)
        if (reader->blocks[i].kind == TR_BLOCK_POOL &&
            copy_pool_block(reader, &reader->blocks[i]) < 0)
            return -1;
    return 0;
}

int tr_reader_find_chunks(tr_reader *reader, tr_log_place from, bool hold)
{
    hold = hold && reader->live && reader->header.identity.ring;
    if ((hold && open_private_copy(reader) < 0) || copy_header_and_pool(reader) < 0)
        return -1;
    size_t from_pool = reader->piece_count;

    if (reader->live) { /* the blocks of a ring have new serials by now */
        reader->block_count = 0;
        reader->walked = reader->header.identity.first_block;
    }
    if (tr_reader_walk(reader) < 0 || index_log(reader, from, hold) < 0)
        return -1;
    bool whole_log = !reader->header.identity.ring && from.serial == 0;
    reader->damaged += whole_log && reader->piece_count - from_pool < reader->header.logged;
    if (reader->piece_count > 0)
        qsort(reader->pieces, reader->piece_count, sizeof *reader->pieces, by_lane_and_sequence);
    return 0;
}
