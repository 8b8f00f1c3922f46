/* stack_use CASE: prints how much of its caller's stack each call takes, as "NAME BYTES". */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cases.h"

enum { PAINTED = 64 << 10, PAINT = 0xa5 };

static volatile unsigned char *volatile painted;
static bool refuses_threads;

/* NOLINTBEGIN: it looks at a frame that has returned, and stands in for the C library */
__attribute__((noinline, no_instrument_function)) static void paint(void)
{
    volatile unsigned char area[PAINTED];
    for (size_t i = 0; i < PAINTED; i++)
        area[i] = PAINT;
    painted = area;
}

__attribute__((noinline, no_instrument_function)) static size_t depth_reached(void)
{
    size_t untouched = 0;
    while (painted[untouched] == PAINT)
        untouched++;
    return PAINTED - untouched;
}

__attribute__((no_instrument_function)) int
pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *with)
{
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return refuses_threads ? EAGAIN : real(thread, how, run, with);
}
/* NOLINTEND */

#define MEASURE_AS(name, statement)                                                                \
    do {                                                                                           \
        paint();                                                                                   \
        statement;                                                                                 \
        size_t bytes = depth_reached();                                                            \
        dprintf(STDOUT_FILENO, "%s %zu\n", name, bytes);                                           \
    } while (0)
#define CALL(function, ...) MEASURE_AS(#function, (function)(__VA_ARGS__))
#define GET(result, function, ...) MEASURE_AS(#function, (result) = (function)(__VA_ARGS__))

static void use_much(void *unused)
{
    (void)unused;
    volatile char room[100000];
    room[0] = 0;
}

static void use_tracks(tracer_counter_t *counter, tracer_gauge_t *gauge)
{
    tracer_track_t *track;
    GET(track, tracer_track_open, tracer,
        "a name that is too long to be kept inside the track's own memory");
    CALL(tracer_track_begin, track, a);
    CALL(tracer_track_add, track, counter, 1);
    CALL(tracer_track_set, track, gauge, 1);
    CALL(tracer_track_annotate, track, "other key", "text");
    tracer_channel_t *channel = tracer_channel_define(tracer, "channel");
    CALL(tracer_track_send, track, channel, 1, 1);
    CALL(tracer_track_receive, track, channel, 1);
    CALL(tracer_track_preempt, track);
    CALL(tracer_track_name, track, "renamed");
    CALL(tracer_track_end, track, a);
    CALL(tracer_track_reenter, track, a);
    CALL(tracer_track_switch, tracer, track);
    CALL(tracer_track_current, tracer);
    CALL(tracer_track_close, track);

    tracer_phase_t *frame;
    GET(frame, tracer_sample_define, tracer, "frame", "group", "file", 1);
    GET(track, tracer_sample_track_open, tracer, "sampled", 1000);
    CALL(tracer_track_sample, track, &frame, 1, 1);
    CALL(tracer_phase_is_off, a);
    CALL(tracer_interrupt, tracer);
}

static void use_collector(void)
{
    CALL(tracer_gc_begin, a);
    CALL(tracer_gc_end, a);
    CALL(tracer_gc_begin_all, "minor");
    CALL(tracer_gc_end_all, "minor");
    CALL(tracer_gc_heap_all, 1);
    CALL(tracer_gc_overhead, tracer, 1);
}

static void spans_and_messages(tracer_channel_t *channel, int count)
{
    tracer_span_t span = 0;
    for (int i = 0; i < count; i++) {
        span = tracer_span_begin(a, span);
        tracer_channel_send(channel, 1, 1);
        tracer_channel_receive(channel, (uint64_t)i % 2);
        tracer_span_end(tracer, span);
    }
}

static void use_links(void)
{
    tracer_channel_t *channel;
    tracer_span_t span;
    GET(channel, tracer_channel_define, tracer, "channel");
    GET(span, tracer_span_begin, a, 0);
    CALL(tracer_span_annotate, tracer, span, "another key", "text");
    CALL(tracer_channel_send, channel, 1, 1);
    CALL(tracer_channel_receive, channel, 1);
    MEASURE_AS("tracer_span_end", spans_and_messages(channel, 100000));
}

static void use_snapshots(void)
{
    tracer_snapshot_t *snapshot;
    GET(snapshot, tracer_snapshot_take, tracer);
    CALL(tracer_snapshot_size, snapshot);
    CALL(tracer_snapshot_node, snapshot, 0);
    CALL(tracer_snapshot_free, snapshot);
}

