/* Hooks the minor collector before the binding does, as another profiler would. */
#define CAML_NAME_SPACE
#include <caml/mlvalues.h>

static long begins, ends;

static void count_begin(void)
{
    begins++;
}

static void count_end(void)
{
    ends++;
}

__attribute__((constructor)) static void hook(void)
{
    caml_minor_gc_begin_hook = count_begin;
    caml_minor_gc_end_hook = count_end;
}

value pauses_heard(value unit)
{
    (void)unit;
    return Val_long(begins == ends ? begins : -1);
}
