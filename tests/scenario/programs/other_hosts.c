/* Linked into an MPI program, this puts ranks 0 and 1 on one host and each other on its own, with a
 * clock that is off by minutes and drifts by a hundredth or more. Only the tracer is deceived, and
 * only with the option clock=monotonic. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000 };

static int64_t host;
static void *library;

__attribute__((constructor)) static void find_host(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
    host = rank ? strtol(rank, NULL, 10) ?: 1 : 0;
    Dl_info found;
    dladdr(dlsym(RTLD_NEXT, "tracer_open"), &found);
    library = found.dli_fbase;
}

static int is_tracer(void *caller)
{
    struct dl_find_object found;
    return _dl_find_object(caller, &found) == 0 && found.dlfo_map_start == library;
}

int gethostname(char *name, size_t size)
{
    struct utsname system;
    uname(&system);
    if (is_tracer(__builtin_return_address(0)))
        snprintf(name, size, "node%d", (int)host);
    else
        snprintf(name, size, "%s", system.nodename);
    return 0;
}

/* The tracer's sleeps take their deadlines from here too, and so are only longer. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC && is_tracer(__builtin_return_address(0))) {
        int64_t ns = now->tv_sec * SECOND + now->tv_nsec;
        ns += host * 100 * SECOND + (host - 1) * ns / 100;
        *now = (struct timespec){ns / SECOND, ns % SECOND};
    }
    return result;
}
