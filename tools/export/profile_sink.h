/* The figures of `tracer report` as a sink, so that they can follow a filter or share a pass. */
#ifndef TOOLS_EXPORT_PROFILE_SINK_H
#define TOOLS_EXPORT_PROFILE_SINK_H

#include "profile/summary.h"

/* Its `finish` sets *summary, which the caller then frees. */
tr_sink *profile_sink(tr_summary **summary);

#endif
