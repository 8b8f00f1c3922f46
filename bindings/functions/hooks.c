/* What -finstrument-functions calls. Each function of the program becomes a site. */
#include "functions.h"
#include "guard.h"

#define EXPORTED __attribute__((visibility("default")))

static atomic_bool symbols_were_read;

/* This comes before the first begin, so no function is charged for it. Nor will a function that
 * first runs in a signal handler, or under the allocator's lock, have to call malloc. */
static void read_symbols(void *unused)
{
    (void)unused;
    objects_read_loaded();
    atomic_store(&symbols_were_read, true);
}

__attribute__((noinline)) static void record_unknown(void *address, void (*record)(tracer_site_t *))
{
    if (!atomic_load(&symbols_were_read))
        guard_call(read_symbols, NULL);
    tracer_site_t *site = function_site(address);
    if (site)
        record(site);
}

/* An untraced program never gets further than this, and no symbol is read for it. */
__attribute__((noinline)) static void record_if_tracing(void *address,
                                                        void (*record)(tracer_site_t *))
{
    if (tracer_default())
        record_unknown(address, record);
}

static inline void hook(void *address, void (*record)(tracer_site_t *))
{
    if (guard_is_up)
        return;
    tracer_site_t *site = function_site_if_known(address);
    if (site)
        record(site);
    else
        record_if_tracing(address, record);
}

EXPORTED void hook_enter(void *address, void *caller)
{
    (void)caller;
    hook(address, tracer_site_begin);
}

EXPORTED void hook_exit(void *address, void *caller)
{
    (void)caller;
    /* Until the symbols are read, no function has begun. */
    if (atomic_load(&symbols_were_read))
        hook(address, tracer_site_end);
}

#define EXPORT_HOOKS(version)                                                                      \
    __asm__(".symver hook_enter, __cyg_profile_func_enter" version "\n"                            \
            ".symver hook_exit, __cyg_profile_func_exit" version)

/* libc has hooks too, which do nothing. Code that was linked with us asks for our version, and so
 * gets ours even where libc comes first. */
EXPORT_HOOKS("@@TRACER_FUNCTIONS_1");

/* Code that wasn't asks for libc's version. We answer to that as well, for LD_PRELOAD. */
#if defined(__GLIBC__) && defined(__x86_64__)
EXPORT_HOOKS("@GLIBC_2.2.5");
#elif defined(__GLIBC__) && defined(__aarch64__)
EXPORT_HOOKS("@GLIBC_2.17");
#endif
