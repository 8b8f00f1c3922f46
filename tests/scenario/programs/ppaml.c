/* The scenes of test_ppamltracer.py. */
#include <ppaml/tracer.h>
#include <unistd.h>

#include "scenes.h"

static ppaml_tracer_t tracer;
static ppaml_phase_t phase;

static double factorial(int n)
{
    EXPECT(ppaml_phase_start(&phase) == 0);
    double result = n == 0 ? 1 : n * factorial(n - 1);
    EXPECT(ppaml_phase_stop(&phase) == 0);
    return result;
}

static int fibonacci(int n)
{
    ppaml_phase_start(&phase);
    int result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    ppaml_phase_stop(&phase);
    return result;
}

static void classic(char **arguments)
{
    EXPECT(ppaml_tracer_init(&tracer, arguments[0]) == 0);
    EXPECT(ppaml_phase_init(&tracer, &phase, "fact") == 0);
    for (int n = 0; n < 40; n++)
        factorial(n);
    EXPECT(ppaml_phase_done(&phase) == 0);

    EXPECT(ppaml_phase_init(&tracer, &phase, "fib") == 0);
    for (int n = 0; n < 16; n++)
        fibonacci(n);
    EXPECT(ppaml_phase_done(&phase) == 0);
    EXPECT(ppaml_tracer_done(&tracer) == 0);
}

static void naps(char **arguments)
{
    ppaml_phase_t night;
    EXPECT(ppaml_tracer_init(&tracer, arguments[0]) == 0);
    EXPECT(ppaml_phase_init(&tracer, &night, "night") == 0);
    EXPECT(ppaml_phase_init(&tracer, &phase, "nap") == 0);
    ppaml_phase_start(&night);
    usleep(20000);
    for (int i = 0; i < 3; i++) {
        ppaml_phase_start(&phase);
        usleep(10000);
        ppaml_phase_stop(&phase);
    }
    ppaml_phase_stop(&night);
    EXPECT(ppaml_tracer_done(&tracer) == 0);
}

/* Prints what each call returns, when the caller goes on whatever fails. */
static void statuses(char **arguments)
{
    (void)arguments;
    memset(&tracer, 0xff, sizeof tracer);
    memset(&phase, 0xff, sizeof phase);
    printf("%d", ppaml_tracer_init_from_env(&tracer));
    printf(" %d", ppaml_phase_init(&tracer, &phase, "phase"));
    printf(" %d", ppaml_phase_start(&phase));
    printf(" %d", ppaml_phase_stop(&phase));
    printf(" %d", ppaml_phase_done(&phase));
    printf(" %d\n", ppaml_tracer_done(&tracer));
}

/* A file takes the place of the trace's folder while it is being recorded. */
static void unwritable(char **arguments)
{
    (void)arguments;
    EXPECT(ppaml_tracer_init(&tracer, "folder/trace") == 0);
    FILE *intruder = fopen("folder/trace", "w");
    EXPECT(intruder && fclose(intruder) == 0);
    printf("%d\n", ppaml_tracer_done(&tracer));
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"classic", classic},
        {"naps", naps},
        {"statuses", statuses},
        {"unwritable", unwritable},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
