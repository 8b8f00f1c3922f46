/* Guards against an -o that would destroy the trace itself. */
#ifndef TOOLS_EXPORT_OVERWRITE_H
#define TOOLS_EXPORT_OVERWRITE_H

/* Fails if `path` is the file `input`, by whatever name. */
int refuse_same_file(const char *path, const char *input);

/* Fails if `path` is an existing journal, or the anchor or definitions of an archive. */
int refuse_trace_file(const char *path);

#endif
