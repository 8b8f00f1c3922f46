/* The default tracer, and the sites that record into it. */
#include "lifecycle/default.h"

#include <errno.h>

#include "base/os.h"
#include "lifecycle/open.h"
#include "lifecycle/process.h"
#include "record/hot.h"
#include "record/registry.h"

/* Stands for the default until TRACER_BASE has been looked at. It is never read or written. */
static tracer_t unknown;
static tracer_t *_Atomic chosen = &unknown;

int tracer_sites_idle;

/* The caller holds the registry's lock. */
static void choose(tracer_t *tracer)
{
    chosen = tracer;
    __atomic_store_n(&tracer_sites_idle, !tracer, __ATOMIC_RELAXED);
}

/* The default, which is opened if need be; the caller holds the registry's lock. */
static tracer_t *settle(void)
{
    if (chosen != &unknown)
        return chosen;
    tracer_t *tracer = NULL;
    if (tr_os_getenv("TRACER_BASE") && !tr_process_is_exiting()) {
        tracer = tr_open(NULL, NULL, true);
        if (tracer)
            tr_life_of(tracer)->was_default = true;
        else
            tr_error_announce();
    }
    choose(tracer);
    return tracer;
}

TR_RARE static tracer_t *first_use(void)
{
    if (tr_self.busy == TR_IN_LIBRARY)
        return NULL;
    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    tracer_t *tracer = settle();
    tr_registry_unlock();
    tr_guard_end_quietly(&guard);
    return tracer;
}

static inline tracer_t *default_tracer(void)
{
    tracer_t *tracer = atomic_load_explicit(&chosen, memory_order_acquire);
    return TR_UNLIKELY(tracer == &unknown) ? first_use() : tracer;
}

tracer_t *tracer_default(void)
{
    return default_tracer();
}

/* A program that chooses its default before any is used never opens that of TRACER_BASE. */
tracer_t *tracer_set_default(tracer_t *tracer)
{
    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    tracer_t *before = chosen == &unknown ? NULL : chosen;
    if (tracer && !tr_life_of(tracer)->closed)
        tr_life_of(tracer)->was_default = true;
    choose(tracer && !tr_life_of(tracer)->closed ? tracer : NULL);
    tr_registry_unlock();
    tr_guard_end_quietly(&guard);
    return before;
}

void tr_default_forget(const tracer_t *tracer)
{
    if (chosen == tracer)
        choose(NULL);
}

/* A site's state is its phase, in the tracer under which it last began; and whether it has also
 * begun under another or under none, in which case an end with no begin here is no fault.
 * Programs have the test of the second compiled in, from tracer.h. */
enum { PHASE, HAS_MOVED };

static inline const tr_handle *phase_of(tracer_site_t *site)
{
    /* Acquire: pairs with the store in bind_and_record, and orders the handle's fields. */
    uint64_t phase = __atomic_load_n(&site->state[PHASE], __ATOMIC_ACQUIRE);
    return (const tr_handle *)(uintptr_t)phase; /* NOLINT(performance-no-int-to-ptr) */
}

static inline bool has_moved(tracer_site_t *site)
{
    return __atomic_load_n(&site->state[HAS_MOVED], __ATOMIC_RELAXED);
}

static inline void mark_moved(tracer_site_t *site)
{
    if (TR_UNLIKELY(!has_moved(site)))
        __atomic_store_n(&site->state[HAS_MOVED], 1, __ATOMIC_RELAXED);
}

/* Ties the site to the default tracer, if there is one, and then records. */
TR_RARE static void bind_and_record(tracer_site_t *site, tr_action action)
{
    tracer_t *tracer = default_tracer();
    if (!tracer || phase_of(site))
        mark_moved(site);
    if (!tracer || tr_self.busy == TR_IN_LIBRARY)
        return;

    int saved = errno;
    tracer_phase_t *phase = tracer_phase_define_at(tracer, site->name ? site->name : "",
                                                   site->group, site->file, site->line);
    errno = saved;
    if (!phase) {
        tr_count_lost(tracer);
        return;
    }
    __atomic_store_n(&site->state[PHASE], (uintptr_t)phase, __ATOMIC_RELEASE);
    tr_record_slowly(&phase->handle, action, NULL);
}

TR_HOT void(tracer_site_begin)(tracer_site_t *site)
{
    if (!site)
        return;
    const tracer_t *tracer = TR_LOAD(chosen);
    if (!tracer) {
        mark_moved(site);
        return;
    }
    const tr_handle *phase = phase_of(site);
    if (TR_UNLIKELY(!phase || phase->tracer != tracer))
        bind_and_record(site, TR_DO_BEGIN);
    else
        tr_record_here(phase, TR_DO_BEGIN);
}

TR_HOT void(tracer_site_end)(tracer_site_t *site)
{
    const tracer_t *tracer = TR_LOAD(chosen);
    const tr_handle *phase = site && tracer ? phase_of(site) : NULL;
    if (TR_UNLIKELY(!phase))
        return;
    if (TR_LIKELY(phase->tracer == tracer))
        tr_record_here(phase, has_moved(site) ? TR_DO_END_IF_OPEN : TR_DO_END);
    else if (has_moved(site)) /* it may have begun here before it ran under another */
        bind_and_record(site, TR_DO_END_IF_OPEN);
}
