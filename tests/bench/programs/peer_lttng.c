/* peer_lttng PAIRS: a tracepoint for each begin and each end. Run by peer_lttng.sh. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "peer_lttng.h"

#include "bench.h"

int main(int argc, char **argv)
{
    uint64_t pairs = count_argument(argc, argv, 1);
    need(lttng_ust_tracepoint_enabled(bench, begin), "no LTTng session is recording");
    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++) {
        lttng_ust_tracepoint(bench, begin, 1);
        lttng_ust_tracepoint(bench, end, 1);
    }
    print_time("pair_ns", start, pairs);
    return 0;
}
