#include "viewer/phase_rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct {
    const tr_summary *summary;
    const tr_phase_def *phase;
    tr_lane_kind kind;
} row_key;

static uint32_t hash_of(const char *name, const char *group, const char *file, uint32_t line)
{
    return tr_hash(tr_hash(tr_hash(line, name), group), file);
}

static bool row_matches(const void *wanted, uint32_t index)
{
    const row_key *key = wanted;
    const tr_row *row = &key->summary->phases[index];
    return row->kind == key->kind && row->line == key->phase->line &&
           strcmp(row->name, key->phase->name) == 0 && strcmp(row->group, key->phase->group) == 0 &&
           strcmp(row->file, key->phase->file) == 0;
}

static int match_all(phase_rows *rows, const tr_trace *trace, const tr_summary *summary,
                     tr_arena *arena)
{
    tr_index index = {0};
    for (uint32_t i = 0; i < summary->phase_count; i++) {
        const tr_row *row = &summary->phases[i];
        if (tr_index_add(&index, arena, hash_of(row->name, row->group, row->file, row->line), i) <
            0)
            return -1;
    }
    for (uint32_t id = 0; id < trace->phases.count; id++) {
        const tr_phase_def *phase = tr_phase(trace, id);
        uint32_t hash = hash_of(phase->name, phase->group, phase->file, phase->line);
        for (tr_lane_kind kind = 0; kind < TR_LANE_KINDS; kind++)
            rows->by_kind[kind][id] =
                tr_index_find(&index, hash, row_matches, &(row_key){summary, phase, kind});
    }
    return 0;
}

int phase_rows_find(phase_rows *rows, const tr_trace *trace, const tr_summary *summary)
{
    size_t count = trace->phases.count;
    uint32_t *all = tr_alloc(count + 1, TR_LANE_KINDS * sizeof *all);
    if (!all)
        return -1;
    for (size_t kind = 0; kind < TR_LANE_KINDS; kind++)
        rows->by_kind[kind] = all + kind * count;

    tr_arena arena = {0};
    int result = match_all(rows, trace, summary, &arena);
    tr_arena_free(&arena);
    if (result < 0)
        free(all);
    return result;
}

void phase_rows_free(phase_rows *rows)
{
    free(rows->by_kind[0]);
}
