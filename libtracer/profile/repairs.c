#include "profile/repairs.h"

typedef struct {
    const tr_repairs *repairs;
    uint32_t phase;
} key;

static bool is_row_of(const void *wanted, uint32_t row)
{
    const key *asked = wanted;
    return asked->repairs->rows[row].phase == asked->phase;
}

tr_repair_count *tr_repairs_find(const tr_repairs *repairs, uint32_t phase)
{
    uint32_t row =
        tr_index_find(&repairs->index, tr_hash_id(phase), is_row_of, &(key){repairs, phase});
    return row == TR_NONE ? NULL : &repairs->rows[row];
}

int tr_repairs_add(tr_repairs *repairs, tr_arena *arena, tr_repair_count more)
{
    tr_repair_count *row = tr_repairs_find(repairs, more.phase);
    if (row) {
        row->unclosed += more.unclosed;
        row->stray_ends += more.stray_ends;
        return 0;
    }
    if (TR_ARENA_RESERVE(arena, repairs->rows, repairs->capacity, repairs->count + 1) < 0 ||
        tr_index_add(&repairs->index, arena, tr_hash_id(more.phase), (uint32_t)repairs->count) < 0)
        return -1;
    repairs->rows[repairs->count++] = more;
    return 0;
}

int tr_repairs_merge(tr_repairs *into, tr_arena *arena, const tr_repairs *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (tr_repairs_add(into, arena, from->rows[i]) < 0)
            return -1;
    return 0;
}

void tr_repairs_pack(const tr_repairs *repairs, tr_packer *out)
{
    tr_pack(out, repairs->count);
    for (size_t i = 0; i < repairs->count; i++) {
        tr_pack(out, repairs->rows[i].phase);
        tr_pack(out, repairs->rows[i].unclosed);
        tr_pack(out, repairs->rows[i].stray_ends);
    }
}

int tr_repairs_unpack(tr_repairs *repairs, tr_arena *arena, uint32_t phase_count, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0 && !in->failed; left--) {
        tr_repair_count row = {.phase = (uint32_t)tr_unpack_below(in, phase_count)};
        row.unclosed = tr_unpack(in);
        row.stray_ends = tr_unpack(in);
        if (tr_repairs_add(repairs, arena, row) < 0)
            return -1;
    }
    return 0;
}
