/* Closing a tracer: finishing it, and then letting go of all that no handle can reach. */
#include "lifecycle/default.h"
#include "lifecycle/open.h"
#include "lifecycle/process.h"
#include "record/registry.h"
#include "record/thread.h"

int tracer_close(tracer_t *tracer)
{
    if (!tracer)
        return 0;
    tr_life *life = tr_life_of(tracer);
    int result = tracer_finish(tracer);

    tr_guard guard = tr_guard_begin();
    tr_registry_lock();
    bool was_open = !life->closed;
    life->closed = true;
    tr_default_forget(tracer);
    bool unused = was_open && tr_process_retire(life);
    tr_drain_forget_profile(&tracer->drain); /* even if the handles stay */
    tr_registry_unlock();
    if (unused)
        tr_life_free(life);
    tr_guard_end_quietly(&guard);
    return result;
}
