#include "record/track.h"

#include <string.h>

#include "base/memory.h"
#include "base/os.h"
#include "record/lanes.h"
#include "record/nesting.h"

static void free_name(tracer_track_t *track)
{
    if (track->name != track->short_name)
        tr_os_release(track->name, track->name_room);
}

/* A name is cut where the limit on names could be passed by cleaning it. */
static int set_name(tracer_track_t *track, const char *name)
{
    size_t length = strnlen(name, TR_MAX_NAME / 3);
    if (length >= track->name_room) {
        char *longer = tr_os_pages(length + 1);
        if (!longer)
            return tr_fail_memory();
        free_name(track);
        track->name = longer;
        track->name_room = length + 1;
    }
    memcpy(track->name, name, length);
    track->name[length] = '\0';
    return 0;
}

/* The writer thread reads names, under the lock. */
static int change_name(tracer_track_t *track, const char *name)
{
    pthread_mutex_lock(&track->tracer->lock);
    int result = set_name(track, name);
    pthread_mutex_unlock(&track->tracer->lock);
    return result;
}

static tracer_track_t *find_unused(tracer_t *tracer)
{
    tracer_track_t *track = tracer->free_tracks;
    if (track) {
        tracer->free_tracks = track->next_free;
        return track;
    }
    track = tr_arena_alloc(&tracer->trace.arena, sizeof *track);
    if (!track)
        return NULL;
    track->tracer = tracer;
    track->frames = track->first_frames;
    track->frame_room = TR_FIRST_FRAMES;
    TR_STORE(track->frames[0], TR_BOTTOM_FRAME);
    track->name = track->short_name;
    track->name_room = sizeof track->short_name;
    track->older = tracer->newest_track;
    return tracer->newest_track = track;
}

static void put_away(tracer_track_t *track)
{
    track->open = false;
    track->owner = 0;
    track->next_free = track->tracer->free_tracks;
    track->tracer->free_tracks = track;
}

tracer_track_t *tr_track_open(tracer_t *tracer, const char *name, uint64_t owner)
{
    pthread_mutex_lock(&tracer->lock);
    tracer_track_t *track = find_unused(tracer);
    if (track && set_name(track, name) < 0) {
        put_away(track);
        track = NULL;
    } else if (track) {
        TR_STORE(track->depth, 0);
        track->kind = TR_LANE_THREAD;
        track->open = true;
        track->named = track->inherited = false;
        track->owner = owner;
        track->current = track;
        track->timed = owner && tracer->options.cpu_time;
    }
    pthread_mutex_unlock(&tracer->lock);
    return track;
}

static void close_phases(tracer_track_t *track)
{
    if (track->inherited && track->tracer->state == TR_FORKED)
        TR_STORE(track->depth, 0); /* a child that records nothing leaves no trace */
    uint32_t unclosed = tr_unwind(track, 0);
    if (unclosed > 0)
        track->tracer->header->unclosed += unclosed;
}

void tr_track_follow_name(tracer_track_t *track)
{
    if (track->owner && !track->named && track->lane && tr_lane_may_rename(track->lane) &&
        change_name(track, tr_os_thread_name().text) == 0)
        tr_lane_rename(track);
}

void tr_track_close(tracer_track_t *track)
{
    close_phases(track);
    tr_track_follow_name(track);
    tr_lane_give_back(track);
    pthread_mutex_lock(&track->tracer->lock);
    put_away(track);
    pthread_mutex_unlock(&track->tracer->lock);
}

void tr_tracks_inherit(tracer_t *tracer)
{
    tracer->free_lanes = NULL;
    tracer->free_tracks = tracer->gc_track = NULL;
    tracer->trace.lanes.count = 0;
    for (tracer_track_t *track = tracer->newest_track; track; track = track->older) {
        tr_drop_chunk(track);
        track->lane = NULL;
        track->cpu_ns = 0;
        track->inherited = true;
        if (!track->open || track->kind == TR_LANE_GC ||
            (track->owner && track->owner != tr_self.id))
            put_away(track);
    }
}

void tr_tracks_free(tracer_t *tracer)
{
    for (tracer_track_t *track = tracer->newest_track; track; track = track->older) {
        tr_free_frames(track);
        free_name(track);
    }
}

tracer_track_t *tracer_track_open(tracer_t *tracer, const char *name)
{
    if (!tracer)
        return NULL;
    tr_guard guard = tr_guard_begin();
    tracer_track_t *track = tr_track_open(tracer, name ? name : "", 0);
    if (!track)
        tr_give_up(tracer);
    tr_guard_end(&guard);
    return track;
}

tracer_track_t *tracer_track_current(tracer_t *tracer)
{
    const tracer_track_t *own = tracer ? tr_own_track(tracer, true) : NULL;
    return own ? own->current : NULL;
}

static void switch_to(tracer_track_t *own, tracer_track_t *track)
{
    own->current = track;
    atomic_signal_fence(memory_order_seq_cst);
    tr_self.serial = 0; /* the next event looks its track up */
}

void tracer_track_switch(tracer_t *tracer, tracer_track_t *track)
{
    tracer_track_t *own = tracer ? tr_own_track(tracer, true) : NULL;
    if (own)
        switch_to(own, track && track->tracer == tracer ? track : own);
}

/* When a lane must keep its name, the track's open phases move to another. */
static void leave_lane(tracer_track_t *track)
{
    bool inside = false;
    for (uint32_t level = TR_LOAD(track->depth); level > 0; level--) {
        uint32_t frame = TR_LOAD(track->frames[level]);
        if (!(frame & TR_UNRECORDED))
            tr_emit(track, frame | TR_WORD_END, 0);
        inside |= !(frame & TR_UNRECORDED);
    }
    tr_lane_give_back(track);
    if (inside)
        tr_start_event(track, 0, 0, 0); /* which takes a lane, and resumes them there */
}

void tracer_track_name(tracer_track_t *track, const char *name)
{
    if (!track || !name || !tr_enter(track->tracer, track))
        return;
    tr_guard guard = tr_guard_begin();
    bool changed = strcmp(track->name, name) != 0;
    int result = change_name(track, name);
    track->named = true;
    if (result == 0 && changed && track->lane && !tr_lane_may_rename(track->lane))
        leave_lane(track);
    else if (result == 0 && changed && track->lane)
        result = tr_lane_rename(track);
    if (result < 0)
        tr_give_up(track->tracer);
    tr_guard_end_quietly(&guard);
    tr_leave();
}

void tracer_track_close(tracer_track_t *track)
{
    if (!track || !track->open || !tr_enter(track->tracer, track))
        return;
    tr_guard guard = tr_guard_begin();
    tracer_track_t *own = tr_own_track(track->tracer, false);
    if (own && own->current == track)
        switch_to(own, own);
    if (track->owner)
        close_phases(track);
    else
        tr_track_close(track);
    tr_guard_end_quietly(&guard);
    tr_leave();
}
