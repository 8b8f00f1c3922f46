/* libtracer: record when the phases of a program begin and end, as an OTF2 trace.
 *
 * Every function is safe from any thread and does nothing on a NULL handle. One that fails returns
 * NULL or -1, sets errno and leaves a message for tracer_error(). Recording calls return nothing
 * and keep errno; a failure while recording is returned by tracer_finish() or tracer_close().
 * Strings are copied, so none has to outlive its call. No call takes more than 4 KiB of the stack.
 *
 * With -DTRACER_DISABLE every call compiles away, and nothing need be linked.
 *
 * SPDX-License-Identifier: BSD-3-Clause */
#ifndef TRACER_H
#define TRACER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define TRACER_DATA_ __attribute__((visibility("default")))
#else
#define TRACER_DATA_
#endif

/* Without a PLT a call is one jump less, and the first is not slowed by the loader. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && defined(__ELF__)
#define TRACER_API_ TRACER_DATA_ __attribute__((noplt))
#else
#define TRACER_API_ TRACER_DATA_
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tracer tracer_t;
typedef struct tracer_phase tracer_phase_t;
typedef struct tracer_counter tracer_counter_t;
typedef struct tracer_gauge tracer_gauge_t;
typedef struct tracer_channel tracer_channel_t;
typedef struct tracer_track tracer_track_t;
typedef struct tracer_snapshot tracer_snapshot_t;

/* 0 is no span. Only the low 60 bits are used. One with TRACER_SPAN_UNRECORDED set, as when it
 * is paused or skipped, need not be ended. */
typedef uint64_t tracer_span_t;
enum { TRACER_SPAN_UNRECORDED = 1 };

/* A phase as static data. `group` and `file` may be NULL. `state` starts as zeros and is ours. */
typedef struct {
    const char *name, *group, *file;
    uint32_t line;
    uint64_t state[2];
} tracer_site_t;

/* What a counter gained inside one call path. */
typedef struct {
    const char *name, *unit;
    int64_t amount;
} tracer_amount_t;

/* One call path of a snapshot. Only the library allocates these: fields may be added at the end. */
typedef struct {
    size_t parent;                   /* the index of an earlier node; the root is node 0 */
    size_t phase;                    /* the same number for the same phase; 0 for the root */
    const char *name, *group, *file; /* never NULL */
    unsigned line;
    uint64_t calls, total_ns, self_ns, gc_ns;
    size_t counter_count;
    const tracer_amount_t *counters; /* like total_ns and gc_ns, these include the children's */
    int throttled;                   /* if not 0, the figures are of the phase's first calls only */
} tracer_node_t;

/* What a function's hooks are told. Without the option throttle, it is always PLAIN. */
enum { TRACER_FRAME_PLAIN, TRACER_FRAME_WATCHED, TRACER_FRAME_OFF };

#ifdef TRACER_DISABLE
#include "tracer-disabled.h"
#else

/* ---- Tracers ---- */

/* Starts a trace whose files begin with `base`, or with $TRACER_BASE if that is NULL or empty.
 * `options` is a comma-separated list, or NULL; $TRACER_OPTIONS overrides it.
 * errno: EINVAL (no base, a bad option), EBUSY (the base is being recorded), EEXIST (something
 * that is not a trace is in the way), ENOTSUP (an output that was not built), or the system's. */
TRACER_API_ tracer_t *tracer_open(const char *base, const char *options);

/* Writes the trace. Safe while other threads record: handles stay valid, and later events are
 * ignored. A second call gives the result of the first. A tracer still open at exit is finished. */
TRACER_API_ int tracer_finish(tracer_t *tracer);

/* Finishes, then frees the tracer and its handles, which no thread may use from then on.
 * A tracer that was ever the default keeps its handles, which do nothing, until exit. */
TRACER_API_ int tracer_close(tracer_t *tracer);

/* The cause of this thread's last failure, valid until its next one; "" if there was none. */
TRACER_API_ const char *tracer_error(void);

TRACER_API_ const char *tracer_version(void);

/* The value in force, valid until the tracer is closed: "on" or "off" for a flag, and "" for what
 * is not set. The key "base" gives the trace's base. An unknown key fails with EINVAL. */
TRACER_API_ const char *tracer_option(tracer_t *tracer, const char *key);

