/* The scenes of test_functions.py, to be built with -finstrument-functions. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tracer.h>
#include <unistd.h>

#include "scenes.h"

static void leaf(void)
{
    __asm__ volatile("");
}

static void branch(int leaves)
{
    for (int i = 0; i < leaves; i++)
        leaf();
}

static void plain(char **arguments)
{
    (void)arguments;
    branch(3);
}

static void fail_with_errno(void)
{
    errno = ERANGE;
}

static void keeps_errno(char **arguments)
{
    (void)arguments;
    errno = EDOM;
    leaf();
    EXPECT(errno == EDOM);
    fail_with_errno();
    EXPECT(errno == ERANGE);
}

static void *worker(void *barrier)
{
    pthread_barrier_wait(barrier);
    branch(1000);
    return NULL;
}

static void threads(char **arguments)
{
    (void)arguments;
    pthread_t workers[8];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 8);
    for (int i = 0; i < 8; i++)
        EXPECT(pthread_create(&workers[i], NULL, worker, &barrier) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(workers[i], NULL);
}

static void forking(char **arguments)
{
    (void)arguments;
    pid_t child = fork();
    if (child == 0) {
        branch(5);
        exit(EXIT_SUCCESS);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    leaf();
    printf("%d\n", (int)child);
}

/* Loads, runs and unloads each, and prints where its function was. "-r A B" renames A to B. */
static void plugins(char **arguments)
{
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "-r") == 0) {
            EXPECT(rename(arguments[1], arguments[2]) == 0);
            arguments += 2;
            continue;
        }
        void *plugin = dlopen(*arguments, RTLD_NOW);
        EXPECT(plugin);
        void *work = dlsym(plugin, "plugin_work");
        errno = EDOM;
        ((void (*)(void))work)();
        EXPECT(errno == EDOM && dlclose(plugin) == 0);
        printf("%p\n", work);
    }
}

static void *cycle_plugin(void *path)
{
    for (int i = 0; i < 100; i++)
        plugins((char *[]){path, NULL});
    return NULL;
}

static void racing_plugins(char **paths)
{
    pthread_t other;
    EXPECT(pthread_create(&other, NULL, cycle_plugin, paths[0]) == 0);
    cycle_plugin(paths[1]);
    pthread_join(other, NULL);
}

static void replaced_plugin(char **paths)
{
    void *plugin = dlopen(paths[0], RTLD_NOW);
    EXPECT(plugin && rename(paths[1], paths[0]) == 0);
    ((void (*)(void))dlsym(plugin, "plugin_work"))();
}

static jmp_buf escape;

static void dive(int depth)
{
    if (depth == 1)
        longjmp(escape, 1);
    if (depth > 1)
        dive(depth - 1);
}

static void catcher(void)
{
    if (setjmp(escape) == 0)
        dive(4);
}

static void jumping(char **arguments)
{
    (void)arguments;
    for (int i = 0; i < 10; i++)
        catcher();
    leaf();
}

static volatile sig_atomic_t alarms;

static void on_alarm(int number)
{
    (void)number;
    alarms++;
}

static void signals(char **arguments)
{
    (void)arguments;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    long laps = 0;
    for (; alarms < 100; laps++) {
        void *volatile memory = malloc(5000);
        free(memory);
        leaf();
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", laps, (int)alarms);
}

static void own_tracer(char **arguments)
{
    (void)arguments;
    branch(100);
    tracer_t *tracer = tracer_open("own", NULL);
    tracer_set_default(tracer);
    branch(2);
    EXPECT(tracer_close(tracer) == 0);
    branch(100);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"plain", plain},
        {"keeps_errno", keeps_errno},
        {"threads", threads},
        {"forking", forking},
        {"plugins", plugins},
        {"racing_plugins", racing_plugins},
        {"replaced_plugin", replaced_plugin},
        {"jumping", jumping},
        {"signals", signals},
        {"own_tracer", own_tracer},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
