/* Open Trace Format: OTF2 in and out, and classic OTF out. A base comes from tr_path_base. */
#ifndef TR_OTF_OTF_H
#define TR_OTF_OTF_H

#include "stream/sink.h"
#include "stream/source.h"

/* Reads the archive of that anchor file, whoever wrote it. */
tr_source *tr_otf2_source(const char *anchor);

/* These write beside `base`, and replace a trace that is there only in their `finish`. */
tr_sink *tr_otf2_sink(const char *base);
tr_sink *tr_otf_sink(const char *base);

/* As tr_otf2_sink where configure finds libotf2's chunks other than expected. */
tr_sink *tr_otf2_plain_sink(const char *base);

/* Fails with EEXIST, naming the path and a way out, if writing at `base` would touch something
 * that is not a trace. The classic one fails with ENOTSUP in a build without libotf. */
int tr_otf2_check(const char *base);
int tr_otf_check(const char *base);

/* Removes the trace at `base`, if there is one, and nothing else. */
int tr_otf2_remove(const char *base);
int tr_otf_remove(const char *base);

#endif