/* A phase is recorded if it began while the tracer was not paused. All else goes on. */
TRACER_API_ void tracer_pause(tracer_t *tracer);
TRACER_API_ void tracer_resume(tracer_t *tracer);

/* ---- Phases ---- */

/* Equal arguments give the same phase. `group` is a tag shared by phases; it and `file` may be
 * NULL. A string of more than 1 MiB fails with ENAMETOOLONG. */
TRACER_API_ tracer_phase_t *tracer_phase_define(tracer_t *tracer, const char *name);
TRACER_API_ tracer_phase_t *tracer_phase_define_at(tracer_t *tracer, const char *name,
                                                   const char *group, const char *file,
                                                   unsigned line);

/* On the calling thread's current track. An end closes the innermost open instance of its phase,
 * and first whatever is open inside that; with no open instance it is dropped. The trace counts
 * both repairs. These may be called from a signal handler. */
TRACER_API_ void tracer_phase_begin(tracer_phase_t *phase);
TRACER_API_ void tracer_phase_end(tracer_phase_t *phase);

/* Take the depth before setjmp, and unwind to it after longjmp. That is not counted as a repair. */
TRACER_API_ size_t tracer_depth(tracer_t *tracer);
TRACER_API_ void tracer_unwind(tracer_t *tracer, size_t depth);

/* ---- Counters, gauges and annotations: they count toward the phase that is open ---- */

/* Equal arguments give the same handle. `unit` may be NULL. */
TRACER_API_ tracer_counter_t *tracer_counter_define(tracer_t *tracer, const char *name,
                                                    const char *unit);
TRACER_API_ void tracer_counter_add(tracer_counter_t *counter, int64_t amount);

/* An add that reads no clock, for use just before a begin or an end, whose time it takes. */
TRACER_API_ void tracer_counter_charge(tracer_counter_t *counter, int64_t amount);

TRACER_API_ tracer_gauge_t *tracer_gauge_define(tracer_t *tracer, const char *name,
                                                const char *unit);
TRACER_API_ void tracer_gauge_set(tracer_gauge_t *gauge, double value);

/* A text of more than 128 KiB is counted as a lost event. */
TRACER_API_ void tracer_annotate(tracer_t *tracer, const char *key, const char *text);

/* ---- Spans and channels: work that overlaps, and who hands it to whom ----
 * All but tracer_channel_define may be called from a signal handler. */

/* A span counts as a call of its phase, under the path of `parent`, which is 0 or a span of the
 * same tracer and may have ended. Spans overlap freely, and one may end on any thread. Ending one
 * again, or an unknown one, is counted as a stray end. A span that is paused or skipped is not 0.
 */
TRACER_API_ tracer_span_t tracer_span_begin(tracer_phase_t *phase, tracer_span_t parent);
TRACER_API_ void tracer_span_end(tracer_t *tracer, tracer_span_t span);

/* If the span has ended, this is counted as a lost event. */
TRACER_API_ void tracer_span_annotate(tracer_t *tracer, tracer_span_t span, const char *key,
                                      const char *text);

/* A send and a receive with the same channel name and id are one message, whatever their threads or
 * processes. An id may be used again: such messages match in order. Send before handing over. */
TRACER_API_ tracer_channel_t *tracer_channel_define(tracer_t *tracer, const char *name);
TRACER_API_ void tracer_channel_send(tracer_channel_t *channel, uint64_t id, uint64_t bytes);
TRACER_API_ void tracer_channel_receive(tracer_channel_t *channel, uint64_t id);

/* ---- Tracks ----
 * Each thread has a track, named as the thread is at its first event. Fibers and green threads
 * open their own, which one thread at a time may use. */

TRACER_API_ tracer_track_t *tracer_track_open(tracer_t *tracer, const char *name);
TRACER_API_ tracer_track_t *tracer_track_current(tracer_t *tracer);

/* Makes `track` the calling thread's current one; NULL is the thread's own again. */
TRACER_API_ void tracer_track_switch(tracer_t *tracer, tracer_track_t *track);
TRACER_API_ void tracer_track_name(tracer_track_t *track, const char *name);

/* Closes what is open on the track, and gives up the handle. A thread's own track closes when the
 * thread ends; until then this only closes its phases. */
