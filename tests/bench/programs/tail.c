/* tail PAIRS floor|tracer: times each pair alone. Each time includes one more read of the clock. */
#include <string.h>
#include <tracer.h>

#include "bench.h"

/* A bucket for each count of cycles. The last takes all that are longer. */
enum { BUCKETS = 1 << 22 };

static uint32_t histogram[BUCKETS];

static uint64_t quantile(uint64_t total, double share)
{
    uint64_t bucket = 0, seen = histogram[0];
    while ((double)seen < share * (double)total)
        seen += histogram[++bucket];
    return bucket;
}

int main(int argc, char **argv)
{
    need(argc == 3, "usage: tail PAIRS floor|tracer");
    uint64_t pairs = count_argument(argc, argv, 1);
    tracer_t *tracer = NULL;
    tracer_phase_t *phase = NULL;
    if (strcmp(argv[2], "tracer") == 0) {
        tracer = tracer_open("trace", NULL);
        phase = tracer_phase_define(tracer, "work");
        need(phase != NULL, tracer_error());
    }
    explicit_bzero(histogram, sizeof histogram); /* takes its page faults now */

    uint64_t start_ns = now_ns(), start = cycles(), before = start, worst = 0;
    for (uint64_t i = 0; i < pairs; i++) {
        if (phase) {
            tracer_phase_begin(phase);
            tracer_phase_end(phase);
        } else {
            bare_pair();
        }
        uint64_t after = cycles(), spent = after - before;
        histogram[spent < BUCKETS ? spent : BUCKETS - 1]++;
        worst = spent > worst ? spent : worst;
        before = after;
    }
    double cycle_ns = (double)(now_ns() - start_ns) / (double)(before - start);

    printf("median_ns %.1f\n", (double)quantile(pairs, 0.5) * cycle_ns);
    printf("p9999_ns %.1f\n", (double)quantile(pairs, 0.9999) * cycle_ns);
    printf("worst_ns %.1f\n", (double)worst * cycle_ns);
    int closed = tracer_close(tracer);
    need(closed == 0, tracer_error());
    return 0;
}
