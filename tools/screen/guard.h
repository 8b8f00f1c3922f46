/* Standard output for formats that carry control characters as they are, CSV and Prometheus text.
 * A pipe or a file gets them so. A terminal, which they could steer, gets them made visible. */
#ifndef TOOLS_SCREEN_GUARD_H
#define TOOLS_SCREEN_GUARD_H

#include <stdio.h>

typedef struct {
    FILE *out;
    char *text;
    size_t size;
} guarded_output;

int guarded_open(guarded_output *output);
int guarded_close(guarded_output *output);

#endif
