#include "stream/linking.h"

#include <stdlib.h>

#include "base/memory.h"
#include "stream/heads.h"
#include "stream/link_bytes.h"
#include "stream/messages.h"
#include "stream/span_rows.h"

/* The links of one lane, as the source gave them. */
typedef struct {
    tr_tape tape;
    tr_tape_reader reader;
    tr_event next;
    tr_link link;
} input;

typedef struct {
    tr_source *source;
    tr_links *out;
    uint64_t from_ns, until_ns;

    tr_spool spool;
    input *inputs; /* by lane */
    uint32_t input_count;
    tr_heads heads;

    tr_span_rows rows;
    tr_messages messages;
    uint64_t (*ends_to_come)[2]; /* by channel: its sends and its receives */
    uint32_t serial;
} linker;

/* ---- Collecting ---- */

static int collect(linker *self, uint32_t lane, const tr_event *event)
{
    if (tr_is_message(event->kind))
        self->ends_to_come[event->id][event->kind == TR_RECEIVE]++;
    return tr_tape_add(&self->inputs[lane].tape, &self->spool, event);
}

static int collect_earlier_links(linker *self, tr_unpacker in)
{
    tr_trace *trace = &self->source->trace;
    if (tr_spans_unpack(&self->rows.spans, trace, &in) < 0 ||
        tr_messages_unpack(&self->messages, trace, &in) < 0)
        return -1;
    for (uint64_t lane; (lane = tr_unpack_below(&in, self->input_count + UINT64_C(1))) > 0;) {
        uint64_t last_ns = 0;
        for (size_t left = tr_unpack_count(&in); left > 0 && !in.failed; left--) {
            tr_event event;
            tr_link link = {0};
            tr_link_unpack(&event, &link, &last_ns, trace, &in);
            link.flags |= TR_LINK_EARLIER;
            if (!in.failed && collect(self, (uint32_t)lane - 1, &event) < 0)
                return -1;
        }
    }
    for (uint32_t id = 0; id < trace->channels.count; id++)
        trace->run.pairing_unsure |= tr_is_abandoned(&self->messages, id);
    trace->run.damaged_parts += in.failed;
    return 0;
}

static bool is_collected(const tr_lane_def *lane, tr_event_kind kind)
{
    if (tr_is_message(kind))
        return !lane->row && lane->links & TR_HAS_MESSAGES;
    return tr_is_link(kind) || (lane->row && tr_is_mark(kind));
}

static int collect_events(linker *self, uint32_t lane, tr_cursor *cursor)
{
    const tr_lane_def *def = tr_lane(&self->source->trace, lane);
    const tr_event *events;
    ssize_t count;
    while ((count = cursor->next(cursor, &events)) > 0)
        for (const tr_event *event = events; event < events + count; event++)
            if (is_collected(def, event->kind) && collect(self, lane, event) < 0)
                return -1;
    return (int)count;
}

/* A lane of spans is not read again, so its damage counts now. A lane with messages is read again
 * from its start alone, in step with its tape. */
static int collect_lane(linker *self, uint32_t lane)
{
    tr_source *source = self->source;
    tr_lane_def *def = tr_lane(&source->trace, lane);
    if (!def->row && !def->links)
        return 0;
    tr_seek_table *table = source->seek_tables ? &source->seek_tables[lane] : &(tr_seek_table){0};
    tr_run counts = {0};
    tr_cursor *cursor =
        source->open(source, &(tr_range){lane, table->starts_late ? table->points : NULL, NULL,
                                         &(tr_lane_state){0}, &counts});
    int result = cursor ? collect_events(self, lane, cursor) : -1;
    tr_cursor_free(cursor);
    if (def->row)
        tr_run_merge(&source->trace.run, &counts, TR_MERGE_SUM);
    if (def->row || def->links & TR_HAS_MESSAGES)
        table->count = table->starts_late;
    def->links &= (uint8_t)~TR_HAS_SPANS;
    return result;
}

static int collect_lanes(linker *self)
{
    tr_unpacker earlier = self->source->earlier_links;
    if (earlier.next != earlier.end && collect_earlier_links(self, earlier) < 0)
        return -1;
    for (uint32_t lane = 0; lane < self->input_count; lane++)
        if (collect_lane(self, lane) < 0 ||
            tr_tape_finish(&self->inputs[lane].tape, &self->spool) < 0)
            return -1;
    return 0;
}

/* ---- Linking ---- */

