#include "journal/decode.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "journal/format.h"

_Static_assert((int)TR_WORD_BEGIN == TR_BEGIN && (int)TR_WORD_RESUME == TR_RESUME &&
                   (int)TR_WORD_END == TR_END,
               "a phase's word has its event's kind");

typedef struct {
    const uint64_t *next, *end;
    uint64_t rate;
    tr_position *position;
    const tr_trace *trace;
    tr_event batch[TR_BATCH];
    size_t count;
} decoder;

void tr_position_pack(const tr_position *position, tr_packer *out)
{
    const uint64_t fields[] = {position->sequence, position->word,  position->anchor_ns,
                               position->last_ns,  position->gc_ns, position->depth};
    for (size_t i = 0; i < TR_COUNT(fields); i++)
        tr_pack(out, fields[i]);
}

tr_position tr_position_unpack(tr_unpacker *in)
{
    tr_position position;
    uint64_t *const fields[] = {&position.sequence, &position.word,  &position.anchor_ns,
                                &position.last_ns,  &position.gc_ns, &position.depth};
    for (size_t i = 0; i < TR_COUNT(fields); i++)
        *fields[i] = tr_unpack(in);
    return position;
}

static uint64_t time_of(uint64_t word, uint64_t anchor_ns, uint64_t rate)
{
    return anchor_ns + ((word >> 32) * rate >> 32);
}

/* Nearly every word is a begin or an end. This stops at the first that is not. */
static void decode_phases(decoder *d)
{
    const uint64_t *next = d->next;
    const uint64_t *end = next + TR_MIN((size_t)(d->end - next), TR_BATCH - d->count);
    const uint64_t anchor_ns = d->position->anchor_ns;
    const uint64_t rate = d->rate;
    const uint32_t phases = d->trace->phases.count;
    uint64_t last_ns = d->position->last_ns;
    uint64_t ends = 0;
    for (tr_event *event = d->batch + d->count; next < end; next++, event++) {
        uint32_t kind = *next & TR_KIND_MASK;
        uint32_t id = (uint32_t)*next >> TR_KIND_BITS;
        if (kind > TR_WORD_END || id >= phases)
            break;
        uint64_t ns = time_of(*next, anchor_ns, rate);
        event->ns = last_ns = TR_MAX(ns, last_ns);
        event->kind = kind;
        event->id = id;
        ends += kind / TR_WORD_END;
    }
    size_t count = (size_t)(next - d->next);
    d->position->depth = tr_saturating_sub(d->position->depth + (count - ends), ends);
    d->position->last_ns = last_ns;
    d->count += count;
    d->next = next;
}

static tr_event *add_event(decoder *d, uint64_t word, tr_event_kind kind, uint32_t id)
{
    uint64_t ns = time_of(word, d->position->anchor_ns, d->rate);
    d->position->last_ns = TR_MAX(ns, d->position->last_ns);
    d->batch[d->count] = (tr_event){.ns = d->position->last_ns, .kind = kind, .id = id};
    return &d->batch[d->count++];
}

static bool is_metric(const decoder *d, uint32_t id, tr_metric_kind kind)
{
    return id < d->trace->metrics.count && tr_metric(d->trace, id)->kind == kind;
}

/* What the open phases have yet to be charged with. */
static int64_t take_gc(tr_position *position, uint64_t gc_ns)
{
    uint64_t growth = tr_saturating_sub(gc_ns, position->gc_ns);
    position->gc_ns += growth;
    return position->depth > 0 ? (int64_t)(growth & INT64_MAX) : 0;
}

static size_t decode_anchor(decoder *d, uint32_t counter)
{
    d->position->anchor_ns = d->next[1];
    int64_t growth = take_gc(d->position, d->next[2]);
    if (growth > 0 && is_metric(d, counter, TR_COUNTER))
        add_event(d, 0, TR_ADD, counter)->amount = growth;
    return TR_ANCHOR_WORDS;
}

static size_t decode_annotation(decoder *d, uint32_t key, size_t words_left)
{
    uint64_t length = d->next[1];
    const char *text = (const char *)(d->next + 2);
    if (key >= d->trace->keys.count || length / 8 + 1 > words_left - 2 || text[length] != '\0' ||
        tr_utf8_clean(NULL, text) != strlen(text))
        return 0;
    add_event(d, *d->next, TR_ANNOTATION, key)->text = text;
    return 2 + length / 8 + 1;
}

static size_t decode_metric(decoder *d, uint32_t id, tr_word_kind kind, size_t words_left)
{
    if (!is_metric(d, id, kind == TR_WORD_SET ? TR_GAUGE : TR_COUNTER))
        return 0;
    /* A charge has 0 ticks, as has an anchor, and a time that goes back is held. */
    uint64_t timed = kind == TR_WORD_CHARGE && words_left > 2 ? d->next[2] : d->next[0];
    tr_event *event = add_event(d, timed, kind == TR_WORD_SET ? TR_SET : TR_ADD, id);
    memcpy(&event->amount, &d->next[1], sizeof event->amount);
    return 2;
}

/* Returns how many words the event has, or 0 if it is none. */
static size_t decode_other(decoder *d)
{
    size_t words_left = (size_t)(d->end - d->next);
    uint32_t id = (uint32_t)*d->next >> TR_KIND_BITS;
    tr_word_kind kind = *d->next & TR_KIND_MASK;
    switch (kind) {
    case TR_WORD_ADD:
    case TR_WORD_SET:
    case TR_WORD_CHARGE:
        return words_left < 2 ? 0 : decode_metric(d, id, kind, words_left);
    case TR_WORD_ANNOTATION:
        return words_left < 3 ? 0 : decode_annotation(d, id, words_left);
    case TR_WORD_ANCHOR:
        return words_left < TR_ANCHOR_WORDS ? 0 : decode_anchor(d, id);
    default:
        return 0;
    }
}

/* Returns false at words that are no event. */
static bool fill_batch(decoder *d)
{
    d->count = 0;
    for (decode_phases(d); d->next < d->end && d->count < TR_BATCH; decode_phases(d)) {
        size_t words = decode_other(d);
        if (words == 0)
            return false;
        d->next += words;
    }
    return true;
}

int tr_decode(const tr_events *events, tr_position *position, const tr_trace *trace, tr_sink *out)
{
    decoder d;
    d.next = events->words + TR_MIN(position->word, events->count);
    d.end = events->words + events->count;
    d.rate = events->rate;
    d.position = position;
    d.trace = trace;

    bool sound = true;
    while (sound && d.next < d.end) {
        sound = fill_batch(&d);
        if (d.count > 0 && out->events(out, d.batch, d.count) < 0)
            return -1;
    }
    position->sequence += events->full;
    position->word = events->full ? 0 : TR_MAX(position->word, events->count);
    return !sound;
}

int tr_decode_gc(tr_position *position, uint32_t counter, uint64_t gc_ns, tr_sink *out)
{
    tr_event event = {.ns = position->last_ns, .kind = TR_ADD, .id = counter};
    event.amount = position->depth > 0 ? take_gc(position, gc_ns) : 0;
    return event.amount > 0 ? out->events(out, &event, 1) : 0;
}
