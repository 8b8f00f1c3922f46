/* Where an export goes: standard output for "-", else a file that appears only once it is whole,
 * and is compressed if its name ends in ".gz". */
#ifndef TOOLS_EXPORT_OUTPUT_H
#define TOOLS_EXPORT_OUTPUT_H

#include <stdio.h>

typedef struct output output;

output *output_open(const char *path);

/* Takes no lock, so it is for one thread only. */
FILE *output_stream(const output *out);

/* Fails, with the cause, if a write to the stream has. */
int output_check(const output *out);

int output_commit(output *out);

/* Takes NULL. Without a commit, what was at the path stays as it was. */
void output_free(output *out);

#endif
