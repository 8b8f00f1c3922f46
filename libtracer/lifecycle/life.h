/* A tracer over its whole life: what opening, forking and closing need beside what recording does.
 */
#ifndef TR_LIFECYCLE_LIFE_H
#define TR_LIFECYCLE_LIFE_H

#include <sys/stat.h>

#include "record/tracer.h"

/* In the options' arena, where earlier ones stay valid for tracer_option. */
typedef struct {
    const char *_Atomic current;
    const char *first;          /* that of the process which opened the tracer */
    const char *unique_pattern; /* TRACER_BASE made absolute, if it has %u */

    /* Of a base that has the process id in it, which another process may have had too. */
    const char *unnumbered;
    unsigned number;

    struct stat root; /* the folder / that these paths start from */
} tr_bases;

/* The forked descendants that could not record. They share this memory with the process. */
typedef struct {
    _Atomic uint32_t count, pid;
} tr_unrecorded_children;

typedef struct {
    pthread_t thread;
    atomic_bool joinable; /* there is one, and no other thread has set out to join it */
    atomic_bool missing;  /* none could be started, and no thread has yet stood in for it */
    atomic_bool done;     /* there is none, or it has done its last */
} tr_background;

typedef struct tr_life {
    tracer_t tracer;
    tr_options options;
    tr_bases bases;
    tr_header *spare_header; /* for recorders to read while there is no journal */
    tr_background background;
    tr_unrecorded_children *unrecorded; /* until a child records, these are its ancestor's */
    atomic_bool told;                   /* a caller has been given the outcome */

    /* Under the registry's lock. */
    bool was_default, closed;
    struct tr_life *next_retired;
} tr_life;

static inline tr_life *tr_life_of(tracer_t *tracer)
{
    return (tr_life *)tracer;
}

#endif
