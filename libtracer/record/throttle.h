/* The option throttle: a phase that proves frequent and short stops being recorded. */
#ifndef TR_RECORD_THROTTLE_H
#define TR_RECORD_THROTTLE_H

#include "record/track.h"

/* What has been measured of a phase, on all threads. */
typedef struct tr_watch {
    /* Nanoseconds in all rounds, times the calls in a round, plus the calls so far in this one. So
     * one atomic addition counts a call. */
    alignas(64) _Atomic uint64_t tally;
    _Atomic uint64_t rounds, longest_ns;
    _Atomic uint64_t judged_ns; /* the time in the rounds before this one */
    _Atomic uint64_t
        doubtful_ns; /* left out of this one as the cost of recording, but perhaps not */
    _Atomic uint64_t round_began, rests_until; /* in ticks */
} tr_watch;

/* Whether the phase is skipped or throttled, which is for good. */
static inline bool tr_is_off(const tr_handle *phase)
{
    return TR_LOAD(phase->frame) & TR_UNRECORDED;
}

/* Takes note of the slice that has just ended, at that level of a watched track. */
void tr_throttle_measure(tracer_track_t *track, uint32_t level);

#endif
