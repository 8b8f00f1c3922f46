#include "otf/otf2_watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/error.h"

static _Thread_local tr_watch *current;

/* Our callback stays registered, since taking it back would race with other threads' watches.
 * Errors outside a watch are the host's, and go where they went before. */
static _Atomic(OTF2_ErrorCallback) host_callback;
static _Thread_local bool forwarding; /* the host's callback may in turn forward to ours */

static void note(tr_watch *watch, OTF2_ErrorCode error)
{
    if (watch->error != OTF2_SUCCESS || error <= OTF2_SUCCESS)
        return;
    watch->error = error;
    if (error == OTF2_ERROR_MEM_FAULT || error == OTF2_ERROR_MEM_ALLOC_FAILED)
        watch->code = ENOMEM;
    else if (error >= OTF2_ERROR_E2BIG && error <= OTF2_ERROR_EXDEV)
        watch->code = errno;
}

TR_PRINTF(6, 0)
static OTF2_ErrorCode hear(void *data, const char *file, uint64_t line, const char *function,
                           OTF2_ErrorCode error, const char *format, va_list arguments)
{
    OTF2_ErrorCallback host = atomic_load(&host_callback);
    if (current) {
        note(current, error);
    } else if (host && !forwarding) {
        forwarding = true;
        error = host(data, file, line, function, error, format, arguments);
        forwarding = false;
    } else {
        fprintf(stderr, "[OTF2] %s:%" PRIu64 ": %s: ", file, line,
                OTF2_Error_GetDescription(error));
        if (format)
            vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
    }
    return error;
}

void tr_watch_begin(tr_watch *watch)
{
    *watch = (tr_watch){.outer = current};
    current = watch;
    OTF2_ErrorCallback former = OTF2_Error_RegisterCallback(hear, NULL);
    if (former != hear)
        atomic_store(&host_callback, former);
}

bool tr_watch_ok(tr_watch *watch, OTF2_ErrorCode result)
{
    note(watch, result);
    return watch->error == OTF2_SUCCESS;
}

bool tr_watch_got(tr_watch *watch, const void *handle)
{
    return tr_watch_ok(watch, handle ? OTF2_SUCCESS : OTF2_ERROR_PROCESSED_WITH_FAULTS) && handle;
}

void tr_watch_end(const tr_watch *watch)
{
    current = watch->outer;
}

int tr_watch_verdict(const tr_watch *watch, const char *verb, const char *base)
{
    tr_watch_end(watch);
    if (watch->error == OTF2_SUCCESS)
        return 0;
    if (watch->code == 0)
        return tr_fail(EIO, "cannot %s %s.otf2: %s", verb, base,
                       OTF2_Error_GetDescription(watch->error));
    errno = watch->code;
    return tr_fail_errno("cannot %s %s.otf2", verb, base);
}
