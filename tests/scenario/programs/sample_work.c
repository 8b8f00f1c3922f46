/* sample_work SHAPE MILLISECONDS: burns that much CPU time in a known shape, with no phases.
 * No call is in tail position, so that every caller stays on the stack. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile unsigned long result;
static long budget_ms;
static char **arguments;

static long used_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

KEEP unsigned long work(unsigned long steps)
{
    unsigned long state = result;
    while (steps-- > 0)
        state = (state ^ state >> 7) * 6364136223846793005UL + 1;
    return state;
}

KEEP void burn(long ms)
{
    for (long until = used_ms() + ms; used_ms() < until;)
        result += work(100000 + result % 2);
}

KEEP void seventy(unsigned long unit)
{
    result += work(7 * unit);
}

KEEP void thirty(unsigned long unit)
{
    result += work(3 * unit);
}

/* A round is about 30 ms. Asking the clock would invite the scheduler in at one place. */
KEEP void split(void)
{
    for (long ms = 0; ms < budget_ms; ms += 30) {
        unsigned long unit = 2000000 + result % 500000;
        seventy(unit);
        thirty(unit);
    }
}

KEEP void descend(int levels)
{
    volatile char locals[64] = {0};
    if (levels > 1)
        descend(levels - 1);
    else
        burn(budget_ms);
    result += locals[0];
}

KEEP void deep(void)
{
    descend(atoi(arguments[3]));
    result++;
}

KEEP void *in_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    burn(budget_ms);
    return NULL;
}

KEEP void in_child(void)
{
    burn(budget_ms);
    _exit(0);
}

/* Two threads, a child, and a child that runs the program which is the third argument. */
KEEP void family(void)
{
    pthread_t threads[2];
    if (fork() == 0)
        in_child();
    if (fork() == 0)
        _exit(execl(arguments[3], arguments[3], "split", arguments[2], NULL));
    pthread_create(&threads[0], NULL, in_thread, "one) R (\xff");
    pthread_create(&threads[1], NULL, in_thread, "two");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    while (wait(NULL) > 0)
        continue;
}

KEEP void churn(void)
{
    for (int left = atoi(arguments[3]); left > 0; left--) {
        pthread_t thread;
        pthread_create(&thread, NULL, in_thread, "worker");
        pthread_join(thread, NULL);
    }
}

KEEP void orphan(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, "survivor");
    pthread_exit(NULL);
}

KEEP void on_signal(int number)
{
    burn(budget_ms);
    result += (unsigned long)number;
}

KEEP void handler(void)
{
    signal(SIGUSR1, on_signal);
    result += (unsigned long)raise(SIGUSR1);
}

KEEP void clock_reads(void)
{
    while (used_ms() < budget_ms)
        for (int i = 0; i < 100000; i++)
            clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
}

/* Spends the time in a library that is loaded late, and has neither source nor symbol table. */
KEEP void library(void)
{
    static unsigned char text[1 << 18], packed[1 << 19];
    int (*compress)(void *, unsigned long *, const void *, unsigned long) =
        dlsym(dlopen("libz.so.1", RTLD_NOW), "compress");
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (unsigned char)(random() % 16);
    while (used_ms() < budget_ms)
        compress(packed, &(unsigned long){sizeof packed}, text, sizeof text);
}

KEEP void nap(void)
{
    burn(budget_ms);
    usleep(400000);
    burn(budget_ms);
    result++;
}

/* Like a server, it sleeps between pieces of work that are shorter than a period. */
KEEP void bursts(void)
{
    for (long ms = 0; ms < budget_ms; ms++) {
        result += work(300000 + result % 2);
        usleep(700);
    }
}

/* Spends nearly all the time in the kernel. It seldom asks the clock, as split explains. */
KEEP void zeros(void)
{
    static char bytes[1 << 24];
    for (int fd = open("/dev/zero", O_RDONLY); used_ms() < budget_ms;)
        for (int i = 0; i < 100; i++)
            result += (unsigned long)read(fd, bytes, sizeof bytes);
}

/* Leaves the kernel so much memory to free that the process takes several periods to end. */
KEEP void hoard(void)
{
    static volatile char bytes[1 << 26];
    for (size_t i = 0; i < sizeof bytes; i += 4096)
        bytes[i]++;
    burn(budget_ms);
    result++;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {{"split", split},   {"deep", deep},       {"family", family},
                  {"churn", churn},   {"orphan", orphan},   {"handler", handler},
                  {"nap", nap},       {"library", library}, {"clock", clock_reads},
                  {"bursts", bursts}, {"zeros", zeros},     {"hoard", hoard}};
    if (argc < 3)
        return 2;
    arguments = argv;
    budget_ms = atol(argv[2]);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shapes[i].run();
    return 0;
}
