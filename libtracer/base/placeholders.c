#include "base/placeholders.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/os.h"

/* An MPI launcher's variables come first: under mpirun, Slurm's describe the launcher. */
static const char *const rank_variables[] = {
    "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID",
};

int32_t tr_job_rank(void)
{
    for (size_t i = 0; i < TR_COUNT(rank_variables); i++) {
        const char *value = tr_os_getenv(rank_variables[i]);
        char *end = NULL;
        long rank = value ? strtol(value, &end, 10) : -1;
        if (rank >= 0 && rank <= INT32_MAX && *end == '\0')
            return (int32_t)rank;
    }
    return -1;
}

/* Outside a job, the rank and the job are 0. */
static bool fill(char letter, char *text, size_t size)
{
    const char *job = tr_os_getenv("SLURM_JOB_ID");
    const char *step = tr_os_getenv("SLURM_STEP_ID");
    switch (letter) {
    case 'p':
        return snprintf(text, size, "%ld", (long)getpid()) > 0;
    case 'h':
        return snprintf(text, size, "%s", tr_os_host().text) >= 0;
    case 'r':
        return snprintf(text, size, "%d", (int)TR_MAX(tr_job_rank(), 0)) > 0;
    case 'j':
        return snprintf(text, size, "%s%s%s", job ? job : "0", step ? "." : "", step ? step : "") >
               0;
    case 'u': /* one process id on one host is never at one nanosecond twice */
        return snprintf(text, size, "%.64s-%ld-%" PRIx64, tr_os_host().text, (long)getpid(),
                        tr_clock_ns() + (uint64_t)tr_clock_wall_offset()) > 0;
    case '%':
        return snprintf(text, size, "%%") > 0;
    default:
        return false;
    }
}

char *tr_expand_base(const char *pattern, bool *unique)
{
    tr_packer base = {0};
    *unique = false;
    for (const char *next = pattern; *next; next++) {
        char text[256] = {*next};
        *unique |= next[0] == '%' && next[1] == 'u';
        if (*next == '%' && !fill(*++next, text, sizeof text)) {
            free(base.data);
            tr_fail(EINVAL,
                    "TRACER_BASE has the unknown placeholder '%%%.1s' in '%s'; there are %%p, %%h, "
                    "%%r, %%j and %%u, and %%%% is a percent sign",
                    next, pattern);
            return NULL;
        }

        tr_pack_bytes(&base, text, strlen(text));
    }
    tr_pack_bytes(&base, "", 1);
    if (!base.failed)
        return (char *)base.data;
    free(base.data);
    return NULL;
}
