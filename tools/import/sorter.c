#include "import/sorter.h"

#include <stdlib.h>

#include "base/memory.h"

enum { BATCH_BYTES = 8 << 20, BATCH_RECORDS = 1 << 19 };

struct sorter_entry {
    uint64_t ns;
    uint32_t start, size; /* in `bytes` */
};

/* On its tape, a record is the time since the one before, its size and its bytes. */
struct sorter_batch {
    tr_tape tape;
    tr_tape_reader reader;
    tr_unpacker next;
};

static int by_time(const void *left, const void *right)
{
    const struct sorter_entry *a = left, *b = right;
    return a->ns != b->ns ? (a->ns < b->ns ? -1 : 1) : a->start < b->start ? -1 : 1;
}

static int store_batch(sorter *self)
{
    if (self->count == 0)
        return 0;
    if (TR_RESERVE(self->batches, self->batch_capacity, self->batch_count + 1) < 0)
        return -1;
    tr_tape *tape = &self->batches[self->batch_count++].tape;
    qsort(self->entries, self->count, sizeof *self->entries, by_time);
    for (const struct sorter_entry *entry = self->entries; entry < self->entries + self->count;
         entry++) {
        if (tr_tape_make_room(tape, &self->spool) < 0)
            return -1;
        tr_pack(&tape->newest, entry->ns - tape->last_ns);
        tr_pack(&tape->newest, entry->size);
        tr_pack_bytes(&tape->newest, self->bytes.data + entry->start, entry->size);
        tape->last_ns = entry->ns;
    }
    self->count = self->bytes.size = 0;
    return tape->newest.failed ? -1 : tr_tape_finish(tape, &self->spool);
}

int sorter_add(sorter *self, uint64_t ns, const tr_packer *record)
{
    bool is_full = self->bytes.size + record->size > BATCH_BYTES || self->count == BATCH_RECORDS;
    if (record->failed || (is_full && store_batch(self) < 0) ||
        TR_RESERVE(self->entries, self->capacity, self->count + 1) < 0)
        return -1;
    self->entries[self->count++] =
        (struct sorter_entry){ns, (uint32_t)self->bytes.size, (uint32_t)record->size};
    tr_pack_bytes(&self->bytes, record->data, record->size);
    return self->bytes.failed ? -1 : 0;
}

/* Moves a batch on to its next record. Gives 1 with that record's head, 0 at the end, or -1. */
static int advance(sorter *self, uint32_t index, tr_head *head)
{
    struct sorter_batch *batch = &self->batches[index];
    int more = tr_tape_reach_record(&batch->reader);
    if (more <= 0) {
        tr_tape_reader_free(&batch->reader);
        return more;
    }
    tr_unpacker *in = &batch->reader.in;
    *head = (tr_head){batch->reader.last_ns += tr_unpack(in), .lane = index};
    size_t size = tr_unpack_count(in);
    batch->next = tr_unpacker_of(in->next, size);
    in->next += size;
    return 1;
}

static void free_newest(sorter *self)
{
    free(self->bytes.data);
    free(self->entries);
    self->bytes.data = NULL;
    self->entries = NULL;
}

int sorter_finish(sorter *self)
{
    if (store_batch(self) < 0 || !(self->heads.all = tr_alloc(self->batch_count, sizeof(tr_head))))
        return -1;
    free_newest(self);
    for (uint32_t i = 0; i < self->batch_count; i++) {
        tr_head head;
        self->batches[i].reader = (tr_tape_reader){&self->batches[i].tape, .spool = &self->spool};
        if (advance(self, i, &head) <= 0)
            return -1;
        tr_heads_add(&self->heads, head);
    }
    return 0;
}

int sorter_next(sorter *self, uint64_t *ns, tr_unpacker *record)
{
    tr_heads *heads = &self->heads;
    if (self->has_given) {
        tr_head head;
        int more = advance(self, heads->all[0].lane, &head);
        if (more < 0)
            return -1;
        if (more)
            tr_heads_replace_first(heads, head);
        else
            tr_heads_remove_first(heads);
    }
    self->has_given = heads->count > 0;
    if (self->has_given) {
        *ns = heads->all[0].ns;
        *record = self->batches[heads->all[0].lane].next;
    }
    return self->has_given;
}

void sorter_free(sorter *self)
{
    for (size_t i = 0; i < self->batch_count; i++) {
        tr_tape_reader_free(&self->batches[i].reader);
        tr_tape_free(&self->batches[i].tape);
    }
    free_newest(self);
    free(self->batches);
    free(self->heads.all);
    tr_spool_free(&self->spool);
}
