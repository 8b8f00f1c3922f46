#include "record/annotations.h"

#include <string.h>

#include "base/text.h"
#include "record/current.h"
#include "record/define.h"
#include "record/emit.h"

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

uint64_t *tr_start_annotation(tracer_track_t *track, tr_word_kind kind, const char *key,
                              const char *text, uint32_t *words)
{
    text = text ? text : "";
    size_t length = tr_utf8_clean(NULL, text);
    bool wanted = length <= TR_MAX_ANNOTATION && track->tracer->state < TR_FAILED;
    uint32_t id = wanted ? find_key(track, key ? key : "") : TR_NONE;
    if (id == TR_NONE) {
        tr_count_lost(track->tracer);
        return NULL;
    }
    uint32_t before = kind == TR_WORD_SPAN_ANNOTATION ? 2 : 1;
    *words = (uint32_t)(before + 1 + length / 8 + 1);
    uint64_t *word = tr_start_event(track, (uint32_t)tr_word(0, id, kind), *words, 0);
    if (!word)
        return NULL;
    word[before] = length;
    word[*words - 1] = 0;
    tr_utf8_clean((char *)(word + before + 1), text);
    return word;
}

static void record_annotation(tracer_t *tracer, tracer_track_t *track, const char *key,
                              const char *text)
{
    if (!tracer || !(track = tr_enter(tracer, track)))
        return;
    uint32_t words;
    if (tr_start_annotation(track, TR_WORD_ANNOTATION, key, text, &words))
        tr_commit(track, words);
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
