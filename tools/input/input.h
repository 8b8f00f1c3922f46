/* The TRACE operand: a base, an anchor file, a folder of one trace, a journal, a profile or Chrome
 * JSON. */
#ifndef TOOLS_INPUT_INPUT_H
#define TOOLS_INPUT_INPUT_H

#include <stdbool.h>

#include "profile/summary.h"
#include "stream/source.h"

typedef enum { INPUT_ARCHIVE, INPUT_JOURNAL, INPUT_PROFILE, INPUT_CHROME } input_kind;

/* The file that `name` means, which the caller frees. A base's journal is newer than its archive,
 * and so comes first. */
char *input_find(const char *name, input_kind *kind);

/* The same, but a profile is refused. */
char *input_find_timeline(const char *name, input_kind *kind);

/* The absolute base of the run that such a file is of, which the caller frees. A journal that lay
 * beside its base takes the base along when it is moved. BASE.crashed.journal has BASE.crashed. */
char *input_base(const char *path);

/* The journal that `name` means. One of another host is refused unless `force` is set. */
char *input_find_journal(const char *name, bool force);

/* The timeline, with progress shown. Says so when it comes from a live or crashed journal. */
tr_source *input_source(const char *name);

/* The call graph, from any kind of input, with the short slices if they are to be had. Warns of
 * damage. */
tr_summary *input_summary(const char *name);

/* Of a finished run whose timeline lacks its start or its short slices: the profile beside the
 * archive `path`, which lacks nothing. Fails if that is not there, or is another run's. */
tr_summary *input_whole_profile(const char *path, const tr_run *run);

/* After playing a source: warns if part of it could not be read. */
void input_warn(const char *name, const tr_run *run);

/* Of an OTF2 archive: warns if other readers, which open every lane at once, would run out of
 * descriptors under the present limit. */
void warn_of_many_lanes(const char *name, size_t lanes);

#endif
