/* The classic OTF writer: a zlib stream for each lane, in microseconds since the run began.
 *
 * libotf misses a failure of a file's last write, and never tells a failure's cause.
 * So errno is cleared before each series of calls, and read after it. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "otf/classic_define.h"
#include "otf/classic_files.h"
#include "otf/classic_seekable.h"
#include "otf/otf.h"
#include "otf/place.h"
#include "otf/totals.h"

enum { BUFFER_SIZE = 256 << 10, FASTEST_ZLIB = 1, DEFINITIONS = 0 };

typedef struct {
    tr_sink sink;
    const tr_trace *trace;
    tr_filename base, staged;
    tr_stage stage;
    OTF_FileManager *files;
    OTF_WStream *stream;
    uint32_t process;               /* of the open stream */
    uint32_t main_lane, lanes_seen; /* the first thread's lane, among so many */
    bool *written;                  /* by process */
    size_t written_capacity;
    uint64_t origin_ns, last_tick;
    tr_totals totals;
    tr_otf_text room;
} classic_sink;

static bool is_disk_failure(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
}

static int verdict(const classic_sink *self, bool succeeded)
{
    if (succeeded && !is_disk_failure() && (errno == 0 || otf_errno == OTF_NO_ERROR))
        return 0;
    if (errno == 0)
        errno = EIO;
    return tr_fail_errno("cannot write %s.otf", self->base.text);
}

/* Once set, it fails every later call, for every writer in the process. */
static void clear_libotf_error(void)
{
    if (otf_errno != OTF_NO_ERROR)
        otf_errno = OTF_NO_ERROR;
}

static int open_stream(classic_sink *self, uint32_t process)
{
    errno = 0;
    self->process = process;
    self->stream = OTF_WStream_open(self->staged.text, process, self->files);
    if (!self->stream)
        return verdict(self, false);
    OTF_WStream_setCompression(self->stream, FASTEST_ZLIB);
    OTF_WStream_setBufferSizes(self->stream, BUFFER_SIZE);
    OTF_WStream_setZBufferSizes(self->stream, BUFFER_SIZE);
    const OTF_WBuffer *buffer = process == DEFINITIONS ? OTF_WStream_getDefBuffer(self->stream)
                                                       : OTF_WStream_getEventBuffer(self->stream);
    return verdict(self, buffer && buffer->buffer);
}

static int close_stream(classic_sink *self)
{
    bool closed = OTF_WStream_close(self->stream);
    self->stream = NULL;
    return verdict(self, closed);
}

static int start(tr_sink *sink, const tr_trace *trace)
{
    classic_sink *self = (classic_sink *)sink;
    self->trace = trace;
    self->origin_ns = trace->run.start_ns;
    if (tr_stage_open(&self->stage, self->base.text, TR_OTF_STAGE) < 0 ||
        tr_filename_join(&self->staged, self->stage.path, "/" TR_STAGED) < 0)
        return -1;
    clear_libotf_error();
    self->files = OTF_FileManager_open(1);
    return self->files ? 0 : tr_fail_memory();
}

static void find_main_lane(classic_sink *self)
{
    for (; self->main_lane == TR_NONE && self->lanes_seen < self->trace->lanes.count;
         self->lanes_seen++)
        if (tr_lane(self->trace, self->lanes_seen)->kind == TR_LANE_THREAD)
            self->main_lane = self->lanes_seen;
}

static int begin_process(classic_sink *self, uint32_t process)
{
    if (TR_RESERVE(self->written, self->written_capacity, (size_t)process + 1) < 0 ||
        open_stream(self, process) < 0)
        return -1;
    self->written[process] = true;
    self->last_tick = 0;
    self->totals.lane++;
    return verdict(self, OTF_WStream_writeBeginProcess(self->stream, 0, process));
}

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    classic_sink *self = (classic_sink *)sink;
    find_main_lane(self);
    return begin_process(self, tr_otf_process(lane, self->main_lane));
}

