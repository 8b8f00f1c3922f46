/* The OTF2 writer. One file is open at a time, so memory does not follow the number of lanes. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/os.h"
#include "otf/clip.h"
#include "otf/otf.h"
#include "otf/otf2_define.h"
#include "otf/otf2_encoder.h"
#include "otf/otf2_files.h"
#include "otf/otf2_schema.h"
#include "otf/totals.h"

typedef struct {
    tr_sink sink;
    char *base;
    tr_stage stage;
    tr_otf2_archive archive; /* for all but the events */
    tr_otf2_encoder encoder;
    OTF2_AttributeList *attributes;
    uint32_t lane;
    tr_totals totals;
    tr_otf2_contents contents;
    size_t counts_capacity;
} otf2_sink;

/* Ends the error scope, and fails if that heard an error or if `result` is one. */
static int verdict(const otf2_sink *self, const tr_error_scope *errors, int result)
{
    return tr_errors_raise(errors, "write", self->base) < 0 ? -1 : result;
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    otf2_sink *self = (otf2_sink *)sink;
    self->contents.trace = trace;
    if (tr_stage_open(&self->stage, self->base, TR_OTF2_STAGE) < 0)
        return -1;
    self->archive.buffer = tr_os_pages(TR_OTF2_CHUNK);
    if (!self->archive.buffer)
        return tr_fail_memory();

    tr_error_scope errors;
    tr_errors_begin(&errors);
    self->attributes = OTF2_AttributeList_New();
    if (tr_errors_got(&errors, self->attributes))
        tr_otf2_archive_open(&self->archive, self->stage.path, &errors);
    return verdict(self, &errors, errors.error ? 0 : tr_otf2_encoder_open(&self->encoder, &errors));
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    otf2_sink *self = (otf2_sink *)sink;
    if (TR_RESERVE(self->contents.event_counts, self->counts_capacity, (size_t)lane + 1) < 0)
        return -1;
    self->lane = lane;
    self->totals.lane++;

    tr_error_scope errors;
    tr_errors_begin(&errors);
    return verdict(self, &errors, tr_otf2_encoder_begin(&self->encoder, lane, &errors));
}

static int end_lane(tr_sink *sink)
{
    otf2_sink *self = (otf2_sink *)sink;
    tr_error_scope errors;
    tr_errors_begin(&errors);
    return verdict(self, &errors, tr_otf2_encoder_end(&self->encoder, &errors));
}

static OTF2_ErrorCode write_metric(otf2_sink *self, const tr_event *event, OTF2_Type type,
                                   OTF2_MetricValue value)
{
    return OTF2_EvtWriter_Metric(self->encoder.writer, NULL, event->ns, event->id, 1, &type,
                                 &value);
}

/* All but plain begins and ends. Errors of libotf2 are left in the error scope; the others give -1.
 */
static int write_rare(otf2_sink *self, const tr_event *event, tr_error_scope *errors)
{
    OTF2_ErrorCode result;
    if (event->kind == TR_RESUME) {
        self->contents.resumed = true;
        result = OTF2_AttributeList_AddUint8(self->attributes, TR_OTF2_RESUMED_ATTRIBUTE, 1);
        if (result == OTF2_SUCCESS)
            result =
                OTF2_EvtWriter_Enter(self->encoder.writer, self->attributes, event->ns, event->id);
    } else if (event->kind == TR_ADD) {
        uint64_t *total = tr_total(&self->totals, event->id);
        if (!total)
            return -1;
        *total += (uint64_t)event->amount;
        result = write_metric(self, event, OTF2_TYPE_INT64,
                              (OTF2_MetricValue){.signed_int = (int64_t)*total});
    } else if (event->kind == TR_SET) {
        result = write_metric(self, event, OTF2_TYPE_DOUBLE,
                              (OTF2_MetricValue){.floating_point = event->value});
    } else {
        OTF2_StringRef text;
        if (tr_note_spool_add(&self->contents.notes, event->text, &text) < 0)
            return -1;
        result =
            OTF2_EvtWriter_ParameterString(self->encoder.writer, NULL, event->ns, event->id, text);
    }
    tr_errors_ok(errors, result);
    return 0;
}

static int write_events(otf2_sink *self, const tr_event *events, size_t count,
                        tr_error_scope *errors)
{
    OTF2_EvtWriter *writer = self->encoder.writer;
    OTF2_ErrorCode result = OTF2_SUCCESS;
    for (const tr_event *event = events; event < events + count && !result; event++) {
        if (event->kind == TR_BEGIN)
            result = OTF2_EvtWriter_Enter(writer, NULL, event->ns, event->id);
        else if (event->kind == TR_END)
            result = OTF2_EvtWriter_Leave(writer, NULL, event->ns, event->id);
        else if (write_rare(self, event, errors) < 0)
            return -1;
        else
            result = errors->error;
    }
    tr_errors_ok(errors, result);
    return 0;
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    otf2_sink *self = (otf2_sink *)sink;
    if (count == 0)
        return 0;
    self->contents.event_counts[self->lane] += count;
    self->contents.first_ns = TR_MIN(self->contents.first_ns, events[0].ns);
    self->contents.last_ns = TR_MAX(self->contents.last_ns, events[count - 1].ns);

    tr_error_scope errors;
    tr_errors_begin(&errors);
    if (verdict(self, &errors, write_events(self, events, count, &errors)) < 0)
        return -1;
    return self->encoder.failed ? end_lane(sink) : 0;
}

