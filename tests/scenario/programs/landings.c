/* The scenes of test_landings.py, to be built with -finstrument-functions. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <tracer.h>
#include <ucontext.h>
#include <unistd.h>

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

static void comes_back(int i)
{
    (void)i;
    setcontext(&scheduler);
}

static void resume_twice(char **arguments)
{
    (void)arguments;
    static volatile int passes;
    make_fiber(0, comes_back);
    swapcontext(&scheduler, &fibers[0]);
    after();
    if (++passes < 3)
        setcontext(&scheduler);
}

/* Coroutines that share one stack, of which each saves its part before it yields. */
static struct {
    char bytes[sizeof stacks[0]];
    size_t size;
    int turns;
} copies[2];

__attribute__((noinline)) UNTRACED static void save_stack(int i)
{
    const char *low = __builtin_frame_address(0);
    copies[i].size = (size_t)(stacks[0] + sizeof stacks[0] - low);
    memcpy(copies[i].bytes, low, copies[i].size);
}

static void sharing_task(int i)
{
    for (volatile int turn = 1; turn <= 3; turn++) {
        copies[i].turns += turn;
        save_stack(i);
        swapcontext(&fibers[i], &scheduler);
    }
}

static void share_a_stack(char **arguments)
{
    (void)arguments;
    for (volatile int turn = 0; turn < 8; turn++) {
        int i = turn % 2;
        if (turn < 2) {
            getcontext(&fibers[i]);
            fibers[i].uc_stack = (stack_t){.ss_sp = stacks[0], .ss_size = sizeof stacks[0]};
            fibers[i].uc_link = &scheduler;
            makecontext(&fibers[i], (void (*)(void))sharing_task, 1, i);
        }
        memcpy(stacks[0] + sizeof stacks[0] - copies[i].size, copies[i].bytes, copies[i].size);
        resume(i);
    }
    EXPECT(copies[0].turns == 6 && copies[1].turns == 6);
}

static void takes_ten(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                      const char *text)
{
    EXPECT(a + 2 * b + c + d + e + f + g + h + 3 * i == 65 && strcmp(text, "last") == 0);
}

static void pass_arguments(char **arguments)
{
    (void)arguments;
    make_fiber(0, task);
    makecontext(&fibers[0], (void (*)(void))takes_ten, 10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L,
                "last");
    resume(0);
}

__attribute__((noinline)) static void use_generator(void)
{
    char stack[1 << 16];
    getcontext(&fibers[0]);
    fibers[0].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fibers[0], (void (*)(void))task, 1, 0);
    resume(0);
}

__attribute__((noinline)) static void protect(void)
{
    volatile char into_the_old_stack[2000];
    into_the_old_stack[0] = 0;
    if (sigsetjmp(escape, into_the_old_stack[0]) == 0)
        fail();
}

static void abandon_a_fiber(char **arguments)
{
    (void)arguments;
    use_generator();
    protect();
    after();
}

static void spins_and_fails(int i)
{
    if (i % 500 != 0)
        return;
    usleep(25000);
    fail();
}

static void fails_often(char **arguments)
{
    (void)arguments;
    for (volatile int i = 0; i < 20000; i++) {
        if (sigsetjmp(escape, 0) == 0)
            spins_and_fails(i);
        if (sigsetjmp(escape, 0) == 0)
            attempt();
    }
}

static void jump_on_signal(int number)
{
    (void)number;
    siglongjmp(escape, 1);
}

static void jumps_at_any_moment(char **arguments)
{
    (void)arguments;
    static volatile int jumps;
    signal(SIGALRM, jump_on_signal);
    sigsetjmp(escape, 1);
    if (++jumps == 3000)
        return;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL);
    for (;;)
        after();
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"retries", retries},
        {"signal_stacks", signal_stacks},
        {"take_turns", take_turns},
        {"switch_by_longjmp", switch_by_longjmp},
        {"own_tracks", own_tracks},
        {"resume_twice", resume_twice},
        {"share_a_stack", share_a_stack},
        {"pass_arguments", pass_arguments},
        {"abandon_a_fiber", abandon_a_fiber},
        {"fails_often", fails_often},
        {"jumps_at_any_moment", jumps_at_any_moment},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
