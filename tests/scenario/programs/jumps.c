/* Every way into and out of a block that has a site or a scope. Only gcc takes the ways in. */
#include <setjmp.h>

#include "cases.h"

static tracer_phase_t *b;

/* Leaves bytes on the stack that are neither zeros nor pointers. */
__attribute__((noinline)) static void litter(void)
{
    volatile long junk[64];
    for (int i = 0; i < 64; i++)
        junk[i] = i + 1;
}

__attribute__((noinline)) static int step(int operation)
{
    int result = 0;
    switch (operation) {
    case 0:
        result = 1;
        TRACER_SITE("add");
        break;
    case 1:
        result = 2;
        TRACER_SCOPE(a);
        /* fall through */
    case 2:
        result++;
        TRACER_SITE("multiply");
        break;
    }
    return result;
}

static void switches(void)
{
    for (int i = 0; i < 400; i++) {
        if (i < 200)
            litter();
        step(i % 4);
    }
}

/* The skipped end of an inner call must not end the outer one. */
__attribute__((noinline)) static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels == 0)
        goto out;
    TRACER_SITE("level");
    descend(levels - 1);
    tracer_phase_begin(b);
    tracer_phase_end(b);
out:;
}

static void goes_past(void)
{
    litter();
    descend(2);
}

static void goes_back(void)
{
    int turns = 0;
again:;
    TRACER_SITE("turn");
    if (++turns < 3)
        goto again;
}

static void computes_gotos(void)
{
    static void *const program[] = {&&second, &&second, &&done, &&first};
    void *const *volatile next = program;
    litter();
    goto **next++;
first:;
    TRACER_SITE("first");
    goto **next++;
second : {
    TRACER_SITE("second");
}
    goto **next++;
done:;
}

static jmp_buf escape;

__attribute__((noinline)) static void fail_in_case(int operation, tracer_phase_t *phase)
{
    switch (operation) {
    case 0:;
        TRACER_SCOPE(phase);
        if (phase)
            longjmp(escape, 1);
        break;
    case 1:
        break;
    }
}

/* So far down the stack that what the scope left there outlasts the close. */
__attribute__((noinline)) static void far_down(int operation, tracer_phase_t *phase)
{
    volatile char gap[16000];
    gap[0] = 0;
    fail_in_case(operation + gap[0], phase);
    gap[0] = 0;
}

static void outlives_a_tracer(void)
{
    TRACER_SCOPE(a);
    tracer_t *other = tracer_open("other", "output=none");
    if (!setjmp(escape))
        far_down(0, tracer_phase_define(other, "gone"));
    tracer_close(other);
    far_down(1, NULL);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {CASE(switches),          CASE(goes_past),
                                      CASE(goes_back),         CASE(computes_gotos),
                                      CASE(outlives_a_tracer), {0}};
    open_out("");
    b = tracer_phase_define(tracer, "B");
    tracer_set_default(tracer);
    return run_case(argc, argv, cases);
}