TRACER_API_ void tracer_track_close(tracer_track_t *track);

/* For runtimes that switch threads without notice, the track is an argument. A handle of another
 * tracer is counted as a lost event. Re-entering begins a further slice of a phase, not a call. */
TRACER_API_ void tracer_track_begin(tracer_track_t *track, tracer_phase_t *phase);
TRACER_API_ void tracer_track_reenter(tracer_track_t *track, tracer_phase_t *phase);
TRACER_API_ void tracer_track_end(tracer_track_t *track, tracer_phase_t *phase);
TRACER_API_ void tracer_track_add(tracer_track_t *track, tracer_counter_t *counter, int64_t amount);
TRACER_API_ void tracer_track_set(tracer_track_t *track, tracer_gauge_t *gauge, double value);
TRACER_API_ void tracer_track_annotate(tracer_track_t *track, const char *key, const char *text);
TRACER_API_ void tracer_track_send(tracer_track_t *track, tracer_channel_t *channel, uint64_t id,
                                   uint64_t bytes);
TRACER_API_ void tracer_track_receive(tracer_track_t *track, tracer_channel_t *channel,
                                      uint64_t id);

/* Another track has its turn on this one's thread. If this has open phases, the report says that
 * totals include such turns. Switching away from an opened track implies it. */
TRACER_API_ void tracer_track_preempt(tracer_track_t *track);

/* ---- Garbage collection ---- */

/* The phase names the kind of pause. Calls may nest, and overlap across threads. */
TRACER_API_ void tracer_gc_begin(tracer_phase_t *kind);
TRACER_API_ void tracer_gc_end(tracer_phase_t *kind);

/* The same in every open tracer, as the phase `kind` of the group "gc". A runtime's hooks can call
 * these without knowing which tracers there are. */
TRACER_API_ void tracer_gc_begin_all(const char *kind);
TRACER_API_ void tracer_gc_end_all(const char *kind);

/* Sets the gauge "heap_bytes" in every open tracer. */
TRACER_API_ void tracer_gc_heap_all(uint64_t bytes);

/* The share, 0..1, of the last `seconds` (at most 900) in which a pause was under way.
 * With 0 seconds, of the whole run. */
TRACER_API_ double tracer_gc_overhead(tracer_t *tracer, double seconds);

/* ---- Sites and the default tracer ---- */

/* Recorded by the default tracer. The end of a site that began under another one is ignored. */
TRACER_API_ void tracer_site_begin(tracer_site_t *site);
TRACER_API_ void tracer_site_end(tracer_site_t *site);

/* Opened at first use if $TRACER_BASE is set, else NULL. */
TRACER_API_ tracer_t *tracer_default(void);

/* Returns the default before; `tracer` may be NULL. Closing a tracer ends its being the default. */
TRACER_API_ tracer_t *tracer_set_default(tracer_t *tracer);

/* ---- Snapshots of the call graph ---- */

/* The call paths of all tracks so far, with open phases counted up to now. It holds every event
 * whose call has returned, and owns its memory, so it may outlive the tracer. */
TRACER_API_ tracer_snapshot_t *tracer_snapshot_take(tracer_t *tracer);
TRACER_API_ size_t tracer_snapshot_size(const tracer_snapshot_t *snapshot);

/* NULL past the last node. */
TRACER_API_ const tracer_node_t *tracer_snapshot_node(const tracer_snapshot_t *snapshot,
                                                      size_t index);
TRACER_API_ void tracer_snapshot_free(tracer_snapshot_t *snapshot);

/* ---- For bindings ---- */

/* Calls `work` as the library does its own: on a stack of 1 MiB that is not the thread's, with
 * signals and cancellation held off, and with errno kept. Whatever it records is ignored. It must
 * return, and must not fork. */
TRACER_API_ void tracer_call_unrecorded(void (*work)(void *), void *context);

/* Whether the default tracer skips the site or has throttled it, either of which is for good. A
 * caller may then leave out a begin together with its end. */
TRACER_API_ int tracer_site_is_off(tracer_site_t *site);
TRACER_API_ int tracer_phase_is_off(tracer_phase_t *phase);

/* The site's phase in the default tracer, or NULL if there is no such tracer. */
TRACER_API_ tracer_phase_t *tracer_site_phase(tracer_site_t *site);

