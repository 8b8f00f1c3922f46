/* Which row of a summary each phase of its trace became. The page knows phases only as rows. */
#ifndef TOOLS_VIEWER_PHASE_ROWS_H
#define TOOLS_VIEWER_PHASE_ROWS_H

#include "profile/summary.h"

/* By the kind of lane that it ran on, then by the phase's id; TR_NONE if it never ran there. */
typedef struct {
    uint32_t *by_kind[TR_LANE_KINDS];
} phase_rows;

int phase_rows_find(phase_rows *rows, const tr_trace *trace, const tr_summary *summary);
void phase_rows_free(phase_rows *rows);

#endif
