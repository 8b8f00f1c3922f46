/* Records the pauses of OCaml's collector and the size of its heap, through the runtime's hooks. */
#define CAML_INTERNALS
#include "stubs.h"

#if OCAML_VERSION_MAJOR >= 5
#include <caml/gc_stats.h>
#endif

typedef enum { MINOR, MAJOR, KINDS } pause_kind;

static const char *const names[KINDS] = {"minor", "major"};
static caml_timing_hook earlier_begin[KINDS], earlier_end[KINDS];

/* A hook that runs inside one of the wrappers below belongs to the wrapper's pause. */
static THREAD_LOCAL unsigned depth[KINDS];

/* As the heap_words of Gc.quick_stat. */
static uint64_t heap_bytes(void)
{
#if OCAML_VERSION_MAJOR >= 5
    struct gc_stats stats;
    caml_compute_gc_stats(&stats);
    return (uint64_t)(stats.heap_stats.pool_words + stats.heap_stats.large_words) * sizeof(value);
#else
    return (uint64_t)Caml_state->stat_heap_wsz * sizeof(value);
#endif
}

static void begin_pause(pause_kind kind)
{
    if (depth[kind]++ == 0)
        tracer_gc_begin_all(names[kind]);
}

static void end_pause(pause_kind kind)
{
    if (depth[kind] == 0 || --depth[kind] > 0)
        return;
    if (kind == MAJOR)
        tracer_gc_heap_all(heap_bytes());
    tracer_gc_end_all(names[kind]);
}

/* Hooks that were there before run outside ours, so that a pause does not count their time. */
static void hook_begin(pause_kind kind)
{
    if (earlier_begin[kind])
        earlier_begin[kind]();
    begin_pause(kind);
}

static void hook_end(pause_kind kind)
{
    end_pause(kind);
    if (earlier_end[kind])
        earlier_end[kind]();
}

static void minor_begin(void)
{
    hook_begin(MINOR);
}

static void minor_end(void)
{
    hook_end(MINOR);
}

static void major_begin(void)
{
    hook_begin(MAJOR);
}

static void major_end(void)
{
    hook_end(MAJOR);
}

/* OCaml 5 calls its hooks only once all domains have stopped, and waiting for that can be most of a
 * pause. So the linker is told to --wrap the runtime's ways into the collector: see flags.sh.
 * Runtime_events has the wait too, but only afterwards, in a file, and under the program's control.
 * The references are weak for a link that wraps nothing. */
#if OCAML_VERSION_MAJOR >= 5 && defined(__ELF__)
#define WRAP(name, kind, parameters, arguments)                                                    \
    __attribute__((weak)) void __real_##name parameters;                                           \
    void __wrap_##name parameters                                                                  \
    {                                                                                              \
        begin_pause(kind);                                                                         \
        __real_##name arguments;                                                                   \
        end_pause(kind);                                                                           \
    }

WRAP(caml_empty_minor_heaps_once, MINOR, (void), ())
WRAP(caml_major_collection_slice, MAJOR, (intnat amount), (amount))
WRAP(caml_finish_major_cycle, MAJOR, (int compact), (compact))
#endif

value caml_tracer_hook_collector(value unit)
{
    /* The toplevel can load the library twice; hooks chained to themselves would never return. */
    static bool hooked;
    if (hooked)
        return unit;
    hooked = true;

    earlier_begin[MINOR] = caml_minor_gc_begin_hook;
    earlier_end[MINOR] = caml_minor_gc_end_hook;
    earlier_begin[MAJOR] = caml_major_slice_begin_hook;
    earlier_end[MAJOR] = caml_major_slice_end_hook;
    caml_minor_gc_end_hook = minor_end;
    caml_minor_gc_begin_hook = minor_begin;
    caml_major_slice_end_hook = major_end;
    caml_major_slice_begin_hook = major_begin;
    return unit;
}

value caml_tracer_gc_begin(value kind)
{
    tracer_gc_begin_all(String_val(kind));
    return Val_unit;
}

value caml_tracer_gc_end(value kind)
{
    tracer_gc_end_all(String_val(kind));
    return Val_unit;
}

value caml_tracer_gc_overhead(value handle, value seconds)
{
    return caml_copy_double(tracer_gc_overhead(Tracer_val(handle), Double_val(seconds)));
}
