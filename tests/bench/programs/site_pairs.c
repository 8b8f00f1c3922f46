/* site_pairs PAIRS: begins and ends of one site. With -DIDLE_SITES=N, that many more never run. */
#include <tracer.h>

#include "bench.h"

static tracer_site_t site = {.name = "work"};

/* Built without -pie, or the time would be the loader's, which relocates each name. */
#ifdef IDLE_SITES
__extension__ tracer_site_t idle[IDLE_SITES] = {[0 ... IDLE_SITES - 1] = {.name = "idle"}};
#endif

int main(int argc, char **argv)
{
    uint64_t pairs = count_argument(argc, argv, 1);
    tracer_t *tracer = tracer_default();
    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++) {
        tracer_site_begin(&site);
        tracer_site_end(&site);
    }
    print_time("pair_ns", start, pairs);
    need(tracer_close(tracer) == 0, "cannot write the trace");
    printf("cpu_ns %llu\n", (unsigned long long)clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}