static bool write_event(classic_sink *self, const tr_event *event)
{
    OTF_WStream *stream = self->stream;
    uint64_t tick = (TR_MAX(event->ns, self->origin_ns) - self->origin_ns) / TR_OTF_NS_PER_TICK;
    uint32_t token = event->id + 1;
    self->last_tick = tick;
    switch ((tr_event_kind)event->kind) {
    case TR_BEGIN:
    case TR_RESUME:
        return OTF_WStream_writeEnter(stream, tick, token, self->process, 0);
    case TR_END:
        return OTF_WStream_writeLeave(stream, tick, token, self->process, 0);
    case TR_ADD: {
        uint64_t *total = tr_total(&self->totals, event->id);
        return total && OTF_WStream_writeCounter(stream, tick, self->process, token,
                                                 *total += (uint64_t)event->amount);
    }
    case TR_SET:
        return OTF_WStream_writeCounter(stream, tick, self->process, token,
                                        OTF_Double2Counter(event->value));
    case TR_ANNOTATION:
        return OTF_WStream_writeEventComment(
            stream, tick, self->process,
            tr_otf_fit(&self->room, tr_key(self->trace, event->id), event->text));
    }
    return false;
}

static int take_events(tr_sink *sink, const tr_event *events, size_t count)
{
    classic_sink *self = (classic_sink *)sink;
    size_t done = 0;
    errno = 0;
    while (done < count && write_event(self, &events[done]) && !is_disk_failure())
        done++;
    return verdict(self, done == count);
}

static int end_lane(tr_sink *sink)
{
    classic_sink *self = (classic_sink *)sink;
    errno = 0;
    if (verdict(self, OTF_WStream_writeEndProcess(self->stream, self->last_tick, self->process)) <
        0)
        return -1;
    if (close_stream(self) < 0)
        return -1;

    char name[48];
    snprintf(name, sizeof name, TR_STAGED ".%x.events.z", (unsigned)self->process);
    return tr_otf_make_seekable(self->stage.fd, name) < 0 ? verdict(self, false) : 0;
}

static int write_master(classic_sink *self, uint32_t processes)
{
    errno = 0;
    OTF_MasterControl *master = OTF_MasterControl_new(self->files);
    bool written = master != NULL;
    for (uint32_t process = 1; process <= processes && written; process++)
        written = OTF_MasterControl_append(master, process, process);
    written = written && OTF_MasterControl_write(master, self->staged.text);
    if (master)
        OTF_MasterControl_close(master);
    return verdict(self, written);
}

static int finish(tr_sink *sink)
{
    classic_sink *self = (classic_sink *)sink;
    find_main_lane(self);
    uint32_t processes = self->trace->lanes.count + (self->main_lane == TR_NONE);
    for (uint32_t process = 1; process <= processes; process++) {
        bool idle = process >= self->written_capacity || !self->written[process];
        if (idle && (begin_process(self, process) < 0 || end_lane(sink) < 0))
            return -1;
    }
    if (open_stream(self, DEFINITIONS) < 0 ||
        tr_otf_define(self->stream, self->trace, self->main_lane, &self->room) < 0 ||
        close_stream(self) < 0 || write_master(self, processes) < 0 ||
        tr_otf_install(&self->stage, self->base.text, processes) < 0)
        return -1;
    tr_stage_close(&self->stage);
    return 0;
}

static void destroy(tr_sink *sink)
{
    classic_sink *self = (classic_sink *)sink;
    if (self->stream)
        OTF_WStream_close(self->stream);
    if (self->files)
        OTF_FileManager_close(self->files);
    clear_libotf_error();
    tr_stage_close(&self->stage);
    free(self->totals.rows);
    free(self->written);
    free(self);
}

tr_sink *tr_otf_sink(const char *base)
{
    classic_sink *self = tr_otf_check(base) < 0 ? NULL : tr_alloc(1, sizeof *self);
    if (!self || tr_filename_join(&self->base, base, "") < 0) {
        free(self);
        return NULL;
    }
    self->sink = (tr_sink){start, begin_lane, take_events, end_lane, finish, destroy};
    self->main_lane = TR_NONE;
    return &self->sink;
}
