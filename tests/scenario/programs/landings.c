/* The scenes of test_landings.py, to be built with -finstrument-functions. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <tracer.h>
#include <ucontext.h>

#include "scenes.h"

static sigjmp_buf escape;

static void after(void)
{
    volatile char larger_than_what_was_dropped[2000];
    larger_than_what_was_dropped[0] = 0;
    (void)larger_than_what_was_dropped[0];
}

static void fail(void)
{
    siglongjmp(escape, 1);
}

static void attempt(void)
{
    fail();
}

static void retries(char **arguments)
{
    (void)arguments;
    for (volatile int i = 0; i < 3; i++) {
        if (sigsetjmp(escape, 0) == 0)
            attempt();
        after();
    }
}

static void on_signal(int number)
{
    (void)number;
    fail();
}

static void interrupted(void)
{
    raise(SIGUSR1);
}

static void *handles_signal(void *stack)
{
    EXPECT(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 16}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    if (sigsetjmp(escape, 1) == 0)
        interrupted();
    after();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return NULL;
}

/* The main thread's stack lies above the others', and static memory below. */
static void signal_stacks(char **arguments)
{
    (void)arguments;
    static char below[1 << 16];
    char above[1 << 16];
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, handles_signal, i ? above : below) == 0);
        pthread_join(thread, NULL);
    }
}

static ucontext_t scheduler, fibers[2];
static char stacks[2][1 << 16];

UNTRACED static void make_fiber(int i, void (*body)(int))
{
    getcontext(&fibers[i]);
    fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
    fibers[i].uc_link = &scheduler;
    makecontext(&fibers[i], (void (*)(void))body, 1, i);
}

static void yield(int i)
{
    swapcontext(&fibers[i], &scheduler);
}

static void resume(int i)
{
    swapcontext(&scheduler, &fibers[i]);
}

static void task(int i)
{
    for (int turn = 0; turn < 2; turn++) {
        after();
        yield(i);
    }
}

static void take_turns(char **arguments)
{
    for (long round = strtol(arguments[0], NULL, 10); round > 0; round--) {
        make_fiber(0, task);
        make_fiber(1, task);
        for (int turn = 0; turn < 6; turn++)
            resume(turn % 2);
    }
}

/* As coroutine libraries do, since swapcontext makes a system call. */
static sigjmp_buf in_fiber;

__attribute__((noinline)) static void jumping_task(int i)
{
    (void)i;
    if (sigsetjmp(in_fiber, 0) == 0)
        siglongjmp(escape, 1);
    after();
}

UNTRACED static void start_jumping(int i)
{
    jumping_task(i);
    siglongjmp(escape, 1);
}

static void switch_by_longjmp(char **arguments)
{
    (void)arguments;
    make_fiber(0, start_jumping);
    if (sigsetjmp(escape, 0) == 0)
        resume(0);
    after();
    if (sigsetjmp(escape, 0) == 0)
        siglongjmp(in_fiber, 1);
}

UNTRACED static void resume_on(tracer_track_t *track)
{
    tracer_track_switch(tracer_default(), track);
    swapcontext(&scheduler, &fibers[0]);
    tracer_track_switch(tracer_default(), NULL);
}

static void own_tracks(char **arguments)
{
    (void)arguments;
    tracer_track_t *track = tracer_track_open(tracer_default(), "mine");
    make_fiber(0, task);
    for (int turn = 0; turn < 3; turn++)
        resume_on(track);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"retries", retries},       {"signal_stacks", signal_stacks},
        {"take_turns", take_turns}, {"switch_by_longjmp", switch_by_longjmp},
        {"own_tracks", own_tracks}, {0},
    };
    return play_scene(scenes, argc, argv);
}
