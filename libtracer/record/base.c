/* Which base a tracer writes to. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/placeholders.h"
#include "record/state.h"

/* Takes `name`, which may be NULL after a failure. Earlier bases stay valid for tracer_option. */
static int set_base(tracer_t *tracer, char *name)
{
    const char *kept;
    char *base = name ? tr_path_base(name) : NULL;
    int result = tr_options_keep(&tracer->options, &kept, base);
    if (result == 0) {
        tracer->base = kept;
        tracer->first_base = tracer->first_base ? tracer->first_base : kept;
    }
    free(name);
    free(base);
    return result;
}

/* A child fills the pattern in again, perhaps in another working folder, so it is kept absolute. */
static int keep_pattern(tracer_t *tracer, const char *pattern)
{
    tr_packer absolute = {0};
    char *folder = pattern[0] == '/' ? tr_copy("") : tr_path_absolute("");
    if (!folder)
        return -1;
    for (const char *next = folder; *next; next++)
        tr_pack_bytes(&absolute, *next == '%' ? "%%" : next, *next == '%' ? 2 : 1);
    tr_pack_bytes(&absolute, pattern, strlen(pattern) + 1);
    int result = tr_options_keep(&tracer->options, &tracer->unique_pattern,
                                 absolute.failed ? NULL : (const char *)absolute.data);
    free(folder);
    free(absolute.data);
    return result;
}

int tr_choose_base(tracer_t *tracer, const char *name)
{
    const char *pattern = tr_os_getenv("TRACER_BASE");
    tracer->base = "";
    if (name && *name)
        return set_base(tracer, tr_copy(name));
    if (!pattern && tracer->options.outputs == 0)
        return 0;
    if (!pattern)
        return tr_fail(EINVAL, "the trace has no base: give one, or set TRACER_BASE");

    bool unique;
    if (set_base(tracer, tr_expand_base(pattern, &unique)) < 0)
        return -1;
    return unique ? keep_pattern(tracer, pattern) : 0;
}

int tr_take_own_base(tracer_t *tracer)
{
    bool unique;
    tracer->options.metrics = ""; /* that file is the first process's */
    if (tracer->options.outputs == 0)
        return 0;
    if (tracer->unique_pattern)
        return set_base(tracer, tr_expand_base(tracer->unique_pattern, &unique));
    return set_base(tracer, tr_format("%s.%ld", tracer->first_base, (long)getpid()));
}
