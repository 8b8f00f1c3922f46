/* From a journal's chunks and definitions to a trace and its lanes' events. */
#include <stdlib.h>

#include "base/memory.h"
#include "journal/definitions.h"
#include "journal/reader.h"

static int load_definitions(tr_reader *reader, tr_trace *trace)
{
    int result = tr_reader_walk(reader);
    for (size_t i = 0; result == 0 && i < reader->block_count; i++) {
        const tr_block *block = &reader->blocks[i];
        if (block->kind != TR_BLOCK_DEFINITIONS)
            continue;
        uint64_t start = block->offset + sizeof *block;
        size_t size = TR_MIN(tr_reader_block_end(reader, block) - start, 4 * (size_t)TR_MAX_NAME);
        char *body = tr_alloc(size, 1);
        result = body ? tr_reader_read(reader, reader->fd, body, size, start) : -1;
        if (result == 0)
            result = tr_definitions_load(trace, body, size);
        free(body);
    }
    reader->damaged += result > 0 && !reader->live;
    return TR_MIN(result, 0);
}

static tr_events pooled_events(const tr_reader *reader, const tr_chunk *chunk)
{
    return (tr_events){chunk->lane,  chunk->sequence, reader->header.rate,
                       chunk->words, chunk->used,     chunk->state == TR_CHUNK_FULL};
}

/* Gives 1 if the log's copy is damaged or half written. */
static int load_piece(tr_reader *reader, const tr_piece *piece, tr_events *events)
{
    if (piece->copy) {
        *events = pooled_events(reader, piece->copy);
        return 0;
    }
    const tr_logged_chunk *chunk = reader->buffer;
    if (tr_reader_read(reader, reader->log_fd, reader->buffer, piece->size, piece->offset) < 0)
        return -1;
    *events =
        (tr_events){chunk->lane, chunk->sequence, chunk->rate, reader->words, chunk->count, true};
    return chunk->record.size != piece->size - sizeof chunk->record ||
           chunk->record.crc != tr_record_crc(&chunk->record) || chunk->lane != piece->lane ||
           chunk->sequence != piece->sequence || chunk->count > TR_MAX_WORDS ||
           !tr_bitunpack(reader->words, chunk->count, chunk->packed, piece->size - sizeof *chunk);
}

static int ignore_events(tr_sink *sink, const tr_event *events, size_t count)
{
    (void)sink, (void)events, (void)count;
    return 0;
}

/* A run that did not finish lasted until its last sign of life, which may be an event. */
static uint64_t find_end(const tr_reader *reader, const tr_trace *trace)
{
    const tr_header *header = &reader->header;
    if (header->finished_ns)
        return header->finished_ns;
    uint64_t end = TR_MAX(header->alive_ns, reader->read_ns);
    for (size_t i = 0; i < reader->piece_count; i++) {
        if (!reader->pieces[i].copy)
            continue;
        tr_events events = pooled_events(reader, reader->pieces[i].copy);
        tr_position position = {0};
        tr_decode(&events, &position, trace, &(tr_sink){.events = ignore_events});
        end = TR_MAX(end, position.last_ns);
    }
    return end;
}

int tr_reader_describe(tr_reader *reader, tr_trace *trace)
{
    const tr_header *header = &reader->header;
    const tr_identity *identity = &header->identity;
    if (load_definitions(reader, trace) < 0)
        return -1;
    for (size_t i = 0; i < reader->piece_count; i++)
        reader->damaged += reader->pieces[i].lane >= trace->lanes.count;

    reader->gc_counter = header->gc_clock.state ? tr_define_metric(trace, &TR_GC_METRIC) : 0;
    if (reader->gc_counter == TR_NONE)
        return -1;

    uint64_t end_ns = find_end(reader, trace);
    trace->run = tr_header_run(header, TR_MAX(end_ns, identity->start_ns));
    trace->run.live = reader->live;
    trace->run.damaged_parts = reader->damaged;
    tr_process_def process = tr_identity_process(identity, trace->run.end_ns);
    return tr_define_process(trace, &process) == TR_NONE ? -1 : 0;
}

static const tr_piece *first_piece_of(const tr_reader *reader, uint32_t lane)
{
    size_t low = 0;
    for (size_t high = reader->piece_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (reader->pieces[middle].lane < lane)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reader->piece_count && reader->pieces[low].lane == lane ? &reader->pieces[low]
                                                                         : NULL;
}

int tr_reader_play(tr_reader *reader, uint32_t lane, tr_position *position, const tr_trace *trace,
                   tr_sink *out, void (*progress)(double done))
{
    bool open = false;   /* the last piece was still being filled */
    bool unread = false; /* the last piece was unsound, and no other has made up for it */
    for (const tr_piece *piece = first_piece_of(reader, lane);
         piece && piece < reader->pieces + reader->piece_count && piece->lane == lane; piece++) {
        if (progress)
            progress((double)reader->pieces_played++ / (double)reader->piece_count);
        if (piece->sequence < position->sequence)
            continue;
        if (piece->sequence > position->sequence) {
            reader->overtaken |= reader->live && !open;
            if (reader->live)
                break; /* what follows a chunk that was still open is newer than this reading */
            reader->damaged++;
            position->sequence = piece->sequence;
            position->word = 0;
        }

        tr_events events;
        int result = load_piece(reader, piece, &events);
        unread = result > 0;
        open = result == 0 && !events.full;
        if (result == 0 && (result = tr_decode(&events, position, trace, out)) > 0)
            reader->damaged++;
        if (result < 0)
            return -1;
    }
    reader->damaged += unread && !reader->live;
    return 0;
}
