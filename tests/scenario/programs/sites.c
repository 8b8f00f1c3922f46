/* The scenes of test_sites.py. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <time.h>
#include <tracer.h>
#include <unistd.h>

#include "scenes.h"

static tracer_site_t outer = {"outer", "app", "source.ml", 10, {0, 0}};
static tracer_site_t inner = {"inner", "lib", "source.ml", 20, {0, 0}};
tracer_site_t unused = {"unused", NULL, NULL, 0, {0, 0}};

static void run_inner(int times)
{
    for (int i = 0; i < times; i++) {
        tracer_site_begin(&inner);
        tracer_site_end(&inner);
    }
}

static void nested(char **arguments)
{
    (void)arguments;
    errno = EDOM;
    tracer_site_begin(&outer);
    run_inner(3);
    {
        TRACER_SITE("block");
        run_inner(1);
    }
    tracer_site_end(&outer);
    EXPECT(errno == EDOM);
}

static int entries_in(const char *path)
{
    DIR *folder = opendir(path);
    EXPECT(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void untraced(char **arguments)
{
    int descriptors = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task");
    nested(arguments);
    EXPECT(tracer_default() == NULL);
    EXPECT(entries_in("/proc/self/fd") == descriptors && entries_in("/proc/self/task") == threads);
}

static void hold(char **arguments)
{
    nested(arguments);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

static tracer_t *open_tracer(const char *base)
{
    tracer_t *tracer = tracer_open(base, NULL);
    EXPECT(tracer);
    return tracer;
}

static void switching(char **arguments)
{
    (void)arguments;
    run_inner(100);
    tracer_t *first = open_tracer("first"), *second = open_tracer("second");
    EXPECT(tracer_set_default(first) == NULL);
    run_inner(1);
    tracer_site_begin(&outer);
    EXPECT(tracer_set_default(second) == first && tracer_default() == second);
    run_inner(2);
    tracer_site_end(&outer);
    tracer_set_default(first);
    run_inner(4);
    EXPECT(tracer_close(first) == 0 && tracer_default() == NULL);
    run_inner(100);
    EXPECT(tracer_close(second) == 0);
}

static void recursion_across_a_switch(char **arguments)
{
    (void)arguments;
    tracer_t *tracer = open_tracer("trace");
    tracer_site_begin(&outer);
    tracer_set_default(tracer);
    tracer_site_begin(&outer);
    tracer_site_end(&outer);
    tracer_site_end(&outer);
    EXPECT(tracer_close(tracer) == 0);
}

static void there_and_back(char **arguments)
{
    (void)arguments;
    tracer_t *first = open_tracer("first"), *second = open_tracer("second");
    tracer_set_default(first);
    tracer_site_begin(&outer);
    tracer_set_default(second);
    tracer_site_begin(&outer);
    tracer_site_end(&outer);
    tracer_set_default(first);
    tracer_site_end(&outer);
    EXPECT(tracer_close(first) == 0 && tracer_close(second) == 0);
}

static atomic_bool stopping;
static atomic_int laps;

static void *keep_recording(void *nothing)
{
    while (!atomic_load(&stopping)) {
        tracer_site_begin(&outer);
        run_inner(2);
        tracer_site_end(&outer);
        atomic_fetch_add(&laps, 1);
        usleep(20);
    }
    return nothing;
}

static void closing_under_threads(char **bases)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        EXPECT(pthread_create(&threads[i], NULL, keep_recording, NULL) == 0);
    for (; *bases; bases++) {
        tracer_t *tracer = open_tracer(*bases);
        tracer_set_default(tracer);
        for (int enough = atomic_load(&laps) + 10; atomic_load(&laps) < enough;)
            sched_yield();
        EXPECT(tracer_close(tracer) == 0);
    }
    atomic_store(&stopping, true);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void forking(char **arguments)
{
    (void)arguments;
    tracer_site_begin(&outer);
    run_inner(1);
    pid_t child = fork();
    run_inner(child == 0 ? 5 : 2);
    tracer_site_end(&outer);
    if (child == 0)
        exit(EXIT_SUCCESS);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    printf("%d\n", (int)child);
}

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void spin_and_sleep(char **arguments)
{
    (void)arguments;
    TRACER_SITE("both");
    {
        TRACER_SITE("spin");
        for (long start = cpu_ms(); cpu_ms() <= start + 50;)
            continue;
    }
    {
        TRACER_SITE("sleep");
        usleep(100000);
    }
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"nested", nested},
        {"untraced", untraced},
        {"hold", hold},
        {"switching", switching},
        {"recursion_across_a_switch", recursion_across_a_switch},
        {"there_and_back", there_and_back},
        {"closing_under_threads", closing_under_threads},
        {"forking", forking},
        {"spin_and_sleep", spin_and_sleep},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
