/* The formats of `tracer convert` that are one text file, and its filter. `path` is as for
 * output_open, and must outlive the sink. Each says aloud what it had to leave out. */
#ifndef TOOLS_EXPORT_EXPORT_H
#define TOOLS_EXPORT_EXPORT_H

#include "profile/summary.h"
#include "stream/sink.h"

/* The Trace Event Format, which Perfetto and chrome://tracing open. */
tr_sink *chrome_sink(const char *path);

tr_sink *speedscope_sink(const char *path);

/* A line for each call path, with its self time in nanoseconds. */
int folded_write(const tr_summary *summary, const char *path);

/* Passes on to `next` all but the counters, the gauges and GC time, which also lose their
 * definitions. It owns `next`, even if it fails, and takes NULL for a failure. */
tr_sink *no_metrics_filter(tr_sink *next);

#endif
