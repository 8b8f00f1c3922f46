/* Many threads and tracks at once. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "cases.h"

enum { THREADS = 4 };
static atomic_bool stop;
static atomic_long recorded;

static void *record_until_stopped(void *unused)
{
    while (!stop) {
        TRACER_SCOPE(a);
        pairs(tracer_phase_define(tracer, "B"), 3);
        recorded++;
    }
    return unused;
}

static void start_recorders(pthread_t *threads)
{
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, record_until_stopped, NULL) == 0);
    while (recorded < 300)
        sched_yield();
}

static void stop_recorders(pthread_t *threads)
{
    stop = 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void return_while_recording(void)
{
    pthread_t threads[THREADS];
    open_out(NULL);
    start_recorders(threads);
    for (int i = 0; i < THREADS; i++)
        pthread_detach(threads[i]);
}

static void *finish(void *unused)
{
    CHECK(tracer_finish(tracer) == 0 && access("out.otf2", F_OK) == 0);
    return unused;
}

static void finish_while_recording(void)
{
    pthread_t threads[THREADS];
    pthread_t finisher;
    open_out(NULL);
    start_recorders(threads);
    CHECK(pthread_create(&finisher, NULL, finish, NULL) == 0);
    finish(NULL);
    pthread_join(finisher, NULL);
    for (long later = recorded + 1000; recorded < later;)
        sched_yield();
    stop_recorders(threads);
    CHECK(tracer_close(tracer) == 0);
}

static void pause_while_recording(void)
{
    pthread_t threads[THREADS];
    open_out(NULL);
    start_recorders(threads);
    for (long later = recorded + 3000; recorded < later;) {
        tracer_pause(tracer);
        tracer_resume(tracer);
    }
    stop_recorders(threads);
    CHECK(tracer_close(tracer) == 0);
}

/* Every A has three B, but for those that are open. */
static void snapshots_while_recording(void)
{
    pthread_t threads[THREADS];
    open_out("output=none");
    start_recorders(threads);
    for (int i = 0; i < 200; i++) {
        long before = recorded;
        tracer_snapshot_t *snapshot = tracer_snapshot_take(tracer);
        CHECK(tracer_snapshot_size(snapshot) >= 3);
        const tracer_node_t *outer = tracer_snapshot_node(snapshot, 1);
        const tracer_node_t *inner = tracer_snapshot_node(snapshot, 2);
        CHECK(strcmp(outer->name, "A") == 0 && strcmp(inner->name, "B") == 0 && inner->parent == 1);
        CHECK((long)outer->calls >= before && outer->total_ns >= inner->total_ns);
        CHECK(inner->calls <= 3 * outer->calls && inner->calls >= 3 * (outer->calls - THREADS));
        tracer_snapshot_free(snapshot);
    }
    stop_recorders(threads);
    CHECK(tracer_close(tracer) == 0);
}

static atomic_int defined;

static void *define_and_rename(void *unused)
{
    for (char name[16]; defined < 500; defined++) {
        snprintf(name, sizeof name, "%d", defined);
        tracer_track_t *track = tracer_track_open(tracer, name);
        tracer_track_begin(track, tracer_phase_define_at(tracer, name, name, NULL, 0));
        tracer_track_add(track, tracer_counter_define(tracer, name, NULL), 1);
        usleep(100);
        tracer_track_name(track, "renamed");
    }
    return unused;
}

static void snapshots_while_defining(void)
{
    pthread_t thread;
    open_out("output=none");
    CHECK(pthread_create(&thread, NULL, define_and_rename, NULL) == 0);
    for (int before = 0; before < 500;) {
        before = defined;
        tracer_snapshot_t *snapshot = tracer_snapshot_take(tracer);
        CHECK(tracer_snapshot_size(snapshot) > (size_t)before);
        tracer_snapshot_free(snapshot);
    }
    pthread_join(thread, NULL);
    CHECK(tracer_close(tracer) == 0);
}

static void *one_pair(void *unused)
{
    pairs(a, 1);
    return unused;
}

static void threads_in_turn(void)
{
    pthread_t threads[8];
    open_out(NULL);
    for (long done = 0; done < how_many; done += 8) {
        for (int i = 0; i < 8; i++)
            CHECK(pthread_create(&threads[i], NULL, one_pair, NULL) == 0);
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
    }
    CHECK(tracer_close(tracer) == 0);
    print_peak_memory();
}

static pthread_barrier_t all_here;
static long pairs_each;

