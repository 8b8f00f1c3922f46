#include "record/unrecorded.h"

#include <string.h>

static void pack_heading(const tracer_track_t *track, tr_packer *out)
{
    size_t length = strnlen(track->name, TR_SHORT_NAME - 1);
    tr_pack(out, track->lane ? track->lane->id + 1 : 0);
    tr_pack(out, length);
    tr_pack_bytes(out, track->name, length);
}

/* The track's thread goes on meanwhile, so this is a glimpse: each frame was open a moment ago. */
static void pack_track(const tracer_track_t *track, tr_packer *out)
{
    uint32_t depth = TR_LOAD(track->depth);
    uint32_t recorded = 0;
    uint32_t packed = 0;
    for (uint32_t level = 1; level <= depth && packed < TR_MOST_UNRECORDED; level++) {
        uint32_t frame = TR_LOAD(track->frames[level]);
        if (!(frame & TR_UNRECORDED)) {
            recorded++;
            continue;
        }
        if (packed++ == 0)
            pack_heading(track, out);
        tr_pack(out, (frame >> TR_KIND_BITS) + 1);
        tr_pack(out, recorded);
    }
    if (packed > 0)
        tr_pack(out, 0);
}

/* Room is made beforehand, so that nothing is allocated under the lock. The list of tracks grows
 * only at its head. */
void tr_unrecorded_pack(tracer_t *tracer, tr_packer *out)
{
    enum { TRACK_ROOM = TR_SHORT_NAME + (3 + 2 * TR_MOST_UNRECORDED) * TR_MAX_PACKED };
    pthread_mutex_lock(&tracer->lock);
    const tracer_track_t *track = tracer->newest_track;
    pthread_mutex_unlock(&tracer->lock);
    for (; track && tr_pack_reserve(out, TRACK_ROOM); track = track->older) {
        pthread_mutex_lock(&tracer->lock);
        if (track->open)
            pack_track(track, out);
        pthread_mutex_unlock(&tracer->lock);
    }
}
