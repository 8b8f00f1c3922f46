/* The forms in which `tracer filter` prints what is worth leaving out. */
#ifndef TOOLS_FILTER_FILTER_H
#define TOOLS_FILTER_FILTER_H

#include <stdio.h>

#include "common/hot.h"

/* Each prints what leaves out the hot phases, as far as that spares the weighty ones. Where it
 * does, `covered`, which is by the index in found->hot, becomes true. */
int filter_put_options(FILE *out, const tr_summary *summary, const hot_phases *found,
                       bool *covered);
int filter_put_gcc(FILE *out, const hot_phases *found, bool *covered);

/* "1,000,000 calls, 24.0 MB, 45.1 ms". Of throttled phases only the first calls are known. */
typedef struct {
    char text[160];
} saving_text;

saving_text filter_saving(const tr_summary *summary, uint64_t calls, bool throttled);

#endif