static void *share_the_work(void *unused)
{
    pthread_barrier_wait(&all_here);
    pairs(a, pairs_each);
    pthread_barrier_wait(&all_here);
    return unused;
}

/* The threads are all alive from the first pair to the last, as a pool's are. */
static void run_pool(long each)
{
    static pthread_t threads[1024];
    struct rusage usage;
    pairs_each = each;
    open_out(NULL);
    pthread_barrier_init(&all_here, NULL, (unsigned)how_many);
    for (long i = 0; i < how_many; i++)
        CHECK(pthread_create(&threads[i], NULL, share_the_work, NULL) == 0);
    for (long i = 0; i < how_many; i++)
        pthread_join(threads[i], NULL);
    CHECK(tracer_close(tracer) == 0 && getrusage(RUSAGE_SELF, &usage) == 0);
    printf("sleeps %ld\n", usage.ru_nvcsw);
    print_peak_memory();
}

static void busy_pool(void)
{
    run_pool(4000);
}

static void quiet_pool(void)
{
    run_pool(10);
}

static void a_counter_at_each_level(void)
{
    open_out(NULL);
    for (long i = 0; i < how_many; i++) {
        char name[32];
        snprintf(name, sizeof name, "counter %ld", i);
        tracer_phase_begin(a);
        tracer_counter_add(tracer_counter_define(tracer, name, NULL), 1);
    }
    tracer_unwind(tracer, 0);
    CHECK(tracer_close(tracer) == 0);
    print_peak_memory();
}

static void large_annotations(void)
{
    static char text[100000];
    memset(text, 'x', sizeof text - 1);
    open_out(NULL);
    tracer_phase_begin(tracer_phase_define(tracer, "outer"));
    pairs(a, 300000);
    for (char key[] = "a"; key[0] < 'd'; key[0]++)
        tracer_annotate(tracer, key, text);
    pairs(a, how_many);
    CHECK(tracer_close(tracer) == 0);
    print_peak_memory();
}

static void tracks_at_once(void)
{
    static tracer_track_t *tracks[10000];
    open_out(NULL);
    for (long i = 0; i < how_many; i++) {
        tracks[i] = tracer_track_open(tracer, "fiber");
        tracer_track_begin(tracks[i], a);
    }
    for (long i = 0; i < how_many; i++)
        tracer_track_end(tracks[i], a);
    CHECK(tracer_close(tracer) == 0);
    print_peak_memory();
}

static void tracks_with_their_own_names(void)
{
    open_out(NULL);
    for (long i = 0; i < how_many; i++) {
        char name[32];
        snprintf(name, sizeof name, "request %ld", i);
        tracer_track_t *track = tracer_track_open(tracer, name);
        tracer_track_begin(track, a);
        tracer_track_end(track, a);
        tracer_track_close(track);
    }
    CHECK(tracer_close(tracer) == 0);
}

/* More tracers than a thread has room for at first, each with a phase open all the while. */
static void many_tracers(void)
{
    enum { TRACERS = 7 };
    tracer_t *tracers[TRACERS];
    for (int i = 0; i < TRACERS; i++) {
        char base[] = {'t', (char)('0' + i), '\0'};
        tracers[i] = tracer_open(base, NULL);
        tracer_phase_begin(tracer_phase_define(tracers[i], "outer"));
    }
    for (int round = 0; round < 10; round++)
        for (int i = 0; i < TRACERS; i++)
            pairs(tracer_phase_define(tracers[i], "A"), i + 1);
    CHECK(tracer_close(tracers[0]) == 0);
    tracers[0] = tracer_open("again", NULL);
    tracer_phase_begin(tracer_phase_define(tracers[0], "outer"));
    for (int i = 0; i < TRACERS; i++) {
        tracer_phase_end(tracer_phase_define(tracers[i], "outer"));
        CHECK(tracer_close(tracers[i]) == 0);
    }
}

int main(int argc, char **argv)
{
    const test_case cases[] = {
        CASE(return_while_recording),
        CASE(finish_while_recording),
        CASE(pause_while_recording),
        CASE(snapshots_while_recording),
        CASE(snapshots_while_defining),
        CASE(threads_in_turn),
        CASE(busy_pool),
        CASE(quiet_pool),
        CASE(a_counter_at_each_level),
        CASE(large_annotations),
        CASE(tracks_at_once),
        CASE(tracks_with_their_own_names),
        CASE(many_tracers),
        {0},
    };
    return run_case(argc, argv, cases);
}
