/* The entry points that ask about a tracer, and pause it. */
#include "base/substring.h"
#include "lifecycle/life.h"
#include "record/thread.h"

const char *tracer_error(void)
{
    return tr_error();
}

const char *tracer_version(void)
{
    return PACKAGE_VERSION;
}

const char *tracer_option(tracer_t *tracer, const char *key)
{
    if (!tracer)
        return NULL;
    tr_substring name = tr_substring_trim(tr_substring_of(key ? key : ""));
    if (tr_substring_is(name, "base"))
        return tr_life_of(tracer)->bases.current;
    if (tr_substring_is(name, "paused"))
        return tracer->header->paused ? "on" : "off";
    return tr_options_get(tracer->settings.options, key ? key : "");
}

static void set_paused(tracer_t *tracer, bool paused)
{
    if (!tracer)
        return;
    tr_guard guard = tr_guard_begin();
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state != TR_FINISHED)
        tracer->header->paused = paused;
    pthread_mutex_unlock(&tracer->lock);
    tr_guard_end_quietly(&guard);
}

void tracer_pause(tracer_t *tracer)
{
    set_paused(tracer, true);
}

void tracer_resume(tracer_t *tracer)
{
    set_paused(tracer, false);
}

void tracer_interrupt(tracer_t *tracer)
{
    if (!tracer)
        return;
    tr_guard guard = tr_guard_begin();
    pthread_mutex_lock(&tracer->lock);
    if (tracer->state == TR_RECORDING)
        tracer->header->interrupted = true;
    pthread_mutex_unlock(&tracer->lock);
    tr_guard_end_quietly(&guard);
}
