/* faults memory|files OPTIONS: runs a whole job again and again, failing its first allocation or
 * file operation, then its second, and so on. Each run is a process of its own. It must report
 * the failure or write the whole trace, and must leak nothing.
 *
 * This program's definitions of the C library's functions take their place for libtracer. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cases.h"

/* NOLINTBEGIN: these must be named and shaped as the C library has them */
typedef enum { NOTHING, MEMORY, FILES } kind;
static _Atomic kind failing;
static atomic_long countdown, blocks, mapped_bytes;
static const char *_Atomic failed;
static atomic_bool failed_elsewhere;

static bool is_from(const void *caller, const char *library)
{
    Dl_info info;
    return dladdr(caller, &info) && strstr(info.dli_fname, library);
}

/* libotf2 does not survive a failed allocation of its own, so only its files are failed. */
static bool fails(kind wanted, const char *function, const void *caller)
{
    if (failing != wanted)
        return false;
    bool ours = is_from(caller, "libtracer.so");
    if (!(ours || (wanted == FILES && is_from(caller, "libopen-trace-format2"))) ||
        --countdown != 0)
        return false;
    failed = function;
    failed_elsewhere = !ours;
    errno = wanted == MEMORY ? ENOMEM : EIO;
    return true;
}

#define FAILS(wanted) fails(wanted, __func__, __builtin_return_address(0))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define FAILING(wanted, type, failure, name, parameters, arguments)                                \
    type name parameters                                                                           \
    {                                                                                              \
        return FAILS(wanted) ? failure : REAL(name) arguments;                                     \
    }

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

void *malloc(size_t size)
{
    return FAILS(MEMORY) ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return FAILS(MEMORY) ? NULL : counted(__libc_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return FAILS(MEMORY) ? NULL : counted(__libc_memalign(alignment, size));
}

void *realloc(void *block, size_t size)
{
    if (FAILS(MEMORY))
        return NULL;
    blocks -= block != NULL;
    return counted(__libc_realloc(block, size));
}

void free(void *block)
{
    blocks -= block != NULL;
    __libc_free(block);
}

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!(flags & MAP_FIXED) && FAILS(fd < 0 ? MEMORY : FILES))
        return MAP_FAILED;
    mapped_bytes += flags & MAP_FIXED ? 0 : (long)size;
    return REAL(mmap)(at, size, protection, flags, fd, offset);
}

int munmap(void *at, size_t size)
{
    mapped_bytes -= (long)size;
    return REAL(munmap)(at, size);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return FAILS(FILES) ? -1 : REAL(open)(path, flags, mode);
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return FAILS(FILES) ? -1 : REAL(openat)(folder, path, flags, mode);
}

int fclose(FILE *file)
{
    return REAL(fclose)(file) != 0 || FAILS(FILES) ? EOF : 0;
}

/* clang-format off */
FAILING(MEMORY, int, -1, vasprintf, (char **out, const char *format, va_list list), (out, format, list))
FAILING(MEMORY, char *, NULL, getcwd, (char *buffer, size_t size), (buffer, size))
FAILING(MEMORY, FILE *, NULL, fdopen, (int fd, const char *mode), (fd, mode))
FAILING(MEMORY, int, EAGAIN, pthread_create, (pthread_t *t, const pthread_attr_t *how, void *(*run)(void *), void *with), (t, how, run, with))
FAILING(FILES, ssize_t, -1, pread, (int fd, void *bytes, size_t size, off_t at), (fd, bytes, size, at))
FAILING(FILES, ssize_t, -1, pwrite, (int fd, const void *bytes, size_t size, off_t at), (fd, bytes, size, at))
FAILING(FILES, int, EIO, posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size))
FAILING(FILES, int, -1, mkdir, (const char *path, mode_t mode), (path, mode))
FAILING(FILES, int, -1, rename, (const char *from, const char *to), (from, to))
FAILING(FILES, int, -1, unlink, (const char *path), (path))
FAILING(FILES, int, -1, rmdir, (const char *path), (path))
FAILING(FILES, DIR *, NULL, opendir, (const char *path), (path))
FAILING(FILES, FILE *, NULL, fopen, (const char *path, const char *mode), (path, mode))
FAILING(FILES, int, EOF, fflush, (FILE *file), (file))
/* clang-format on */
/* NOLINTEND */

enum { PAIRS = 40000, DEPTH = 100 };

static void *work(void *unused)
{
    tracer_track_t *track = tracer_track_open(
        tracer, "a name that is too long to be kept inside the track's own memory");
    tracer_track_begin(track, a);
    tracer_track_add(track, tracer_counter_define(tracer, "count", NULL), 1);
    tracer_track_set(track, tracer_gauge_define(tracer, "level", NULL), 0.5);
    tracer_track_end(track, a);
    tracer_track_close(track);
    tracer_gc_begin_all("minor");
    tracer_gc_end_all("minor");
    for (int i = 0; i < DEPTH; i++)
        tracer_phase_begin(a);
    tracer_annotate(tracer, "key", "text");
    pairs(a, PAIRS);
    tracer_unwind(tracer, 0);
    return unused;
}

/* Gives whether a failure was reported. */
static bool job(const char *base, const char *options)
{
    tracer = tracer_open(base, options);
    if (!tracer)
        return true;
    a = tracer_phase_define(tracer, "A");
    work(NULL);
    tracer_snapshot_t *snapshot = tracer_snapshot_take(tracer);
    tracer_snapshot_free(snapshot);
    return tracer_close(tracer) < 0 || !snapshot;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* Prints the turn, what failed, what leaked, and the error. Exits with 9 past the last turn. */
static void run_turn(kind what, long turn, const char *options)
{
    char base[32];
    snprintf(base, sizeof base, "turn%ld/out", turn);
    CHECK(!job(base, options)); /* leaves a trace to replace, and fills the C library's caches */
    CHECK(!tracer_open(base, "wrong"));
    long blocks_before = blocks;
    long mapped_before = mapped_bytes;
    int descriptors_before = open_descriptors();

    countdown = turn;
    failing = what;
    bool reported = job(base, options);
    failing = NOTHING;
    if (!failed)
        _exit(9);
    dprintf(STDOUT_FILENO, "%ld\t%s\t%s\t%ld\t%ld\t%d\t%s\n", turn, failed,
            failed_elsewhere ? "libotf2" : "ours", blocks - blocks_before,
            mapped_bytes - mapped_before, open_descriptors() - descriptors_before,
            reported ? tracer_error() : "");
    _exit(0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    for (long turn = 1;; turn++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            run_turn(strcmp(argv[1], "memory") == 0 ? MEMORY : FILES, turn, argv[2]);
        CHECK(waitpid(child, &status, 0) == child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == 9)
            return 0;
        if (status != 0) {
            fprintf(stderr, "turn %ld ended with status %d\n", turn, status);
            return 1;
        }
    }
}
