/* Records the pauses of OCaml's collector, through the runtime's timing hooks. */
#include "stubs.h"

static caml_timing_hook earlier_minor_begin, earlier_minor_end;
static caml_timing_hook earlier_major_begin, earlier_major_end;

/* Hooks that were there before run outside the pause, so that it does not count their time. */
static void begin_pause(const char *kind, caml_timing_hook earlier)
{
    if (earlier)
        earlier();
    tracer_gc_begin_all(kind);
}

static void end_pause(const char *kind, caml_timing_hook earlier)
{
    tracer_gc_end_all(kind);
    if (earlier)
        earlier();
}

static void minor_begin(void)
{
    begin_pause("minor", earlier_minor_begin);
}

static void minor_end(void)
{
    end_pause("minor", earlier_minor_end);
}

static void major_begin(void)
{
    begin_pause("major", earlier_major_begin);
}

static void major_end(void)
{
    end_pause("major", earlier_major_end);
}

value caml_tracer_hook_collector(value unit)
{
    /* The toplevel can load the library twice; hooks chained to themselves would never return. */
    static bool hooked;
    if (hooked)
        return unit;
    hooked = true;

    earlier_minor_begin = caml_minor_gc_begin_hook;
    earlier_minor_end = caml_minor_gc_end_hook;
    earlier_major_begin = caml_major_slice_begin_hook;
    earlier_major_end = caml_major_slice_end_hook;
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
