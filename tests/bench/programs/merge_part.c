/* merge_part BASE STEPS: a trace with so many calls of one phase. */
#include <stdlib.h>
#include <tracer.h>

int main(int argc, char **argv)
{
    tracer_t *tracer = argc == 3 ? tracer_open(argv[1], NULL) : NULL;
    if (!tracer)
        return 1;
    tracer_phase_t *step = tracer_phase_define(tracer, "step");
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        tracer_phase_begin(step);
        tracer_phase_end(step);
    }
    return tracer_close(tracer) < 0;
}