/* For a language with tail calls, whose timed calls take stack that the program alone would not.
 * Returns 1 if it has begun the site, and else the caller makes its tail call, with no end: -1 if
 * the site is off, and 0 if there is no default tracer, if that is paused, or if the site is open
 * already at the depth `deep` or past it. The last is added to the counter "untimed_calls". */
TRACER_API_ int tracer_site_try_begin(tracer_site_t *site, uint32_t deep);

/* As tracer_span_begin, but a span that only repeats a recursion 128 deep is such an untimed call.
 */
TRACER_API_ tracer_span_t tracer_span_try_begin(tracer_phase_t *phase, tracer_span_t parent);

/* Ends the site and returns 1 if it is the innermost open phase, and else does nothing. */
TRACER_API_ int tracer_site_try_end(tracer_site_t *site);

/* Describes an open phase of the current track: level 0 is the outermost. Returns 0 if there is
 * none at that level. The strings are never NULL, and last until the tracer is closed. */
TRACER_API_ int tracer_stack_at(tracer_t *tracer, size_t level, tracer_site_t *phase);

/* Measures CPU time as the option cpu-time does, from each thread's next begin or end; or, unless
 * that option is set, stops. */
TRACER_API_ void tracer_measure_cpu_time(tracer_t *tracer, int on);

/* The run is being cut short, as by Ctrl-C. Its trace will say so, and not count as complete. */
TRACER_API_ void tracer_interrupt(tracer_t *tracer);

/* For a runtime that samples its own stacks. A frame is like a phase, but only for
 * tracer_track_sample; those of the group "gc" are the collector's. A track of samples takes
 * nothing else, and all of a tracer's have the same period, which is not 0. */
TRACER_API_ tracer_phase_t *tracer_sample_define(tracer_t *tracer, const char *name,
                                                 const char *group, const char *file,
                                                 unsigned line);
TRACER_API_ tracer_track_t *tracer_sample_track_open(tracer_t *tracer, const char *name,
                                                     uint32_t period_ns);

/* The stack, outermost frame first, stands for `count` periods of CPU time that end about now. */
TRACER_API_ void tracer_track_sample(tracer_track_t *track, tracer_phase_t *const *stack,
                                     size_t depth, uint32_t count);

/* A site's begin and end, for the hooks of a function. `place` is its stack pointer, and not 0.
 * Both return a TRACER_FRAME_ value. Once a site is OFF, its begins and ends need not pair up. */
TRACER_API_ int tracer_frame_begin(tracer_site_t *site, uintptr_t place);
TRACER_API_ int tracer_frame_end(tracer_site_t *site);

/* For a jump: ends the innermost functions of the current track while their places are from `from`
 * up to, but not at, `to`. That range may wrap around. It is not counted as a repair. */
TRACER_API_ void tracer_frames_drop(tracer_t *tracer, uintptr_t from, uintptr_t to);

/* If the site is OFF, and no track still awaits its end, calls `remove_calls` as
 * tracer_call_unrecorded does, and returns 1. If that gives -1, the trace says that the system
 * forbade it. */
TRACER_API_ int tracer_frames_retire(tracer_site_t *site, int (*remove_calls)(void *),
                                     void *context);

/* ---- For GCC and Clang ---- */

/* Read only: not 0 while it is known that there is no default tracer. */
TRACER_DATA_ extern int tracer_sites_idle;

/* For TRACER_SCOPE. The end is given what the begin returned, and does nothing if the phase's
 * tracer has been closed in between. */
TRACER_API_ uint64_t tracer_scope_begin(tracer_phase_t *phase);
TRACER_API_ void tracer_scope_end(tracer_phase_t *phase, uint64_t ticket);

#ifdef __GNUC__

#define TRACER_INLINE_ static __inline__ __attribute__((unused, no_instrument_function))

/* With no tracer, a site costs a test and not a call. Its first begin always makes the call. */
TRACER_INLINE_ void tracer_site_begin_(tracer_site_t *site)
{
    if (!__atomic_load_n(&tracer_sites_idle, __ATOMIC_RELAXED) ||
        (site && !__atomic_load_n(&site->state[1], __ATOMIC_RELAXED)))
        tracer_site_begin(site);
}

