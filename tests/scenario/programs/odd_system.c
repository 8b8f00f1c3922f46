/* Programs whose system is not as most are. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "cases.h"

static atomic_long ns_back;
static atomic_bool has_no_fallocate;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#ifndef WITH_THREAD_SANITIZER
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    long ns = now->tv_sec * 1000000000 + now->tv_nsec - (clock == CLOCK_MONOTONIC ? ns_back : 0);
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return result;
}

/* As musl's is on a filesystem that has no such call. */
int posix_fallocate(int fd, off_t offset, off_t size)
{
    return has_no_fallocate ? EOPNOTSUPP : fallocate(fd, 0, offset, size) < 0 ? errno : 0;
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void clock_goes_back(void)
{
    open_out("clock=monotonic");
    tracer_phase_begin(a);
    ns_back = how_many;
    tracer_phase_end(a);
    ns_back = 0;
    pairs(a, 10);
}

static void lacks_fallocate(void)
{
    has_no_fallocate = true;
    open_out("");
    pairs(a, 100000);
}

static void *record_a_site(void *unused)
{
    TRACER_SITE("work");
    return unused;
}

static void has_a_small_thread(void)
{
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    CHECK(pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN)) == 0);
    CHECK(pthread_create(&thread, &small, record_a_site, NULL) == 0);
    pthread_join(thread, NULL);
}

static void makes_all_threads_small(void)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    CHECK(pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN)) == 0);
    CHECK(pthread_setattr_default_np(&small) == 0);
    record_a_site(NULL);
}

static void forks(void)
{
    TRACER_SITE("parent");
    int status;
    if (fork() == 0) {
        printf("%d\n", (int)getpid());
        for (int i = 0; i < 1000000; i++)
            record_a_site(NULL);
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        CASE(clock_goes_back),         CASE(lacks_fallocate), CASE(has_a_small_thread),
        CASE(makes_all_threads_small), CASE(forks),           {0}};
    return run_case(argc, argv, cases);
}
