/* Counters, gauges and annotations. */
#include <string.h>

#include "base/text.h"
#include "record/current.h"
#include "record/define.h"
#include "record/emit.h"

/* A NULL `track` is the thread's current one. */
static void record_value(tracer_track_t *track, const tr_handle *metric, tr_word_kind kind,
                         uint64_t value)
{
    if (!metric || !(track = tr_enter(metric->tracer, track)))
        return;
    tr_emit_value(track, metric->tag | kind, value);
    tr_leave();
}

static bool try_charge(tracer_track_t *track, const tr_handle *counter, int64_t amount)
{
    enum { NEXT_EVENT = TR_ANCHOR_WORDS + 2 }; /* which gives the time, so must fit this chunk */
    if (!tr_is_gate_open(track) || track->used + 2 + NEXT_EVENT > track->room)
        return false;
    track->chunk->words[track->used] = counter->tag | TR_WORD_CHARGE;
    track->chunk->words[track->used + 1] = (uint64_t)amount;
    tr_commit(track, 2);
    return true;
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void tracer_counter_add(tracer_counter_t *counter, int64_t amount)
{
    record_value(NULL, (tr_handle *)counter, TR_WORD_ADD, (uint64_t)amount);
}

void tracer_counter_charge(tracer_counter_t *counter, int64_t amount)
{
    if (counter && tr_try_enter()) {
        bool done = tr_self.last.serial == counter->handle.serial &&
                    try_charge(tr_self.last.track, &counter->handle, amount);
        tr_leave();
        if (done)
            return;
    }
    record_value(NULL, (tr_handle *)counter, TR_WORD_CHARGE, (uint64_t)amount);
}

void tracer_gauge_set(tracer_gauge_t *gauge, double value)
{
    record_value(NULL, (tr_handle *)gauge, TR_WORD_SET, bits_of(value));
}

void tracer_track_add(tracer_track_t *track, tracer_counter_t *counter, int64_t amount)
{
    if (track)
        record_value(track, (tr_handle *)counter, TR_WORD_ADD, (uint64_t)amount);
}

void tracer_track_set(tracer_track_t *track, tracer_gauge_t *gauge, double value)
{
    if (track)
        record_value(track, (tr_handle *)gauge, TR_WORD_SET, bits_of(value));
}

/* A track remembers its last few keys, so that most annotations take no lock. */
static uint32_t find_key(tracer_track_t *track, const char *key)
{
    for (int i = 0; i < TR_KEYS_KNOWN && track->keys[i]; i++)
        if (strcmp(tr_key(&track->tracer->definitions.trace, track->keys[i] - 1), key) == 0)
            return track->keys[i] - 1;

    tr_guard guard = tr_guard_begin();
    uint32_t id = tr_key_id(track->tracer, key);
    if (id != TR_NONE) {
        memmove(track->keys + 1, track->keys, sizeof track->keys - sizeof *track->keys);
        track->keys[0] = id + 1;
    }
    tr_guard_end_quietly(&guard);
    return id;
}

static void annotate(tracer_track_t *track, const char *key, const char *text)
{
    size_t length = tr_utf8_clean(NULL, text);
    bool wanted = length <= TR_MAX_ANNOTATION && track->tracer->state < TR_FAILED;
    uint32_t id = wanted ? find_key(track, key) : TR_NONE;
    if (id == TR_NONE) {
        tr_count_lost(track->tracer);
        return;
    }
    uint32_t words = (uint32_t)(2 + length / 8 + 1);
    uint64_t *word = tr_start_event(track, (uint32_t)tr_word(0, id, TR_WORD_ANNOTATION), words, 0);
    if (!word)
        return;
    word[1] = length;
    word[words - 1] = 0;
    tr_utf8_clean((char *)(word + 2), text);
    tr_commit(track, words);
}

static void record_annotation(tracer_t *tracer, tracer_track_t *track, const char *key,
                              const char *text)
{
    if (!tracer || !(track = tr_enter(tracer, track)))
        return;
    annotate(track, key ? key : "", text ? text : "");
    tr_leave();
}

void tracer_annotate(tracer_t *tracer, const char *key, const char *text)
{
    record_annotation(tracer, NULL, key, text);
}

void tracer_track_annotate(tracer_track_t *track, const char *key, const char *text)
{
    if (track)
        record_annotation(track->tracer, track, key, text);
}
