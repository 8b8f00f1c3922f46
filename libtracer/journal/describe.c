/* From a journal's header and definitions to a trace. */
#include <stdlib.h>

#include "base/memory.h"
#include "journal/cursor.h"
#include "journal/definitions.h"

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
            result = tr_definitions_load(trace, reader->header.identity.version, body, size);
        free(body);
    }
    reader->damaged += result > 0 && !reader->live;
    return TR_MIN(result, 0);
}

static int reach_last_event(tr_reader *reader, const tr_trace *trace, const tr_found_chunk *chunk)
{
    tr_run unwanted_counts = {0};
    tr_journal_cursor *lane = tr_journal_cursor_open(
        reader, trace, chunk->lane, (tr_position){.sequence = chunk->sequence}, &unwanted_counts);
    if (!lane)
        return -1;
    lane->end_sequence = chunk->sequence + 1;
    const tr_event *events;
    ssize_t count;
    while ((count = lane->cursor.next(&lane->cursor, &events)) > 0)
        reader->end_ns = TR_MAX(reader->end_ns, events[count - 1].ns);
    tr_cursor_free(&lane->cursor);
    return (int)count;
}

/* A run that did not finish lasted until its last sign of life, which may be an event. */
static int find_end(tr_reader *reader, const tr_trace *trace)
{
    const tr_header *header = &reader->header;
    uint64_t finished_ns = header->finished_ns;
    reader->end_ns = finished_ns ? finished_ns : TR_MAX(header->alive_ns, reader->read_ns);
    reader->end_ns = TR_MAX(reader->end_ns, header->identity.start_ns);
    for (size_t i = 0; !finished_ns && i < reader->chunk_count; i++) {
        const tr_found_chunk *chunk = &reader->chunks[i];
        bool is_last = i + 1 == reader->chunk_count || chunk[1].lane != chunk->lane;
        if (is_last && reach_last_event(reader, trace, chunk) < 0)
            return -1;
    }
    return 0;
}

int tr_reader_describe(tr_reader *reader, tr_trace *trace)
{
    const tr_header *header = &reader->header;
    if (load_definitions(reader, trace) < 0)
        return -1;
    for (size_t i = 0; i < reader->chunk_count; i++)
        reader->damaged += reader->chunks[i].lane >= trace->lanes.count;

    reader->gc_metric = header->gc_clock.state ? tr_define_metric(trace, &TR_GC_METRIC) : 0;
    if (reader->gc_metric == TR_NONE || find_end(reader, trace) < 0)
        return -1;

    trace->run = tr_header_run(header, reader->end_ns);
    trace->run.live = reader->live;
    trace->run.damaged_parts = reader->damaged;
    tr_process_def process = tr_header_process(header, reader->end_ns);
    return tr_define_process(trace, &process) == TR_NONE ? -1 : 0;
}
