/* fold PAIRS SHAPE: what the running profile costs, for one shape of program. */
#include <string.h>

#include "bench.h"
#include "profile/profile.h"

enum { EVENTS = 16 * TR_BATCH, PHASES = 16 };

static tr_event events[EVENTS];

/* The events nest to `depth` and come back, again and again, each time with other durations.
 * A phase is the next of `phases` in turn, or else one at random. */
static void make_events(unsigned depth, unsigned phases, bool at_random)
{
    unsigned short seed[3] = {1, 2, 3};
    uint64_t now = 0;
    unsigned begins = 0;
    for (unsigned i = 0; i < EVENTS; i++) {
        now += 20 + (uint64_t)nrand48(seed) % 200;
        events[i] = (tr_event){.ns = now, .kind = i / depth % 2 ? TR_END : TR_BEGIN};
        if (events[i].kind == TR_BEGIN)
            events[i].id = (at_random ? (unsigned)nrand48(seed) : begins++) % phases;
    }
}

int main(int argc, char **argv)
{
    need(argc == 3, "usage: fold PAIRS SHAPE");
    const char *shape = argv[2];
    bool loop = strcmp(shape, "loop") == 0;
    bool capped = strcmp(shape, "capped") == 0;
    make_events(loop ? 1 : 4, loop ? 1 : PHASES, capped || strcmp(shape, "random") == 0);

    tr_trace trace = {0};
    tr_define_lane(&trace, &(tr_lane_def){.kind = TR_LANE_THREAD});
    for (uint32_t line = 0; line < PHASES; line++)
        tr_define_phase(&trace, &(tr_phase_def){.line = line});
    tr_profile *profile = tr_profile_new(&trace, capped ? 0 : SIZE_MAX);
    tr_part *part = tr_part_new(&trace, 0, &(tr_lane_state){0});
    need(profile && part, "out of memory");

    /* Each round repeats the same times, which is harmless since nothing stays open between. */
    uint64_t rounds = count_argument(argc, argv, 1) / (EVENTS / 2) + 1;
    uint64_t start = now_ns();
    for (uint64_t round = 0; round < rounds; round++)
        for (unsigned at = 0; at < EVENTS; at += TR_BATCH)
            need(tr_part_fold(part, events + at, TR_BATCH) == 0, "out of memory");
    need(tr_profile_absorb(&profile, part) == 0, "out of memory");
    print_time("pair_ns", start, rounds * (EVENTS / 2));
    tr_profile_free(profile);
    tr_trace_free(&trace);
    return 0;
}
