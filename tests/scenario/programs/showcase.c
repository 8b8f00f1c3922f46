/* Usage: showcase SCENE BASE [OPTIONS]. Records traces for the viewer and the exports to show. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tracer.h>

static tracer_t *tracer;

static void run_for(tracer_phase_t *phase, useconds_t microseconds)
{
    tracer_phase_begin(phase);
    usleep(microseconds);
    tracer_phase_end(phase);
}

static void *work(void *unused)
{
    tracer_track_name(tracer_track_current(tracer), "worker");
    for (int i = 0; i < 5; i++)
        run_for(tracer_phase_define_at(tracer, "emit", "backend", "emit.c", 7), 1000);
    return unused;
}

static void parse(const char *file, int depth)
{
    TRACER_SCOPE(tracer_phase_define_at(tracer, "parse", "frontend", "parse.c", 12));
    tracer_annotate(tracer, "input", file);
    tracer_counter_add(tracer_counter_define(tracer, "read", "bytes"), 1024);
    tracer_gauge_set(tracer_gauge_define(tracer, "queue", "jobs"), depth + 0.5);
    usleep(5000);
}

/* One of everything that a trace can hold. */
static void everything(void)
{
    TRACER_SCOPE(tracer_phase_define(tracer, "main"));
    parse("first.ml", 1);
    parse("second.ml", 2);
    parse("third.ml", 3);

    tracer_phase_t *minor = tracer_phase_define_at(tracer, "minor", "gc", NULL, 0);
    tracer_gc_begin(minor);
    usleep(2000);
    tracer_gc_end(minor);

    tracer_phase_t *generator = tracer_phase_define(tracer, "generator");
    run_for(generator, 1000);
    tracer_track_reenter(tracer_track_current(tracer), generator);
    usleep(1000);
    tracer_phase_end(generator);

    pthread_t worker;
    if (pthread_create(&worker, NULL, work, NULL) != 0 || pthread_join(worker, NULL) != 0)
        abort();
}

/* Each awkward text, in every place where a user can put text. */
static void names(void)
{
    static const char *const texts[] = {
        "q\"uote",
        "back\\slash",
        "semi;colon",
        "new\nline",
        "\033[31mred",
        "=1+1",
        "λ→日本",
        "\xff",
        "",
        "</script><script>document.title='broken'</script><b><!--",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *text = texts[i];
        tracer_track_t *track = tracer_track_open(tracer, text);
        tracer_track_switch(tracer, track);
        TRACER_SCOPE(tracer_phase_define_at(tracer, text, text, text, 1));
        tracer_annotate(tracer, text, text);
        tracer_counter_add(tracer_counter_define(tracer, text, text), 1);
        usleep(1000);
    }
}

static void not_numbers(void)
{
    tracer_gauge_t *ratio = tracer_gauge_define(tracer, "ratio", NULL);
    tracer_gauge_set(ratio, NAN);
    tracer_gauge_set(ratio, INFINITY);
    tracer_gauge_set(ratio, -0.25);
}

static void crash(void)
{
    tracer_phase_end(tracer_phase_define(tracer, "never begun"));
    tracer_phase_begin(tracer_phase_define(tracer, "main"));
    for (int i = 0; i < 1000; i++) {
        TRACER_SCOPE(tracer_phase_define(tracer, "step"));
    }
    raise(SIGKILL);
}

/* More slices and points than the rough timeline holds. */
static void large(void)
{
    tracer_phase_t *step = tracer_phase_define(tracer, "step");
    tracer_counter_t *items = tracer_counter_define(tracer, "items", NULL);
    tracer_gauge_t *level = tracer_gauge_define(tracer, "level", NULL);
    TRACER_SCOPE(tracer_phase_define(tracer, "main"));
    for (int i = 0; i < 600000; i++) {
        TRACER_SCOPE(step);
        tracer_counter_add(items, 2);
        if (i % 10 == 0) {
            tracer_gauge_set(level, i == 123450 ? 1e6 : 1);
            tracer_annotate(tracer, "tenth", "yes");
        }
    }
}

/* Calls phases by chance, some inside themselves, with pauses of the collector among them. */
static void wander(unsigned short seed[3], int depth)
{
    static const char *const names[] = {"lex", "parse", "infer", "lower", "emit"};
    long choice = nrand48(seed) >> 4;
    TRACER_SCOPE(tracer_phase_define_at(tracer, names[choice % 5],
                                        choice % 5 < 2 ? "front" : "back", NULL, 0));
    tracer_counter_add(tracer_counter_define(tracer, "nodes", NULL), choice % 7 - 1);
    if (choice % 499 == 0 && seed[2] % 2) {
        tracer_phase_t *minor = tracer_phase_define_at(tracer, "minor", "gc", NULL, 0);
        tracer_gc_begin(minor);
        usleep(100);
        tracer_gc_end(minor);
    }
    for (long calls = depth < 4 ? choice / 5 % 3 : 0; calls > 0; calls--)
        wander(seed, depth + 1);
}

static void *serve(void *name)
{
    unsigned short seed[3] = {*(unsigned char *)name};
    tracer_track_name(tracer_track_current(tracer), name);
    TRACER_SCOPE(tracer_phase_define(tracer, "serve"));
    tracer_annotate(tracer, "role", name);
    tracer_span_t session = tracer_span_begin(tracer_phase_define(tracer, "session"), 0), last = 0;
    for (int i = 0; i < 40000; i++) {
        tracer_span_t request =
            tracer_span_begin(tracer_phase_define(tracer, "request"), i % 4 ? session : last);
        wander(seed, 0);
        tracer_span_end(tracer, last);
        last = request;
        if (i % 15000 == 1234) {
            TRACER_SCOPE(tracer_phase_define(tracer, "retry"));
            tracer_annotate(tracer, "url", i > 30000 ? "/late" : "/early");
        }
    }
    tracer_span_end(tracer, last);
    tracer_span_end(tracer, session);
    return NULL;
}

/* Two threads of several tiles each, with more slices than the rough timeline holds. */
static void busy(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, serve, "right") != 0 || serve("left") ||
        pthread_join(other, NULL) != 0)
        abort();
}

/* More slices than one file keeps. */
static void vast(void)
{
    tracer_phase_t *step = tracer_phase_define(tracer, "step");
    for (int i = 0; i < 8100000; i++) {
        TRACER_SCOPE(step);
    }
}

static void deep(void)
{
    tracer_phase_t *down = tracer_phase_define(tracer, "down");
    for (int i = 0; i < 100000; i++)
        tracer_phase_begin(down);
    tracer_unwind(tracer, 0);
}

/* Records, says so, and stays inside "serve" until standard input ends. */
static void live(void)
{
    tracer_phase_t *request = tracer_phase_define(tracer, "request");
    TRACER_SCOPE(tracer_phase_define(tracer, "serve"));
    for (int i = 0; i < 1000000; i++) {
        TRACER_SCOPE(request);
    }
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

static void empty(void)
{
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*record)(void);
    } scenes[] = {{"everything", everything},
                  {"names", names},
                  {"not-numbers", not_numbers},
                  {"crash", crash},
                  {"large", large},
                  {"busy", busy},
                  {"vast", vast},
                  {"deep", deep},
                  {"live", live},
                  {"empty", empty}};
    tracer = argc > 2 ? tracer_open(argv[2], argv[3]) : NULL;
    for (size_t i = 0; tracer && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].record();
            return tracer_close(tracer) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fprintf(stderr, "showcase: no such scene, or: %s\n", tracer_error());
    return EXIT_FAILURE;
}
