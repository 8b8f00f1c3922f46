/* shapes COUNT SHAPE: records the trace "trace" with that many phases, levels or lanes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracer.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    tracer_t *tracer = tracer_open("trace", NULL);
    long count = strtol(argv[1], NULL, 10);
    for (long i = 0; i < count; i++) {
        char name[32];
        int own_name = strcmp(argv[2], "phases") == 0;
        snprintf(name, sizeof name, "phase %ld", own_name ? i : i % 2);
        tracer_phase_t *phase = tracer_phase_define(tracer, name);
        if (strcmp(argv[2], "lanes") == 0)
            tracer_track_switch(tracer, tracer_track_open(tracer, name));
        tracer_phase_begin(phase);
        if (own_name)
            tracer_phase_end(phase);
    }
    return tracer_close(tracer) < 0;
}
