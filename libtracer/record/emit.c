#include "record/emit.h"

#include <errno.h>

#include "journal/gc_clock.h"
#include "record/lanes.h"
#include "record/thread.h"

/* NOLINTBEGIN(misc-no-recursion): making room emits events, which find the room made */

void tr_drop_chunk(tracer_track_t *track)
{
    track->used = track->room = track->fast_room = track->horizon = 0;
}

static void adopt_chunk(tracer_track_t *track)
{
    const tr_slot *slot = track->lane->slot;
    tr_drop_chunk(track);
    if (!slot)
        return;
    track->chunk = slot->chunk;
    track->used = tr_slot_events(slot).count;
    track->room = slot->capacity;
    track->fast_room = track->tracer->cycles && !track->timed ? slot->capacity : 0;
}

static bool has_room(const tracer_track_t *track, uint32_t words)
{
    return track->used + TR_ANCHOR_WORDS + words <= track->room;
}

/* On a new lane, the open phases begin again: as calls after a fork, and else as slices. */
static void reopen_phases(tracer_track_t *track)
{
    uint64_t ns = track->inherited ? track->tracer->started.ns : 0;
    tr_word_kind kind = track->inherited ? TR_WORD_BEGIN : TR_WORD_RESUME;
    track->inherited = false;
    for (uint32_t level = 1; level <= TR_LOAD(track->depth); level++) {
        uint32_t frame = TR_LOAD(track->frames[level]);
        if (!(frame & TR_UNRECORDED))
            tr_emit(track, frame | kind, ns);
    }
}

static void record_wait(tracer_track_t *track, uint64_t since_ns)
{
    static const tr_phase_def wait = {.name = "(waiting for the journal)", .group = "tracer"};
    const tracer_phase_t *phase = tr_phase_handle(track->tracer, &wait);
    if (!phase)
        return;
    tr_emit(track, phase->handle.tag | TR_WORD_BEGIN, since_ns);
    tr_emit(track, phase->handle.tag | TR_WORD_END, 0);
}

static int next_chunk(tracer_track_t *track, uint32_t words)
{
    enum { WAIT_WORDS = 2 * (TR_ANCHOR_WORDS + 1) };
    tr_lane_state *lane = track->lane;
    bool waited = false;
    uint64_t since_ns = tr_clock_ns();
    lane->slot = tr_pool_exchange(&track->tracer->pool, lane->slot, lane->id,
                                  WAIT_WORDS + TR_ANCHOR_WORDS + words, &waited);
    adopt_chunk(track);
    if (lane->slot && waited && track->kind == TR_LANE_THREAD)
        record_wait(track, since_ns);
    return lane->slot ? 0 : -1;
}

static bool make_room(tracer_track_t *track, uint32_t words)
{
    tr_guard guard = tr_guard_begin();
    int result = 0;
    if (!track->lane && (result = tr_lane_take(track)) == 0) {
        adopt_chunk(track);
        reopen_phases(track);
    }
    if (result == 0 && track->tracer->state == TR_RECORDING && !has_room(track, words))
        result = next_chunk(track, words);
    if (result < 0 && errno != ECANCELED)
        tr_give_up(track->tracer);
    tr_guard_end_quietly(&guard);
    return has_room(track, words);
}

/* An anchor ties the ticks after it to the clock, and tells the lane of the collector's time. */
static void write_anchor(tracer_track_t *track, uint64_t ns)
{
    const tracer_t *tracer = track->tracer;
    uint32_t epoch =
        tracer->epoch; /* before the GC clock: a pause changes the GC clock, then this */
    const tr_header *header = tracer->header;
    tr_instant now = ns ? (tr_instant){.ns = ns} : tr_clock_instant(tracer->cycles);
    bool pausing = tr_gc_clock_is_pausing(header);

    uint64_t *words = &track->chunk->words[track->used];
    words[2] = track->kind == TR_LANE_THREAD ? tr_gc_clock_total(header, now.ns) : 0;
    words[1] = now.ns;
    words[0] = tr_word(0, words[2] ? tracer->gc_counter : 0, TR_WORD_ANCHOR);
    track->horizon = 0;
    tr_commit(track, TR_ANCHOR_WORDS);

    /* During a pause the total grows all the time, so each event needs an anchor of its own. */
    track->anchor_ticks = now.ticks;
    track->epoch = epoch;
    track->horizon = ns || pausing ? 0 : tracer->horizon;
}

uint64_t *tr_start_event(tracer_track_t *track, uint32_t tag, uint32_t words, uint64_t ns)
{
    tracer_t *tracer = track->tracer;
    if (!track->open || !tr_is_recording(tracer) ||
        !(has_room(track, words) || make_room(track, words))) {
        tr_count_lost(tracer);
        return NULL;
    }
    uint64_t ticks = tr_clock_ticks(tracer->cycles) - track->anchor_ticks;
    if (ns || ticks >= track->horizon || track->epoch != TR_LOAD(tracer->epoch)) {
        write_anchor(track, ns);
        ticks = 0;
    }
    uint64_t *word = &track->chunk->words[track->used];
    *word = ticks << 32 | tag;
    return word;
}

void tr_emit(tracer_track_t *track, uint32_t tag, uint64_t ns)
{
    if (tr_start_event(track, tag, 1, ns))
        tr_commit(track, 1);
}

/* NOLINTEND(misc-no-recursion) */

void tr_emit_value(tracer_track_t *track, uint32_t tag, uint64_t value)
{
    uint64_t *word = tr_try_event(track, tag, 2);
    if (TR_UNLIKELY(!word) && !(word = tr_start_event(track, tag, 2, 0)))
        return;
    word[1] = value;
    tr_commit(track, 2);
}
