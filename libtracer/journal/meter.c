#include "journal/meter.h"

#include "base/numbers.h"
#include "base/units.h"

enum { LONGEST_WINDOW_SECONDS = 900 };

bool tr_meter_is_pausing(const tr_header *header)
{
    return header->meter.state & 1;
}

uint64_t tr_meter_total(const tr_header *header, uint64_t now)
{
    uint64_t state = header->meter.state;
    return state & 1 ? tr_less(now, state / 2) : state / 2;
}

static uint64_t time_of_step(const tr_header *header, uint64_t step)
{
    return header->identity.start_ns + step * TR_METER_STEP_NS;
}

void tr_meter_switch(tr_header *header, bool pausing, uint64_t now)
{
    tr_meter *meter = &header->meter;
    uint64_t steps = (now - header->identity.start_ns) / TR_METER_STEP_NS + 1;
    uint64_t first = TR_MAX(meter->marked, tr_less(steps, TR_METER_MARKS));
    for (uint64_t step = first; step < steps; step++)
        meter->marks[step % TR_METER_MARKS] = tr_meter_total(header, time_of_step(header, step));
    meter->marked = steps;

    uint64_t total = tr_meter_total(header, now);
    meter->state = pausing ? 2 * (now - total) + 1 : 2 * total;
}

/* A step has no mark only if nothing has changed since before it. */
static double total_at_step(const tr_header *header, uint64_t step, uint64_t now)
{
    uint64_t total = tr_meter_total(header, TR_MIN(time_of_step(header, step), now));
    return (double)(step < header->meter.marked ? header->meter.marks[step % TR_METER_MARKS]
                                                : total);
}

static double total_at(const tr_header *header, uint64_t then, uint64_t now)
{
    uint64_t step = (then - header->identity.start_ns) / TR_METER_STEP_NS;
    uint64_t from = time_of_step(header, step);
    uint64_t until = TR_MIN(time_of_step(header, step + 1), now);
    double before = total_at_step(header, step, now);
    double after = total_at_step(header, step + 1, now);
    return before + (after - before) * (double)(then - from) / (double)TR_MAX(until - from, 1);
}

double tr_meter_overhead(const tr_header *header, uint64_t now, double seconds)
{
    if (now <= header->identity.start_ns)
        return 0;
    uint64_t window = now - header->identity.start_ns;
    double paused = (double)tr_meter_total(header, now);
    double wanted = TR_MIN(seconds, LONGEST_WINDOW_SECONDS) * (double)TR_SECOND;
    if (seconds > 0 && wanted < (double)window) {
        window = TR_MAX((uint64_t)wanted, 1);
        paused -= total_at(header, now - window, now);
    }
    return TR_MIN(TR_MAX(paused / (double)window, 0), 1);
}