static void use_tracer(void)
{
    tracer_counter_t *counter;
    tracer_gauge_t *gauge;
    GET(a, tracer_phase_define, tracer, "\xce\xbb");
    CALL(tracer_phase_define_at, tracer, "B", "group", "file", 1);
    CALL(tracer_phase_define, tracer, NULL);
    GET(counter, tracer_counter_define, tracer, "counter", NULL);
    GET(gauge, tracer_gauge_define, tracer, "gauge", NULL);
    CALL(tracer_phase_end, a);
    MEASURE_AS("tracer_phase_begin", for (int i = 0; i < 2000; i++) tracer_phase_begin(a));
    CALL(tracer_counter_add, counter, 1);
    CALL(tracer_counter_charge, counter, 1);
    CALL(tracer_gauge_set, gauge, 1);
    CALL(tracer_annotate, tracer, "key", "\xff");
    MEASURE_AS("tracer_phase_end", pairs(a, 3000000));
    CALL(tracer_scope_begin, a);
    CALL(tracer_scope_end, a, UINT32_MAX);
    CALL(tracer_depth, tracer);
    CALL(tracer_unwind, tracer, 0);
    CALL(tracer_pause, tracer);
    CALL(tracer_resume, tracer);
    CALL(tracer_option, tracer, "no such key");
    CALL(tracer_error);
    CALL(tracer_version);
    CALL(tracer_call_unrecorded, use_much, NULL);
    use_tracks(counter, gauge);
    use_collector();
    use_links();
    use_snapshots();
    CALL(tracer_set_default, tracer);
    CALL(tracer_finish, tracer);
    CALL(tracer_close, tracer);
}

static void plain(void)
{
    CHECK(setlocale(LC_ALL, "C.UTF-8"));
    CALL(tracer_open, "out", "no such option");
    GET(tracer, tracer_open, "out", "output=otf2+profile,skip=x*[y],cpu-time=off,keep=2M");
    CHECK(tracer);
    use_tracer();
}

/* The recorder then empties every chunk, and writes the trace. */
static void without_threads(void)
{
    refuses_threads = true;
    plain();
}

static void disk_fills(void)
{
    refuses_threads = true;
    open_out("");
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5 << 20, 5 << 20}) == 0);
    use_tracer();
}

static int remove_nothing(void *unused)
{
    use_much(unused);
    return 0;
}

/* So often that it is throttled, where that is asked for. */
__attribute__((no_instrument_function)) static void call_often(tracer_site_t *site)
{
    for (int i = 0; i < 20000; i++) {
        tracer_frame_begin(site, 2);
        tracer_frame_end(site);
    }
}

static void frames(void)
{
    static tracer_site_t site = {"function", "group", "file", 1, {0, 0}};
    CALL(tracer_frame_begin, &site, 2);
    CALL(tracer_frames_drop, tracer_default(), 1, 3);
    MEASURE_AS("tracer_frame_end", call_often(&site));
    CALL(tracer_site_is_off, &site);
    CALL(tracer_frames_retire, &site, remove_nothing, NULL);
}

static void sites(void)
{
    static tracer_site_t site = {"site", "group", "file", 1, {0, 0}};
    CALL(tracer_site_begin, &site);
    CALL(tracer_site_end, &site);
    CALL(tracer_default);
    CALL(tracer_measure_cpu_time, tracer_default(), 1);
    CALL(tracer_site_phase, &site);
    CALL(tracer_span_try_begin, tracer_site_phase(&site), 0);
    CALL(tracer_site_try_begin, &site, 1024);
    CALL(tracer_stack_at, tracer_default(), 0, &(tracer_site_t){0});
    CALL(tracer_site_try_end, &site);
    frames();
    pid_t child;
    MEASURE_AS("fork", child = fork());
    if (child == 0) {
        CALL(tracer_site_begin, &site);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

static void ppaml(void)
{
    ppaml_tracer_t own;
    ppaml_phase_t phase;
    CALL(ppaml_tracer_init_from_env, &own);
    CALL(ppaml_tracer_init, &own, "out");
    CALL(ppaml_phase_init, &own, &phase, "A");
    CALL(ppaml_phase_start, &phase);
    CALL(ppaml_phase_stop, &phase);
    CALL(ppaml_phase_done, &phase);
    CALL(ppaml_tracer_done, &own);
}

/* As an instrumented function calls them: with a symbol's address, and with one that is only
 * named after the hook's caller. */
static void hooks(void)
{
    void (*enter)(void *, void *) = dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter");
    void (*leave)(void *, void *) = dlsym(RTLD_DEFAULT, "__cyg_profile_func_exit");
    for (int offset = 0; offset < 2; offset++) {
        MEASURE_AS("enter", enter((char *)hooks + offset, NULL));
        MEASURE_AS("exit", leave((char *)hooks + offset, NULL));
    }
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {CASE(plain), CASE(without_threads), CASE(disk_fills),
                                      CASE(sites), CASE(ppaml),           CASE(hooks),
                                      {0}};
    return run_case(argc, argv, cases);
}
