#include "profile/probes.h"

#include "base/memory.h"

enum { MOST_HELD = 256 };

/* Work, a wait, or a probe: that is a wait and then work, either of which may be empty. */
typedef struct tr_held_note {
    tr_wait wait;
    tr_path *probe;
    uint64_t since_ns, until_ns;
    size_t cost_count;
    tr_cost costs[TR_KEPT_COSTS];
} held_note;

static int pass_on(const tr_probes *self, held_note *note)
{
    if (note->probe) {
        note->since_ns = TR_MAX(note->since_ns, note->wait.until_ns);
        note->probe->wait_ns += note->since_ns - note->wait.since_ns;
        note->costs[note->cost_count++] =
            (tr_cost){0, note->probe->phase, note->until_ns - note->since_ns};
    }
    if (note->wait.until_ns > note->wait.since_ns &&
        tr_delays_note_wait(self->delays, self->lane, note->wait) < 0)
        return -1;
    return note->until_ns > note->since_ns
               ? tr_delays_note_work(self->delays, self->lane, note->since_ns, note->until_ns,
                                     note->costs, note->cost_count)
               : 0;
}

static held_note *note_at(const tr_probes *self, size_t index)
{
    return &self->held[(self->oldest + index) % MOST_HELD];
}

/* Passes on the oldest note, and those after it up to the next probe. */
static int release(tr_probes *self)
{
    do {
        if (pass_on(self, note_at(self, 0)) < 0)
            return -1;
        self->oldest++;
    } while (--self->count > 0 && !note_at(self, 0)->probe);
    return 0;
}

static int add(tr_probes *self, held_note *note)
{
    if (self->count == MOST_HELD && release(self) < 0)
        return -1;
    if (self->count == 0 && !note->probe)
        return pass_on(self, note);
    if (!self->held && !(self->held = tr_alloc(MOST_HELD, sizeof *self->held)))
        return -1;
    *note_at(self, self->count++) = *note;
    return 0;
}

int tr_probes_note_work(tr_probes *self, uint64_t since_ns, uint64_t until_ns,
                        const tr_costs *costs)
{
    if (self->count == 0)
        return tr_delays_note_work(self->delays, self->lane, since_ns, until_ns, costs->all,
                                   costs->count);
    held_note note = {.since_ns = since_ns, .until_ns = until_ns};
    for (; note.cost_count < costs->count; note.cost_count++)
        note.costs[note.cost_count] = costs->all[note.cost_count];
    return add(self, &note);
}

int tr_probes_note_wait(tr_probes *self, tr_wait wait)
{
    return add(self, &(held_note){.wait = wait});
}

int tr_probes_note_probe(tr_probes *self, tr_path *path, uint64_t since_ns, uint64_t until_ns)
{
    return add(self, &(held_note){{.since_ns = since_ns}, path, since_ns, .until_ns = until_ns});
}

void tr_probes_offer(tr_probes *self, tr_wait wait)
{
    uint64_t error_ns = 2 * self->delays->trace->run.clock_error_ns;
    for (size_t i = self->count; i-- > 0;) {
        held_note *note = note_at(self, i);
        if (!note->probe || wait.arrival_ns <= note->since_ns)
            continue;
        if (wait.arrival_ns > note->until_ns + error_ns)
            return;
        if (wait.arrival_ns > note->wait.arrival_ns) {
            note->wait = wait;
            note->wait.since_ns = note->since_ns;
            note->wait.until_ns = TR_MIN(wait.arrival_ns, note->until_ns);
        }
    }
}

int tr_probes_end_lane(tr_probes *self)
{
    while (self->count > 0)
        if (release(self) < 0)
            return -1;
    return tr_delays_end_lane(self->delays, self->lane);
}
