/* links spans|messages COUNT AT_ONCE [OPTIONS]: so many of either, each of which ends as the one
 * AT_ONCE later begins. The trace is "trace". */
#include <string.h>
#include <tracer.h>

#include "bench.h"

static void record_spans(tracer_t *tracer, uint64_t count, uint64_t at_once)
{
    tracer_phase_t *phase = tracer_phase_define(tracer, "work");
    tracer_span_t *spans = calloc(at_once, sizeof *spans);
    need(spans != NULL, "out of memory");
    for (uint64_t i = 0, slot = 0; i < count + at_once; i++) {
        tracer_span_end(tracer, spans[slot]);
        spans[slot] = i < count ? tracer_span_begin(phase, 0) : 0;
        slot = slot + 1 < at_once ? slot + 1 : 0;
    }
    free(spans);
}

static void record_messages(tracer_t *tracer, uint64_t count, uint64_t at_once)
{
    tracer_channel_t *channel = tracer_channel_define(tracer, "queue");
    for (uint64_t i = 0; i < count + at_once; i++) {
        if (i >= at_once)
            tracer_channel_receive(channel, i - at_once);
        if (i < count)
            tracer_channel_send(channel, i, 64);
    }
}

int main(int argc, char **argv)
{
    uint64_t count = count_argument(argc, argv, 2), at_once = count_argument(argc, argv, 3);
    tracer_t *tracer = tracer_open("trace", argc > 4 ? argv[4] : "");
    need(tracer && at_once > 0, tracer_error());
    uint64_t start_ns = now_ns();
    (strcmp(argv[1], "spans") == 0 ? record_spans : record_messages)(tracer, count, at_once);
    print_time("pair_ns", start_ns, count);
    uint64_t closing_ns = now_ns();
    need(tracer_close(tracer) == 0, tracer_error());
    print_time("close_ns", closing_ns, count);
    return 0;
}
