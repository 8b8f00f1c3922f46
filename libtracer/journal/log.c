#include "journal/log.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    OPENING_ROOM = 16 << 10,
    MIN_RING_BLOCKS = 3,
    CHECKPOINT_EVERY = 16 << 20, /* bytes of words, which a live reader must replay at most */
};

void tr_log_free(tr_log *log)
{
    free(log->blocks);
    free(log->ready);
    *log = (tr_log){0};
}

static const tr_block *current(const tr_log *log)
{
    static const tr_block none;
    return log->count ? &log->blocks[log->count - 1] : &none;
}

int tr_log_prepare(tr_log *log, const tr_events *events)
{
    if (!log->ready && !(log->ready = tr_alloc(TR_MAX_LOGGED, 1)))
        return -1;
    size_t size = sizeof *log->ready + tr_bitpack(log->ready->packed, events->words, events->count);
    *log->ready = (tr_logged_chunk){
        .record = {.kind = TR_RECORD_CHUNK, .size = (uint32_t)(size - sizeof(tr_record))},
        .lane = events->lane,
        .count = events->count,
        .sequence = events->sequence,
        .rate = events->rate,
    };
    return 0;
}

bool tr_log_fits(const tr_log *log)
{
    const tr_block *block = current(log);
    return log->next + tr_record_span(log->ready->record.size) <= block->offset + block->size;
}

/* A ring lets go an eighth of itself at a time. A log that only grows has ever larger blocks, so
 * that there are few to walk; what is not yet written of one takes no disk. */
static uint64_t next_block_size(const tr_log *log)
{
    uint64_t share = log->ring_size ? TR_MIN(log->ring_size / 8, 8 << 20) : log->next / 8;
    return TR_MAX(share / TR_MAX_CHUNK, 2) * TR_MAX_CHUNK + OPENING_ROOM;
}

/* A ring is also kept large enough that checkpoints are the lesser part of what is written. */
static bool is_full_ring(const tr_log *log)
{
    uint64_t size = 0;
    for (size_t i = 0; i < log->count; i++)
        size += log->blocks[i].size;
    return log->ring_size && log->count >= MIN_RING_BLOCKS &&
           size >= TR_MAX(log->ring_size, 2 * log->checkpoint_size);
}

/* A checkpoint is renewed half a ring before it would lose its tail, to give live readers time. */
bool tr_log_wants_checkpoint(const tr_log *log, bool turning)
{
    if (turning && is_full_ring(log) &&
        log->blocks[log->count / 2].detail >= log->checkpoint_serial)
        return true;
    return log->since_checkpoint >= TR_MAX(CHECKPOINT_EVERY, 4 * log->checkpoint_size);
}

/* Writes a record whose payload is `prefix`, which may be NULL, and then `rest`. */
static int write_record(tr_log *log, tr_record record, const tr_log_place *prefix,
                        const tr_packer *rest, uint64_t offset)
{
    size_t prefix_size = prefix ? sizeof *prefix : 0;
    struct {
        tr_record record;
        tr_log_place prefix;
    } head = {record, prefix ? *prefix : (tr_log_place){0}};
    head.record.size = (uint32_t)(prefix_size + rest->size);
    head.record.crc =
        tr_crc(tr_crc(record.serial, &head.prefix, prefix_size), rest->data, rest->size);

    size_t head_size = sizeof record + prefix_size;
    if (tr_journal_write(log->journal, rest->data, rest->size, offset + head_size) < 0)
        return -1;
    return tr_journal_write(log->journal, &head, head_size, offset);
}

/* Takes the oldest block of a full ring if it is large enough, and else a new one. */
static int find_block(tr_log *log, uint64_t needed, tr_block *block)
{
    uint64_t serial = current(log)->detail + 1;
    *block = (tr_block){0};
    if (log->count > 0 && (!log->ring_size || is_full_ring(log))) {
        *block = log->blocks[0];
        memmove(log->blocks, log->blocks + 1, --log->count * sizeof *block);
    }
    block->detail = serial;
    if (log->ring_size && block->size >= needed) {
        block->crc = tr_block_crc(block);
        return tr_journal_write(log->journal, block, sizeof *block, block->offset);
    }
    block->kind = TR_BLOCK_LOG;
    block->size = TR_MAX(next_block_size(log), 2 * needed - TR_MAX_LOGGED);
    return tr_journal_add_block(log->journal, block);
}

int tr_log_turn(tr_log *log, const tr_packer *opening)
{
    tr_block block;
    uint64_t opening_span = log->ring_size ? tr_record_span(opening->size) : 0;
    if (TR_RESERVE(log->blocks, log->capacity, log->count + 1) < 0 ||
        find_block(log, sizeof block + opening_span + TR_MAX_LOGGED, &block) < 0)
        return -1;
    log->blocks[log->count++] = block;
    log->next = block.offset + sizeof block + opening_span;
    if (!log->ring_size)
        return 0;
    tr_record record = {.kind = TR_RECORD_OPENING, .serial = (uint32_t)block.detail};
    return write_record(log, record, NULL, opening, block.offset + sizeof block);
}

int tr_log_append(tr_log *log)
{
    tr_record *record = &log->ready->record;
    record->serial = (uint32_t)current(log)->detail;
    record->crc = tr_record_crc(record);
    if (tr_journal_write(log->journal, record, sizeof *record + record->size, log->next) < 0)
        return -1;
    log->next += tr_record_span(record->size);
    log->since_checkpoint += log->ready->count * sizeof(uint64_t);
    log->journal->header->logged++;
    return 0;
}

int tr_log_checkpoint(tr_log *log, const tr_packer *state)
{
    tr_log_place place = {current(log)->detail, log->next};
    tr_block *block = &log->checkpoints[log->checkpoint_count % 2];
    uint64_t needed = sizeof *block + tr_record_span(sizeof place + state->size);
    if (block->size < needed) {
        tr_block larger = {.kind = TR_BLOCK_CHECKPOINT, .size = TR_MAX(2 * needed, 64 << 10)};
        if (tr_journal_add_block(log->journal, &larger) < 0)
            return -1;
        *block = larger;
    }
    tr_record record = {.kind = TR_RECORD_CHECKPOINT, .serial = log->checkpoint_count + 1};
    if (write_record(log, record, &place, state, block->offset + sizeof *block) < 0)
        return -1;
    log->checkpoint_count++;
    log->checkpoint_size = state->size;
    log->checkpoint_serial = place.serial;
    log->since_checkpoint = 0;
    return 0;
}
