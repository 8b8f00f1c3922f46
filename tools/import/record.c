#include "import/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "stream/event_bytes.h"

void records_put(record_list *list, tr_event event)
{
    event.ns = 0;
    tr_event_pack(&event, &(uint64_t){0}, &list->contents);
}

static bool holds(const record *outer, const record *inner)
{
    return outer->thread == inner->thread && outer->ns <= inner->ns &&
           inner->ns + inner->length_ns <= outer->ns + outer->length_ns;
}

int records_add(record_list *list, const record *added)
{
    list->first_ns = list->count++ == 0 ? added->ns : TR_MIN(list->first_ns, added->ns);
    list->last_ns = TR_MAX(list->last_ns, added->ns + added->length_ns);
    if (added->role == RECORD_COMPLETE && added->length_ns > 0) {
        list->votes_for_children_first +=
            holds(added, &list->last_complete) - holds(&list->last_complete, added);
        list->last_complete = *added;
    }

    tr_packer *out = &list->packed;
    out->size = 0;
    out->failed |= list->contents.failed;
    tr_pack(out, 2 * added->role + added->resumes);
    tr_pack(out, added->thread);
    tr_pack(out, (uint32_t)(added->phase + 1));
    tr_pack(out, added->length_ns);
    tr_pack(out, added->key);
    tr_pack_bytes(out, list->contents.data, list->contents.size);
    list->contents.size = 0;
    return sorter_add(&list->sorter, added->ns, out);
}

int records_next(record_list *list, record *next)
{
    tr_unpacker *in = &next->contents;
    int more = sorter_next(&list->sorter, &next->ns, in);
    if (more <= 0)
        return more;
    uint64_t role = tr_unpack(in);
    next->role = (record_role)(role / 2);
    next->resumes = role % 2;
    next->thread = (uint32_t)tr_unpack(in);
    next->phase = (uint32_t)tr_unpack(in) - 1;
    next->length_ns = tr_unpack(in);
    next->key = tr_unpack(in);
    return 1;
}

void records_free(record_list *list)
{
    sorter_free(&list->sorter);
    free(list->contents.data);
    free(list->packed.data);
}

bool record_next_event(record *self, const tr_trace *trace, tr_event *event, tr_link *link)
{
    if (self->contents.next == self->contents.end)
        return false;
    *link = (tr_link){0};
    tr_event_unpack(event, link, &(uint64_t){self->ns}, trace, &self->contents);
    return !self->contents.failed;
}

bool record_may_end(const record *end, const tr_trace *trace, uint32_t phase)
{
    return end->phase == TR_NONE || end->phase == phase ||
           strcmp(tr_phase(trace, end->phase)->name, tr_phase(trace, phase)->name) == 0;
}

uint32_t record_stray_phase(const record *end, tr_trace *trace)
{
    return end->phase != TR_NONE ? end->phase : tr_define_phase(trace, &(tr_phase_def){0});
}

/* A double would lose the nanoseconds of a time that counts from 1970. */
bool parse_microseconds(const char *text, int64_t *ns)
{
    char *end;
    long double exact = 1000 * strtold(text, &end);
    bool is_valid = end != text && !*end && fabsl(exact) < 0x1p62L - 1;
    *ns = is_valid ? llroundl(exact) : 0;
    return is_valid;
}
