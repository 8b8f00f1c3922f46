/* The classic example: 820 calls of "fact" and 5,150 of "fib".
 *
 *     cc classic.c $(pkg-config --cflags --libs tracer) -o classic
 *     ./classic out && tracer report out
 */
#include <stdio.h>
#include <tracer.h>

static double fact(tracer_phase_t *phase, int n)
{
    TRACER_SCOPE(phase);
    return n == 0 ? 1 : n * fact(phase, n - 1);
}

static int fib(tracer_phase_t *phase, int n)
{
    TRACER_SCOPE(phase);
    return n < 2 ? n : fib(phase, n - 1) + fib(phase, n - 2);
}

static int fail(void)
{
    fprintf(stderr, "classic: %s\n", tracer_error());
    return 1;
}

int main(int argc, char **argv)
{
    /* With no argument, the base is $TRACER_BASE. */
    tracer_t *tracer = tracer_open(argc > 1 ? argv[1] : NULL, NULL);
    if (!tracer)
        return fail();

    tracer_phase_t *fact_phase = tracer_phase_define(tracer, "fact");
    double factorial = 0;
    for (int n = 0; n < 40; n++)
        factorial = fact(fact_phase, n);

    tracer_phase_t *fib_phase = tracer_phase_define(tracer, "fib");
    int fibonacci = 0;
    for (int n = 0; n < 16; n++)
        fibonacci = fib(fib_phase, n);

    printf("39! = %g, fib(15) = %d\n", factorial, fibonacci);
    return tracer_close(tracer) == 0 ? 0 : fail();
}
