#include "record/tracer.h"

void tr_give_up(tracer_t *tracer)
{
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state < TR_FAILED) {
        tr_failure_keep(&tracer->failure);
        tracer->state = TR_FAILED;
        tracer->header->epoch++;
    }
    tracer->drain.pool.closed = true;
    pthread_mutex_unlock(&tracer->lock);
}

void tr_count_lost(tracer_t *tracer)
{
    if (tracer->state != TR_FINISHED)
        tracer->header->lost_events++;
}
