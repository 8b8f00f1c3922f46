/* The tracepoints of peer_lttng.c. LTTng-UST includes this file several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "peer_lttng.h"

#if !defined(PEER_LTTNG_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define PEER_LTTNG_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(bench, begin, LTTNG_UST_TP_ARGS(int, phase),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, phase, phase)))
LTTNG_UST_TRACEPOINT_EVENT(bench, end, LTTNG_UST_TP_ARGS(int, phase),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, phase, phase)))

#endif

#include <lttng/tracepoint-event.h>
