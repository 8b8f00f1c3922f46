/* Counters, gauges and annotations. */
#include <string.h>

#include "base/text.h"
#include "record/nesting.h"

static void emit_on(tracer_track_t *track, const tr_handle *metric, tr_word_kind kind,
                    uint64_t value)
{
    if (!tr_enter_track(track, metric))
        return;
    tr_emit_value(track, metric->tag | kind, value);
    tr_leave();
}

static void emit_here(const tr_handle *metric, tr_word_kind kind, uint64_t value)
{
    if (!metric || !tr_enter(metric->tracer))
        return;
    tracer_track_t *track = tr_current_track(metric->tracer);
    if (track && kind == TR_WORD_CHARGE && tr_has_fast_room(track, 2)) {
        track->chunk->words[track->used] = metric->tag | kind;
        track->chunk->words[track->used + 1] = value;
        tr_commit(track, 2);
    } else if (track) {
        tr_emit_value(track, metric->tag | kind, value);
    }
    tr_leave();
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void tracer_counter_add(tracer_counter_t *counter, int64_t amount)
{
    emit_here((tr_handle *)counter, TR_WORD_ADD, (uint64_t)amount);
}

void tracer_counter_charge(tracer_counter_t *counter, int64_t amount)
{
    emit_here((tr_handle *)counter, TR_WORD_CHARGE, (uint64_t)amount);
}

void tracer_gauge_set(tracer_gauge_t *gauge, double value)
{
    emit_here((tr_handle *)gauge, TR_WORD_SET, bits_of(value));
}

void tracer_track_add(tracer_track_t *track, tracer_counter_t *counter, int64_t amount)
{
    emit_on(track, (tr_handle *)counter, TR_WORD_ADD, (uint64_t)amount);
}

void tracer_track_set(tracer_track_t *track, tracer_gauge_t *gauge, double value)
{
    emit_on(track, (tr_handle *)gauge, TR_WORD_SET, bits_of(value));
}

/* A track remembers its last few keys, so that most annotations take no lock. */
static uint32_t find_key(tracer_track_t *track, const char *key)
{
    for (int i = 0; i < TR_KEYS_KNOWN && track->keys[i]; i++)
        if (strcmp(tr_key(&track->tracer->trace, track->keys[i] - 1), key) == 0)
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
    bool wanted = length <= TR_MAX_NOTE && track->tracer->state < TR_FAILED;
    uint32_t id = wanted ? find_key(track, key) : TR_NONE;
    if (id == TR_NONE) {
        tr_count_lost(track->tracer);
        return;
    }
    uint32_t words = (uint32_t)(2 + length / 8 + 1);
    uint64_t *word = tr_start_event(track, (uint32_t)tr_word(0, id, TR_WORD_NOTE), words, 0);
    if (!word)
        return;
    word[1] = length;
    word[words - 1] = 0;
    tr_utf8_clean((char *)(word + 2), text);
    tr_commit(track, words);
}

void tracer_track_annotate(tracer_track_t *track, const char *key, const char *text)
{
    if (!track || !tr_enter(track->tracer))
        return;
    annotate(track, key ? key : "", text ? text : "");
    tr_leave();
}

void tracer_annotate(tracer_t *tracer, const char *key, const char *text)
{
    if (!tracer || !tr_enter(tracer))
        return;
    tracer_track_t *track = tr_current_track(tracer);
    if (track)
        annotate(track, key ? key : "", text ? text : "");
    tr_leave();
}
