/* Programs whose disk is slow for the library's own threads. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "cases.h"

static atomic_uint write_us, rename_us;
static atomic_bool renaming;
static _Thread_local bool is_host;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    if (!is_host && size > 1000) /* a block's header is written under a lock that recorders take */
        usleep(write_us);
    return pwritev(fd, &(struct iovec){(void *)bytes, size}, 1, offset);
}

int rename(const char *from, const char *to)
{
    renaming = true;
    for (unsigned waited_us = 0; waited_us < rename_us; waited_us += 10000)
        usleep(10000);
    renaming = false;
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void await_a_rename(void)
{
    while (!renaming)
        usleep(1000);
}

static void slow_journal(void)
{
    write_us = 20000;
    open_out(NULL);
    pairs(a, 1000000);
    write_us = 0;
    CHECK(tracer_close(tracer) == 0);
}

static void *record_for_ever(void *unused)
{
    for (is_host = true;;)
        pairs(a, 1);
    return unused;
}

static void stuck_journal(void)
{
    write_us = 100000000;
    open_out(NULL);
    for (int i = 0; i < 8; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, record_for_ever, NULL) == 0);
    sleep(5);
    _exit(0);
}

static void slow_metrics(void)
{
    open_out("output=profile,metrics=out.prom");
    rename_us = 1100000;
    await_a_rename();
    pairs(a, 1000000);
    rename_us = 0;
    CHECK(tracer_close(tracer) == 0);
}

static void *close_other(void *other)
{
    CHECK(tracer_close(other) == 0);
    return NULL;
}

static void *record_then_end_the_rename(void *unused)
{
    usleep(100000); /* for the fork to begin */
    pairs(a, 1000000);
    rename_us = 0;
    return unused;
}

/* The close ends only once the first tracer has recorded more than its pool holds. */
static void forks_during_a_slow_close(void)
{
    pthread_t closer;
    pthread_t recorder;
    open_out(NULL);
    tracer_t *other = tracer_open("other", NULL);
    rename_us = 1000000000;
    CHECK(other && pthread_create(&closer, NULL, close_other, other) == 0);
    await_a_rename();
    CHECK(pthread_create(&recorder, NULL, record_then_end_the_rename, NULL) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    CHECK(waitpid(child, NULL, 0) == child);
    pthread_join(recorder, NULL);
    pthread_join(closer, NULL);
    CHECK(tracer_close(tracer) == 0);
}

int main(int argc, char **argv)
{
    const test_case cases[] = {
        CASE(slow_journal),
        CASE(stuck_journal),
        CASE(slow_metrics),
        CASE(forks_during_a_slow_close),
        {0},
    };
    is_host = true;
    return run_case(argc, argv, cases);
}