/* An end for which no other can come takes no memory, as when that is in another process. */
static int link_message(linker *self, uint32_t lane, tr_event event)
{
    tr_links *out = self->out;
    tr_link link = *event.link;
    bool is_stored = !(link.flags & TR_LINK_EARLIER);
    bool is_inside = is_stored && event.ns >= self->from_ns && event.ns <= self->until_ns;
    tr_message_end peer,
        own = {event.ns, link.message.bytes, 0, is_inside ? lane : TR_PEER_OUTSIDE};
    self->ends_to_come[event.id][event.kind == TR_RECEIVE]--;

    bool seeks_peer = link.message.peer_lane != TR_PEER_OUTSIDE;
    if (seeks_peer && tr_messages_match(&self->messages, &event, &peer)) {
        seeks_peer = false;
        link.message = (tr_message){event.kind == TR_SEND ? own.bytes : peer.bytes, peer.ns,
                                    peer.lane, ++self->serial};
        tr_message mirrored = {link.message.bytes, own.ns, own.lane, self->serial};
        if (peer.lane != TR_PEER_OUTSIDE &&
            tr_tape_overwrite(&out->tapes[peer.lane], &out->spool, peer.place, &mirrored) < 0)
            return -1;
    } else if (seeks_peer) {
        link.message = (tr_message){own.bytes, .peer_lane = TR_PEER_MISSING};
    }

    link.flags = 0;
    event.link = &link;
    if (is_stored && tr_tape_add(&out->tapes[lane], &out->spool, &event) < 0)
        return -1;
    own.place = tr_tape_place(&out->tapes[lane]);
    return seeks_peer && self->ends_to_come[event.id][event.kind == TR_SEND] > 0
               ? tr_messages_keep(&self->messages, &event, own)
               : 0;
}

/* Gives 0 at the lane's end. */
static ssize_t advance(input *lane)
{
    ssize_t count = tr_tape_read(&lane->reader, &lane->next, &lane->link, 1);
    if (count == 0)
        tr_tape_reader_free(&lane->reader);
    return count;
}

static int link_in_order(linker *self)
{
    tr_heads *heads = &self->heads;
    for (uint32_t lane = 0; lane < self->input_count; lane++) {
        input *in = &self->inputs[lane];
        in->reader = (tr_tape_reader){&in->tape, &self->spool, .trace = &self->source->trace};
        ssize_t count = advance(in);
        if (count < 0)
            return -1;
        if (count > 0)
            tr_heads_add(heads, tr_head_of(lane, &in->next));
    }
    while (heads->count > 0) {
        uint32_t lane = heads->all[0].lane;
        input *in = &self->inputs[lane];
        int result = tr_is_message(in->next.kind) ? link_message(self, lane, in->next)
                                                  : tr_span_rows_take(&self->rows, lane, &in->next);
        ssize_t count = result < 0 ? -1 : advance(in);
        if (count < 0)
            return -1;
        if (count > 0)
            tr_heads_replace_first(heads, tr_head_of(lane, &in->next));
        else
            tr_heads_remove_first(heads);
    }
    return tr_span_rows_finish(&self->rows);
}

static int finish(linker *self)
{
    tr_source *source = self->source;
    uint32_t lanes = source->trace.lanes.count;
    for (uint32_t lane = 0; lane < lanes; lane++)
        if (tr_tape_finish(&self->out->tapes[lane], &self->out->spool) < 0)
            return -1;
    size_t room = self->input_count;
    return source->seek_tables
               ? TR_ARENA_RESERVE(&source->trace.arena, source->seek_tables, room, lanes)
               : 0;
}

static int prepare(linker *self)
{
    const tr_trace *trace = &self->source->trace;
    self->spool.folder = self->out->spool.folder = self->source->scratch_folder;
    self->inputs = tr_alloc(trace->lanes.count, sizeof *self->inputs);
    self->input_count = self->inputs ? trace->lanes.count : 0;
    self->heads.all = tr_alloc(trace->lanes.count, sizeof *self->heads.all);
    self->ends_to_come = tr_alloc(trace->channels.count, sizeof *self->ends_to_come);
    if (!self->inputs || !self->heads.all || !self->ends_to_come ||
        TR_RESERVE(self->out->tapes, self->out->capacity, trace->lanes.count) < 0)
        return -1;
    return tr_span_rows_start(&self->rows, &self->source->trace, self->out, self->from_ns,
                              self->until_ns);
}

int tr_link_lanes(tr_links *links, tr_source *source)
{
    if (!tr_has_links(&source->trace))
        return 0;
    linker self = {source, links, source->from_ns,
                   .until_ns =
                       source->until_ns ? TR_MAX(source->until_ns, source->from_ns) : UINT64_MAX};
    bool done = prepare(&self) == 0 && collect_lanes(&self) == 0 && link_in_order(&self) == 0 &&
                finish(&self) == 0;
    for (uint32_t lane = 0; lane < self.input_count; lane++) {
        tr_tape_reader_free(&self.inputs[lane].reader);
        tr_tape_free(&self.inputs[lane].tape);
    }
    tr_span_rows_free(&self.rows);
    tr_pending_free(&self.messages.queues);
    tr_spool_free(&self.spool);
    free(self.inputs);
    free(self.heads.all);
    free(self.ends_to_come);
    return done ? 0 : -1;
}

void tr_links_free(tr_links *links)
{
    for (size_t lane = 0; lane < links->capacity; lane++)
        tr_tape_free(&links->tapes[lane]);
    free(links->tapes);
    tr_spool_free(&links->spool);
    *links = (tr_links){0};
}
