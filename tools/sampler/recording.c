#include "sampler/recording.h"

#include <stdlib.h>

#include "base/memory.h"
#include "sampler/names.h"

typedef struct {
    uint32_t *phases; /* the outermost first */
    size_t depth, capacity;
} phase_stack;

typedef struct {
    recording *recording;
    tr_sink *out;
    named_frame *frames; /* by site; the phase is TR_NONE until a stack needs it */
    phase_stack open, next;
    uint64_t end_ns, played;
    tr_event batch[TR_BATCH];
    size_t batch_size;
} player;

static int flush(player *self)
{
    size_t size = self->batch_size;
    self->batch_size = 0;
    return size ? self->out->events(self->out, self->batch, size) : 0;
}

static int emit(player *self, tr_event_kind kind, uint32_t phase, uint64_t ns)
{
    self->batch[self->batch_size++] = (tr_event){.ns = ns, .kind = kind, .id = phase};
    return self->batch_size == TR_BATCH ? flush(self) : 0;
}

static int close_down_to(player *self, size_t depth)
{
    while (self->open.depth > depth)
        if (emit(self, TR_END, self->open.phases[--self->open.depth], self->end_ns) < 0)
            return -1;
    return 0;
}

static int name_frames(player *self, const call_stack *stack)
{
    recording *owner = self->recording;
    for (size_t i = 0; i < stack->depth; i++) {
        uint32_t id = stack->sites[i];
        if (self->frames[id].phase == TR_NONE &&
            name_site(&owner->source.trace, &owner->code.sites[id], &self->frames[id]) < 0)
            return -1;
    }
    return 0;
}

/* Stacks are shown from where the program's own code starts, however far the unwinding got beyond.
 * Gives whether there is such a place. */
static bool find_start(const player *self, const call_stack *stack, size_t *start)
{
    enum { MAX_START_UP_FRAMES = 10 };
    for (size_t i = TR_MIN(stack->depth, MAX_START_UP_FRAMES); i-- > 0;) {
        frame_role role = self->frames[stack->sites[i]].role;
        if (role != FRAME_INNER) {
            *start = role == FRAME_LAUNCH && i + 1 < stack->depth ? i + 1 : i;
            return true;
        }
    }
    return false;
}

/* A function that calls itself appears once. That changes nobody's time, and saves a functional
 * program thousands of events a sample, and its report as many levels. */
static void push_unless_recursive(phase_stack *stack, uint32_t phase)
{
    if (stack->depth == 0 || stack->phases[stack->depth - 1] != phase)
        stack->phases[stack->depth++] = phase;
}

static int push_marker(player *self, const char *name)
{
    uint32_t phase = name_marker(&self->recording->source.trace, name);
    self->next.phases[self->next.depth++] = phase;
    return phase == TR_NONE ? -1 : 0;
}

/* Sets `next` to the phases of the run's stack. */
static int translate(player *self, const sample_run *run)
{
    enum { MARKERS = 2 };
    const call_stack *stack = run->stack;
    phase_stack *next = &self->next;
    if (name_frames(self, stack) < 0 ||
        TR_RESERVE(next->phases, next->capacity, stack->depth + MARKERS) < 0)
        return -1;

    size_t start = 0;
    next->depth = 0;
    if (!find_start(self, stack, &start) && !stack->whole) {
        self->recording->source.trace.run.broken_stacks += run->count;
        if (push_marker(self, "[incomplete stack]") < 0)
            return -1;
    }
    for (size_t i = start; i < stack->depth; i++)
        push_unless_recursive(next, self->frames[stack->sites[i]].phase);
    return stack->in_kernel ? push_marker(self, "[kernel]") : 0;
}

static int play_run(void *context, const sample_run *run)
{
    player *self = context;
    if (translate(self, run) < 0)
        return -1;

    /* Nothing stays open across a gap, in which the thread did not run. */
    phase_stack last = self->open, next = self->next;
    size_t shared = 0, most = run->start_ns == self->end_ns ? TR_MIN(last.depth, next.depth) : 0;
    while (shared < most && last.phases[shared] == next.phases[shared])
        shared++;
    if (close_down_to(self, shared) < 0)
        return -1;
    for (size_t i = shared; i < next.depth; i++)
        if (emit(self, TR_BEGIN, next.phases[i], run->start_ns) < 0)
            return -1;
    self->open = next;
    self->next = last;

    const tr_source *source = &self->recording->source;
    self->end_ns = run->start_ns + run->count * source->trace.run.sample_period_ns;
    self->played += run->count;
    if (source->progress)
        source->progress((double)self->played / (double)source->trace.run.samples);
    return 0;
}

static int play_lanes(player *self)
{
    recording *owner = self->recording;
    for (size_t i = 0; i < owner->code.site_count; i++)
        self->frames[i].phase = TR_NONE;
    for (uint32_t lane = 0; lane < owner->source.trace.lanes.count; lane++)
        if (self->out->begin_lane(self->out, lane) < 0 ||
            spool_read(owner->spool, lane, play_run, self) < 0 || close_down_to(self, 0) < 0 ||
            flush(self) < 0 || self->out->end_lane(self->out) < 0)
            return -1;
    return 0;
}

static int play(tr_source *source, tr_sink *out)
{
    player self = {.recording = (recording *)source, .out = out};
    self.frames = tr_alloc(self.recording->code.site_count + 1, sizeof *self.frames);
    int result = self.frames ? play_lanes(&self) : -1;
    free(self.frames);
    free(self.open.phases);
    free(self.next.phases);
    return result;
}

static void destroy(tr_source *source)
{
    recording *self = (recording *)source;
    spool_free(self->spool);
    code_free(&self->code);
    free(self);
}

recording *recording_new(const char *base, uint64_t period_ns)
{
    recording *self = tr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->source.play = play;
    self->source.destroy = destroy;
    self->source.trace.run.sample_period_ns = period_ns;
    self->spool = spool_new(base);
    if (!self->spool) {
        tr_source_free(&self->source);
        return NULL;
    }
    return self;
}