/* Readers want an event file for every location, played or not. */
static int write_idle_locations(otf2_sink *self)
{
    uint32_t count = tr_otf2_location_count(self->contents.trace);
    if (TR_RESERVE(self->contents.event_counts, self->counts_capacity, count) < 0)
        return -1;
    for (uint32_t id = 0; id < count; id++)
        if (self->contents.event_counts[id] == 0 &&
            (begin_lane(&self->sink, id) < 0 || end_lane(&self->sink) < 0))
            return -1;
    return 0;
}

/* They want a file of local definitions too, though ours are all empty. */
static bool write_local_definitions(otf2_sink *self, tr_error_scope *errors)
{
    if (!tr_errors_ok(errors, OTF2_Archive_OpenDefFiles(self->archive.handle)))
        return false;
    for (uint32_t id = 0; id < tr_otf2_location_count(self->contents.trace); id++) {
        OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(self->archive.handle, id);
        if (!tr_errors_got(errors, writer) ||
            !tr_errors_ok(errors, OTF2_Archive_CloseDefWriter(self->archive.handle, writer)))
            return false;
    }
    return tr_errors_ok(errors, OTF2_Archive_CloseDefFiles(self->archive.handle));
}

static int write_definitions(otf2_sink *self, tr_error_scope *errors)
{
    bool small = tr_otf2_definitions_size(&self->contents) < OTF2_CHUNK_SIZE_MIN;
    uint64_t chunk_size = small ? OTF2_CHUNK_SIZE_MIN : TR_OTF2_CHUNK;
    if (!tr_errors_ok(errors, OTF2_Archive_SetDefChunkSize(self->archive.handle, chunk_size)) ||
        !write_local_definitions(self, errors))
        return 0;
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(self->archive.handle);
    if (!tr_errors_got(errors, writer))
        return 0;
    int result = tr_otf2_define(writer, &self->contents, errors);
    self->archive.discard = result < 0 || errors->error;
    tr_errors_ok(errors, OTF2_Archive_CloseGlobalDefWriter(self->archive.handle, writer));
    return result;
}

/* The anchor file is small, so it gets only the start of a long text. */
static void set_label(OTF2_Archive *archive, OTF2_ErrorCode (*set)(OTF2_Archive *, const char *),
                      const char *text, tr_error_scope *errors)
{
    char label[4096];
    tr_clip(label, sizeof label, text);
    tr_errors_ok(errors, set(archive, label));
}

static void write_anchor(otf2_sink *self, tr_error_scope *errors)
{
    const tr_trace *trace = self->contents.trace;
    OTF2_Archive *handle = self->archive.handle;
    set_label(handle, OTF2_Archive_SetCreator, "libtracer " PACKAGE_VERSION, errors);
    if (trace->processes.count > 0) {
        set_label(handle, OTF2_Archive_SetDescription, tr_trace_command(trace), errors);
        set_label(handle, OTF2_Archive_SetMachineName, tr_process(trace, 0)->host, errors);
    }
    tr_otf2_properties properties = {trace->run, self->contents.notes.count};
    tr_otf2_write_properties(handle, &properties, errors);
    tr_otf2_archive_close(&self->archive, errors);
}

static int finish(tr_sink *sink)
{
    otf2_sink *self = (otf2_sink *)sink;
    if (write_idle_locations(self) < 0)
        return -1;

    tr_error_scope errors;
    tr_errors_begin(&errors);
    int result = write_definitions(self, &errors);
    if (result == 0 && !errors.error)
        write_anchor(self, &errors);
    if (verdict(self, &errors, result) < 0 || tr_otf2_install(&self->stage, self->base) < 0)
        return -1;
    tr_stage_close(&self->stage);
    return 0;
}

static void destroy(tr_sink *sink)
{
    otf2_sink *self = (otf2_sink *)sink;
    tr_error_scope errors;
    tr_errors_begin(&errors);
    tr_otf2_encoder_close(&self->encoder, &errors);
    self->archive.discard = true;
    tr_otf2_archive_close(&self->archive, &errors);
    if (self->attributes)
        OTF2_AttributeList_Delete(self->attributes);
    tr_errors_end(&errors);

    tr_note_spool_free(&self->contents.notes);
    tr_stage_close(&self->stage);
    tr_os_release(self->archive.buffer, TR_OTF2_CHUNK);
    free(self->contents.event_counts);
    free(self->totals.rows);
    free(self->base);
    free(self);
}

tr_sink *tr_otf2_sink(const char *base)
{
    if (tr_otf2_check(base) < 0)
        return NULL;
    otf2_sink *self = tr_alloc(1, sizeof *self);
    char *copy = self ? tr_copy(base) : NULL;
    if (!copy) {
        free(self);
        return NULL;
    }
    self->sink = (tr_sink){start, begin_lane, take_events, end_lane, finish, destroy};
    self->encoder.base = self->base = copy;
    self->contents.first_ns = UINT64_MAX;
    self->encoder.stage = self->contents.notes.stage = &self->stage;
    return &self->sink;
}
