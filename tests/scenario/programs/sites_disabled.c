/* Uses all of tracer.h, as C99 or C++, with results both used and dropped. */
#include <tracer.h>

static tracer_site_t site = {"site", "group", "file", 1, {0, 0}};

static void use_tracks(tracer_t *tracer, tracer_phase_t *phase)
{
    tracer_track_t *track = tracer_track_open(tracer, "track");
    tracer_track_switch(tracer, track);
    tracer_track_name(tracer_track_current(tracer), "renamed");
    tracer_track_begin(track, phase);
    tracer_track_end(track, phase);
    tracer_track_reenter(track, phase);
    tracer_track_add(track, tracer_counter_define(tracer, "counter", NULL), 1);
    tracer_track_set(track, tracer_gauge_define(tracer, "gauge", NULL), 1);
    tracer_track_annotate(track, "key", "text");
    tracer_track_end(track, phase);
    tracer_track_switch(tracer, NULL);
    tracer_track_close(track);
}

static void use_phases(tracer_t *tracer, tracer_phase_t *phase)
{
    size_t depth = tracer_depth(tracer);
    tracer_call_unrecorded(NULL, NULL);
    tracer_track_send(NULL, NULL, 1, 1);
    tracer_track_receive(NULL, NULL, 1);
    tracer_track_preempt(NULL);
    tracer_track_sample(tracer_sample_track_open(NULL, "name", 1), NULL, 1, 1);
    tracer_phase_is_off(tracer_sample_define(NULL, "name", NULL, NULL, 0));
    tracer_interrupt(NULL);
    tracer_measure_cpu_time(NULL, 1);
    tracer_site_phase(NULL);
    tracer_site_try_begin(NULL, 1);
    tracer_span_try_begin(NULL, 0);
    tracer_site_try_end(NULL);
    tracer_stack_at(NULL, 0, NULL);
    tracer_gc_heap_all(1);
    tracer_site_is_off(NULL);
    tracer_frame_begin(NULL, 1);
    tracer_frame_end(NULL);
    tracer_frames_drop(NULL, 0, 1);
    tracer_frames_retire(NULL, NULL, NULL);
    tracer_scope_end(NULL, tracer_scope_begin(NULL));
    tracer_phase_begin(phase);
    tracer_counter_add(tracer_counter_define(tracer, "counter", NULL), 1);
    tracer_counter_charge(tracer_counter_define(tracer, "counter", NULL), 1);
    tracer_gauge_set(tracer_gauge_define(tracer, "gauge", NULL), 1);
    tracer_annotate(tracer, "key", "text");
    tracer_phase_end(phase);
    tracer_unwind(tracer, depth);
    tracer_pause(tracer);
    tracer_resume(tracer);
}

static void use_collector(tracer_t *tracer)
{
    tracer_phase_t *kind = tracer_phase_define_at(tracer, "minor", "gc", NULL, 0);
    tracer_gc_begin(kind);
    tracer_gc_end(kind);
    tracer_gc_begin_all("major");
    tracer_gc_end_all("major");
    tracer_gc_overhead(tracer, 0);
}

static void use_scopes(tracer_phase_t *only_used_here)
{
    TRACER_SCOPE(only_used_here);
    TRACER_SITE("one");
    TRACER_SITE("two");
    tracer_site_begin(&site);
    tracer_site_end(&site);
}

int main(void)
{
    tracer_t *tracer = tracer_open("trace", NULL);
    tracer_phase_t *phase = tracer_phase_define(tracer, "phase");
    tracer_set_default(tracer);
    use_tracks(tracer, phase);
    use_phases(tracer_default(), phase);
    use_collector(tracer);
    use_scopes(phase);

    tracer_snapshot_t *snapshot = tracer_snapshot_take(tracer);
    const tracer_node_t *past = tracer_snapshot_node(snapshot, tracer_snapshot_size(snapshot));
    tracer_snapshot_free(snapshot);
    tracer_option(tracer, "output");
    if (past || !tracer_error() || !tracer_version())
        return 1;
    tracer_finish(tracer);
    return tracer_close(tracer);
}
