/* For a program that holds several cases: `PROGRAM CASE [NUMBER]` runs one, with the base "out". */
#ifndef CASES_H
#define CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracer.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, tracer_error()),   \
                    _exit(1)))

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

typedef struct {
    const char *name;
    void (*run)(void);
} test_case;

static long how_many;
static tracer_t *tracer;
static tracer_phase_t *a;

static inline void open_out(const char *options)
{
    tracer = tracer_open("out", options);
    a = tracer_phase_define(tracer, "A");
    CHECK(a);
}

static inline void pairs(tracer_phase_t *phase, long count)
{
    for (long i = 0; i < count; i++) {
        tracer_phase_begin(phase);
        tracer_phase_end(phase);
    }
}

static inline void print_peak_memory(void)
{
    char line[128];
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("peak %ld\n", strtol(line + 6, NULL, 10) * 1024);
    fclose(status);
}

static inline int run_case(int argc, char **argv, const test_case *cases)
{
    how_many = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    while (cases->name && strcmp(cases->name, argv[1]) != 0)
        cases++;
    CHECK(cases->name);
    cases->run();
    return 0;
}

#endif
