#include "record/registry.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tracer_t *_Atomic open_tracers; /* in order of their indexes */

_Atomic uint32_t tr_registry_removals;

void tr_registry_lock(void)
{
    pthread_mutex_lock(&lock);
}

void tr_registry_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

tracer_t *tr_registry_first(void)
{
    return open_tracers;
}

void tr_registry_add(tracer_t *tracer)
{
    tracer_t *before = NULL;
    tracer->index = 0;
    for (tracer->next = open_tracers; tracer->next && tracer->next->index == tracer->index;
         tracer->index++) {
        before = tracer->next;
        tracer->next = before->next;
    }
    if (before)
        before->next = tracer;
    else
        open_tracers = tracer;
}

void tr_registry_remove(tracer_t *tracer)
{
    tr_registry_removals++;
    if (open_tracers == tracer)
        open_tracers = tracer->next;
    for (tracer_t *before = open_tracers; before; before = before->next)
        if (before->next == tracer)
            before->next = tracer->next;
}
