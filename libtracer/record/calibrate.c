/* Measuring the clock's rate, and what recording a pair costs on this machine. */
#include "base/memory.h"
#include "base/units.h"
#include "record/thread.h"

enum { ROUNDS = 8, PAIRS = 64, WORDS = 16 * PAIRS };

uint64_t tr_rate_between(tr_instant from, tr_instant to)
{
    const double one = 0x1p32;
    if (to.ticks <= from.ticks || to.ns <= from.ns)
        return (uint64_t)one;
    return (uint64_t)((double)(to.ns - from.ns) / (double)(to.ticks - from.ticks) * one);
}

/* The ticks from each begin to its end, summed. */
static uint64_t inner_ticks(const tracer_track_t *track)
{
    uint64_t sum = 0;
    uint64_t begun = 0;
    for (uint32_t i = 0; i < track->used; i++) {
        uint64_t word = track->chunk->words[i];
        tr_word_kind kind = word & TR_KIND_MASK;
        if (kind == TR_WORD_BEGIN)
            begun = word >> 32;
        else if (kind == TR_WORD_END)
            sum += tr_saturating_sub(word >> 32, begun);
        else
            i += kind == TR_WORD_ANCHOR ? TR_ANCHOR_WORDS - 1 : 1;
    }
    return sum;
}

/* Runs the true entry points on a track that is no part of the trace, and keeps the best round. */
static void time_pairs(tracer_track_t *track, uint64_t *pair_ticks, uint64_t *inner)
{
    void (*volatile begin)(tracer_phase_t *) = tracer_phase_begin;
    void (*volatile end)(tracer_phase_t *) = tracer_phase_end;
    tracer_phase_t phase = {{.tracer = track->tracer}};
    tr_thread before = tr_self;
    tr_self = (tr_thread){.serial = track->tracer->serial, .track = track, .id = track->owner};

    *pair_ticks = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        track->used = 0;
        uint64_t start = tr_clock_ticks(track->tracer->cycles);
        for (int i = 0; i < PAIRS; i++) {
            begin(&phase);
            end(&phase);
        }
        uint64_t ticks = tr_clock_ticks(track->tracer->cycles) - start;
        if (ticks < *pair_ticks) {
            *pair_ticks = ticks;
            *inner = inner_ticks(track);
        }
    }
    tr_self = before;
}

static uint32_t picoseconds_each(uint64_t ticks, uint64_t rate)
{
    return (uint32_t)TR_MIN((double)ticks * (double)rate * 0x1p-32 * 1000 / PAIRS, UINT32_MAX);
}

int tr_calibrate(tracer_t *tracer)
{
    size_t size = sizeof(tr_chunk) + WORDS * sizeof(uint64_t);
    tr_chunk *chunk = tr_arena_alloc(&tracer->trace.arena, size);
    if (!chunk)
        return -1;
    tracer_track_t track = {
        .tracer = tracer,
        .chunk = chunk,
        .fast_room = tracer->cycles && !tracer->options.cpu_time ? WORDS : 0,
        .frame_room = TR_FIRST_FRAMES,
        .timed = tracer->options.cpu_time,
        .room = WORDS,
        .open = true,
        .owner = UINT64_MAX,
    };
    track.frames = track.first_frames;
    tracer->horizon = UINT32_MAX;

    uint64_t pair_ticks;
    uint64_t inner = 0;
    time_pairs(&track, &pair_ticks, &inner);
    uint64_t rate = tr_rate_between(tracer->started, tr_clock_instant(tracer->cycles));
    tracer->pair_ps = picoseconds_each(pair_ticks, rate);
    tracer->inner_ps = picoseconds_each(TR_MIN(inner, pair_ticks), rate);

    /* An anchor serves for a second at most, which bounds what an error in the rate can do. */
    tracer->horizon = (uint32_t)TR_MIN((TR_SECOND << 32) / TR_MAX(rate, 1), UINT32_MAX);
    tracer->spare_header->rate = rate;
    return 0;
}
