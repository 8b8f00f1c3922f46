#include "stream/messages.h"

typedef struct tr_waiting_end {
    tr_message_end end;
    struct tr_waiting_end *next;
} waiting_end;

/* It is never empty, and has only sends or only receives. */
typedef struct {
    tr_entry entry;
    tr_event_kind kind;
    waiting_end *first, *last;
} queue;

static tr_message_end take_first(tr_messages *messages, queue *from)
{
    waiting_end *first = from->first;
    from->first = first->next;
    if (!from->first)
        tr_pending_remove(&messages->queues, &from->entry);
    first->next = messages->unused;
    messages->unused = first;
    messages->count--;
    return first->end;
}

bool tr_messages_match(tr_messages *messages, const tr_event *event, tr_message_end *peer)
{
    queue *found = tr_pending_find(&messages->queues, event->id, event->link->id);
    if (!found || found->kind == event->kind)
        return false;
    *peer = take_first(messages, found);
    return true;
}

int tr_messages_keep(tr_messages *messages, const tr_event *event, tr_message_end end)
{
    tr_pending *queues = &messages->queues;
    waiting_end *fresh =
        messages->unused ? messages->unused : tr_arena_alloc(&queues->arena, sizeof *fresh);
    queue *found = tr_pending_find(queues, event->id, event->link->id);
    queue *own =
        found || !fresh ? found : tr_pending_add(queues, event->id, event->link->id, sizeof *own);
    if (!fresh || !own)
        return -1;
    messages->unused = fresh->next;
    messages->count++;
    *fresh = (waiting_end){end, NULL};
    *(found ? &own->last->next : &own->first) = fresh;
    own->last = fresh;
    own->kind = event->kind;
    return 0;
}

tr_event tr_messages_give_up(tr_messages *messages)
{
    queue *oldest = (queue *)messages->queues.oldest;
    tr_event event = {.kind = oldest->kind, .id = oldest->entry.scope};
    event.ns = take_first(messages, oldest).ns;
    return event;
}

void tr_messages_pack(const tr_messages *messages, tr_packer *out)
{
    tr_pack(out, messages->count);
    for (const tr_entry *entry = messages->queues.oldest; entry; entry = entry->newer) {
        const queue *each = (const queue *)entry;
        for (const waiting_end *waiting = each->first; waiting; waiting = waiting->next) {
            tr_pack(out, (uint64_t)entry->scope << 1 | (each->kind == TR_RECEIVE));
            tr_pack(out, entry->id);
            tr_pack(out, waiting->end.ns);
            tr_pack(out, waiting->end.bytes);
        }
    }
}

int tr_messages_unpack(tr_messages *messages, const tr_trace *trace, tr_unpacker *in)
{
    for (size_t left = tr_unpack_count(in); left > 0; left--) {
        uint64_t channel = tr_unpack_below(in, (uint64_t)trace->channels.count << 1);
        tr_link link = {.id = tr_unpack(in)};
        tr_message_end end = {.ns = tr_unpack(in), .lane = TR_PEER_OUTSIDE};
        end.bytes = tr_unpack(in);
        tr_event event = {end.ns, channel & 1 ? TR_RECEIVE : TR_SEND, (uint32_t)(channel >> 1),
                          .link = &link};
        if (in->failed)
            break;
        if (tr_messages_keep(messages, &event, end) < 0)
            return -1;
    }
    return 0;
}