TRACER_INLINE_ void tracer_site_end_(tracer_site_t *site)
{
    if (!__atomic_load_n(&tracer_sites_idle, __ATOMIC_RELAXED))
        tracer_site_end(site);
}

#define tracer_site_begin(site) tracer_site_begin_(site)
#define tracer_site_end(site) tracer_site_end_(site)

/* Runs a phase to the end of the block, however that is left, except by longjmp or a computed goto.
 * A jump past it, as to a later case label, skips the phase. A C++ exception that passes through C
 * code ends it only if that code was built with -fexceptions. */
#define TRACER_SCOPE(phase) TRACER_SCOPE_((phase), __COUNTER__)

/* The same for a site at this line, named by a string literal. */
#define TRACER_SITE(name) TRACER_SITE_(name, __COUNTER__)

#define TRACER_SCOPE_(phase, n) TRACER_RUN_(tracer_scope_begin_, tracer_scope_end_, phase, n)
#define TRACER_SITE_(name, n)                                                                      \
    static tracer_site_t TRACER_JOIN_(tracer_site_, n) = {name, "", __FILE__, __LINE__, {0, 0}};   \
    TRACER_RUN_(tracer_site_scope_begin_, tracer_site_scope_end_, &TRACER_JOIN_(tracer_site_, n), n)
#define TRACER_RUN_(begin, end, what, n)                                                           \
    tracer_scope_t_ TRACER_JOIN_(tracer_scope_, n) __attribute__((cleanup(end))),                  \
        *const TRACER_JOIN_(tracer_begun_, n) __attribute__((unused)) =                            \
            begin(what, &TRACER_JOIN_(tracer_scope_, n))
#define TRACER_JOIN_(a, b) TRACER_PASTE_(a, b)
#define TRACER_PASTE_(a, b) a##b

#ifdef __cplusplus
#define TRACER_NUMBER_(pointer) reinterpret_cast<uintptr_t>(pointer)
#else
#define TRACER_NUMBER_(pointer) ((uintptr_t)(pointer))
#endif

/* GCC lets C jump past a variable's initializer, and then still runs its cleanup. So a scope that
 * has begun bears a seal, which stray bytes on the stack will not match. Its end breaks the seal.
 */
typedef struct {
    union {
        tracer_phase_t *phase;
        tracer_site_t *site;
    } begun;
    uint64_t ticket;
    uintptr_t seal;
} tracer_scope_t_;

TRACER_INLINE_ uintptr_t tracer_seal_(const tracer_scope_t_ *scope)
{
    return TRACER_NUMBER_(scope->begun.phase) ^ TRACER_NUMBER_(scope) ^ 0x5ea1ab1e;
}

/* Whether it was sealed. The asms keep the compiler from reasoning about unset or dead bytes. */
TRACER_INLINE_ int tracer_unseal_(tracer_scope_t_ *scope)
{
    int sealed;
    __asm__ __volatile__("" : "+r"(scope) : : "memory");
    sealed = scope->seal == tracer_seal_(scope);
    scope->seal = 0;
    __asm__("" : : "m"(scope->seal));
    return sealed;
}

TRACER_INLINE_ tracer_scope_t_ *tracer_scope_begin_(tracer_phase_t *phase, tracer_scope_t_ *scope)
{
    scope->begun.phase = phase;
    scope->seal = tracer_seal_(scope);
    scope->ticket = tracer_scope_begin(phase);
    return scope;
}

TRACER_INLINE_ void tracer_scope_end_(tracer_scope_t_ *scope)
{
    if (tracer_unseal_(scope))
        tracer_scope_end(scope->begun.phase, scope->ticket);
}

TRACER_INLINE_ tracer_scope_t_ *tracer_site_scope_begin_(tracer_site_t *site,
                                                         tracer_scope_t_ *scope)
{
    scope->begun.site = site;
    scope->seal = tracer_seal_(scope);
    tracer_site_begin(site);
    return scope;
}

TRACER_INLINE_ void tracer_site_scope_end_(tracer_scope_t_ *scope)
{
    if (tracer_unseal_(scope))
        tracer_site_end(scope->begun.site);
}

#endif /* __GNUC__ */
#endif /* TRACER_DISABLE */

#ifdef __cplusplus
}
#endif

#endif
