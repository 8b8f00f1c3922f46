#include "lifecycle/base.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/placeholders.h"

/* Takes `name`, which may be NULL after a failure. */
static int set_base(tr_life *life, char *name)
{
    const char *kept;
    char *base = name ? tr_path_base(name) : NULL;
    int result = tr_options_keep(&life->options, &kept, base);
    if (result == 0) {
        life->bases.current = kept;
        life->bases.first = life->bases.first ? life->bases.first : kept;
    }
    free(name);
    free(base);
    return result;
}

/* A child fills the pattern in again, perhaps in another working folder, so it is kept absolute. */
static int keep_pattern(tr_life *life, const char *pattern)
{
    tr_packer absolute = {0};
    char *folder = pattern[0] == '/' ? tr_copy("") : tr_path_absolute("");
    if (!folder)
        return -1;
    for (const char *next = folder; *next; next++)
        tr_pack_bytes(&absolute, *next == '%' ? "%%" : next, *next == '%' ? 2 : 1);
    tr_pack_bytes(&absolute, pattern, strlen(pattern) + 1);
    int result = tr_options_keep(&life->options, &life->bases.unique_pattern,
                                 absolute.failed ? NULL : (const char *)absolute.data);
    free(folder);
    free(absolute.data);
    return result;
}

int tr_choose_base(tr_life *life, const char *name)
{
    const char *pattern = tr_os_getenv("TRACER_BASE");
    life->bases.current = "";
    if (name && *name)
        return set_base(life, tr_copy(name));
    if (!pattern && life->options.outputs == 0)
        return 0;
    if (!pattern)
        return tr_fail(EINVAL, "the trace has no base: give one, or set TRACER_BASE");

    bool unique;
    if (set_base(life, tr_expand_base(pattern, &unique)) < 0)
        return -1;
    return unique ? keep_pattern(life, pattern) : 0;
}

int tr_take_own_base(tr_life *life)
{
    bool unique;
    life->options.metrics = ""; /* that file is the first process's */
    if (life->options.outputs == 0)
        return 0;
    if (life->bases.unique_pattern)
        return set_base(life, tr_expand_base(life->bases.unique_pattern, &unique));
    return set_base(life, tr_format("%s.%ld", life->bases.first, (long)getpid()));
}
