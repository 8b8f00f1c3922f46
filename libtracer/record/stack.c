#include "record/stack.h"

#include <errno.h>

#include "base/memory.h"
#include "base/os.h"
#include "record/emit.h"
#include "record/thread.h"

static bool grow_stack(tracer_track_t *track)
{
    enum { LEAST_ROOM = 1024, MOST_ROOM = 1 << 30 };
    tracer_t *tracer = track->tracer;
    if (tracer->state >= TR_FAILED)
        return false;

    tr_guard guard = tr_guard_begin();
    uint32_t room = TR_MAX(2 * track->frame_room, LEAST_ROOM);
    _Atomic uint32_t *frames = room <= MOST_ROOM ? tr_os_pages(room * sizeof *frames) : NULL;
    if (frames) {
        for (uint32_t level = 0; level < track->frame_room; level++)
            TR_STORE(frames[level], TR_LOAD(track->frames[level]));
        pthread_mutex_lock(&tracer->lock);
        tr_free_frames(track);
        track->frames = frames;
        track->frame_room = room;
        pthread_mutex_unlock(&tracer->lock);
    } else {
        tr_fail(ENOMEM, "out of memory, with phases nested %u deep; is an end missing?",
                (unsigned)track->frame_room);
        tr_give_up(tracer);
    }
    tr_guard_end_quietly(&guard);
    return frames != NULL;
}

void tr_free_frames(tracer_track_t *track)
{
    if (track->frames != track->first_frames)
        tr_os_release((void *)track->frames, track->frame_room * sizeof *track->frames);
}

bool tr_push(tracer_track_t *track, uint32_t frame)
{
    uint32_t depth = TR_LOAD(track->depth) + 1;
    if (depth == track->frame_room && !grow_stack(track))
        return false;
    TR_STORE(track->frames[depth], frame);
    TR_STORE(track->depth, depth);
    return true;
}

/* Charges the innermost phase with the CPU time since the last begin or end. */
static void charge_cpu_time(tracer_track_t *track)
{
    if (!track->timed || track->owner != tr_self.id)
        return;
    uint64_t now = tr_clock_cpu_ns();
    uint64_t spent = tr_saturating_sub(now, track->cpu_ns);
    track->cpu_ns = now;
    if (TR_LOAD(track->depth) > 0)
        tr_emit_value(track,
                      (uint32_t)tr_word(0, track->tracer->settings.cpu_counter, TR_WORD_CHARGE),
                      spent);
}

void tr_begin(tracer_track_t *track, const tr_handle *phase, tr_word_kind kind)
{
    bool has_journal = phase->tracer->state != TR_FORKED; /* else the header is yet to change */
    const tr_header *header = phase->tracer->header;
    uint32_t frame = phase->frame | (header->paused & TR_UNRECORDED);
    if (has_journal)
        track->gate = &header->gate; /* so that the hot path sees a pause, even with no anchor */
    if (!(frame & TR_UNRECORDED)) {
        charge_cpu_time(track);
        tr_emit(track, frame | kind, 0);
    }
    tr_push(track, frame);
}

uint32_t tr_find_frame(const tracer_track_t *track, uint32_t tag)
{
    uint32_t level = TR_LOAD(track->depth);
    while (level > 0 && (TR_LOAD(track->frames[level]) & ~(uint32_t)TR_UNRECORDED) != tag)
        level--;
    return level;
}

static void mark_unclosed(tracer_track_t *track, uint32_t tag, uint64_t ns)
{
    if (tr_is_recording(track->tracer))
        tr_emit_mark(track, tag, TR_UNCLOSED, ns);
    track->tracer->header->unclosed++;
}

void tr_unwind(tracer_track_t *track, size_t depth, size_t asked)
{
    bool first = true;
    uint64_t ns = 0; /* phases that end together get one time */
    for (uint32_t level = TR_LOAD(track->depth); level > depth; level--) {
        uint32_t frame = TR_LOAD(track->frames[level]);
        if (!(frame & TR_UNRECORDED)) {
            if (first) {
                charge_cpu_time(track);
                ns = level > depth + 1 || level > asked ? tr_clock_ns() : 0;
            }
            first = false;
            if (level > asked)
                mark_unclosed(track, frame, ns);
            tr_emit(track, frame | TR_WORD_END, ns);
        }
        TR_STORE(track->depth, level - 1);
    }
}

void tr_stray_end(tracer_track_t *track, uint32_t tag)
{
    if (!tr_is_recording(track->tracer))
        return;
    track->tracer->header->stray_ends++;
    tr_emit_mark(track, tag, TR_STRAY_END, 0);
}
