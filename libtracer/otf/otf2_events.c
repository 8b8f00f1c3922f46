#include "otf/otf2_events.h"

#include <inttypes.h>
#include <stdio.h>

#define GO_ON OTF2_CALLBACK_SUCCESS
#define STOP OTF2_CALLBACK_INTERRUPT

static bool flush(tr_otf2_player *self)
{
    if (self->count > 0 && !self->failed) {
        self->failed = (!self->begun && self->out->begin_lane(self->out, self->lane) < 0) ||
                       self->out->events(self->out, self->batch, self->count) < 0;
        self->begun = true;
    }
    self->count = 0;
    return !self->failed;
}

/* A new event in the batch, or NULL if reading must stop. Our own times are in order and within
 * the clock's range, so one that is not shows damage: in a cut file, libotf2 reads stale memory. */
static inline tr_event *add_event(tr_otf2_player *self, uint64_t time, tr_event_kind kind,
                                  uint32_t id)
{
    if (!self->catalog->ours)
        time = tr_otf2_ns(self->catalog, time);
    else if (time < self->last_ns || time > self->catalog->last_tick)
        return NULL;
    if (self->count == TR_BATCH && !flush(self))
        return NULL;
    self->last_ns = time;
    tr_event *event = &self->batch[self->count++];
    *event = (tr_event){.ns = time, .kind = kind, .id = id};
    return event;
}

static inline OTF2_CallbackCode add_edge(tr_otf2_player *self, uint64_t time, tr_event_kind kind,
                                         OTF2_RegionRef ref)
{
    const tr_otf2_region *region = TR_FIND(tr_otf2_region, &self->catalog->regions, ref);
    self->used++;
    return region && add_event(self, time, kind, region->phase) ? GO_ON : STOP;
}

/* The text need not outlive the call. */
static OTF2_CallbackCode add_note(tr_otf2_player *self, uint64_t time, OTF2_ParameterRef ref,
                                  const char *text)
{
    const tr_otf2_link *key = TR_FIND(tr_otf2_link, &self->catalog->parameters, ref);
    tr_event *event = key && text ? add_event(self, time, TR_ANNOTATION, key->target) : NULL;
    if (!event)
        return STOP;
    event->text = text;
    self->used++;
    return flush(self) ? GO_ON : STOP;
}

static OTF2_CallbackCode add_value(tr_otf2_player *self, uint64_t time, OTF2_MetricMemberRef ref,
                                   OTF2_Type type, OTF2_MetricValue value)
{
    const tr_otf2_member *member = TR_FIND(tr_otf2_member, &self->catalog->members, ref);
    tr_event *event =
        member ? add_event(self, time, member->counter ? TR_ADD : TR_SET, member->metric) : NULL;
    if (!event)
        return STOP;
    if (!member->counter) {
        double whole =
            type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
        event->value = member->scale * (type == OTF2_TYPE_DOUBLE ? value.floating_point : whole);
    } else if (!member->accumulated) {
        event->amount = value.signed_int;
    } else {
        uint64_t *total = tr_total(&self->totals, member->metric);
        self->failed = !total;
        if (!total)
            return STOP;
        event->amount = (int64_t)(value.unsigned_int - *total);
        *total = value.unsigned_int;
    }
    return GO_ON;
}

/* What libotf2 passes first to every callback. */
#define RECORD                                                                                     \
    __attribute__((unused)) OTF2_LocationRef location, OTF2_TimeStamp time,                        \
        __attribute__((unused)) uint64_t position, void *data,                                     \
        __attribute__((unused)) OTF2_AttributeList *attributes

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region)
{
    tr_otf2_player *self = data;
    bool resumed = self->catalog->resumed != OTF2_UNDEFINED_ATTRIBUTE &&
                   OTF2_AttributeList_TestAttributeByID(attributes, self->catalog->resumed);
    return add_edge(self, time, resumed ? TR_RESUME : TR_BEGIN, region);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region)
{
    return add_edge(data, time, TR_END, region);
}

static OTF2_RegionRef region_of(const tr_otf2_player *self, OTF2_CallingContextRef ref)
{
    const tr_otf2_link *context = TR_FIND(tr_otf2_link, &self->catalog->contexts, ref);
    return context ? context->target : OTF2_UNDEFINED_REGION;
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef context, uint32_t unwound)
{
    (void)unwound;
    return add_edge(data, time, TR_BEGIN, region_of(data, context));
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef context)
{
    return add_edge(data, time, TR_END, region_of(data, context));
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef ref, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    tr_otf2_player *self = data;
    const tr_otf2_class *class = TR_FIND(tr_otf2_class, &self->catalog->classes, ref);
    if (!class || class->count != count)
        return STOP;
    self->used++;
    for (uint8_t i = 0; i < count; i++)
        if (add_value(self, time, class->members[i], types[i], values[i]) != GO_ON)
            return STOP;
    return GO_ON;
}

static OTF2_CallbackCode on_string(RECORD, OTF2_ParameterRef parameter, OTF2_StringRef ref)
{
    tr_otf2_player *self = data;
    if (ref > self->catalog->properties.note_count || ref == 0)
        return self->catalog->ours
                   ? STOP
                   : add_note(self, time, parameter, tr_otf2_string(self->catalog, ref));
    return add_note(self, time, parameter, tr_note_window_find(&self->notes, ref, self->errors));
}

static OTF2_CallbackCode on_signed(RECORD, OTF2_ParameterRef parameter, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    return add_note(data, time, parameter, text);
}

static OTF2_CallbackCode on_unsigned(RECORD, OTF2_ParameterRef parameter, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    return add_note(data, time, parameter, text);
}

void tr_otf2_player_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_string);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
}

void tr_otf2_player_begin(tr_otf2_player *self, uint32_t lane, tr_error_scope *errors)
{
    self->errors = errors;
    self->lane = lane;
    self->begun = false;
    self->last_ns = self->catalog->ours ? self->catalog->first_tick : 0;
    self->used = 0;
    self->totals.lane++;
}

int tr_otf2_player_end(tr_otf2_player *self, bool damaged)
{
    if (damaged && self->count > 0)
        self->count--; /* the last record that could be read may be only part of one */
    if (!flush(self))
        return -1;
    return self->begun ? self->out->end_lane(self->out) : 0;
}
