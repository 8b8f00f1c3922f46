#include "drain/link_queue.h"

#include "stream/link_bytes.h"

/* Half the size of an event with its link. */
typedef struct {
    uint64_t ns, id;
    uint64_t more; /* a parent, or bytes */
    uint32_t ticks;
    unsigned kind : 4, of : 28;
} row;

enum { ROWS = 127 };

typedef struct tr_link_block {
    struct tr_link_block *next;
    uint32_t first, end;
    row rows[ROWS];
} block;

static block *take_block(tr_link_store *store)
{
    pthread_mutex_lock(&store->lock);
    block *taken = store->unused ? store->unused : tr_arena_alloc(&store->arena, sizeof *taken);
    if (taken) {
        store->unused = taken->next;
        store->bytes += sizeof *taken;
        taken->next = NULL;
        taken->first = taken->end = 0;
    }
    pthread_mutex_unlock(&store->lock);
    return taken;
}

void tr_link_queue_append(tr_link_queue *queue, tr_link_queue *more)
{
    if (!more->first)
        return;
    *(queue->first ? &queue->last->next : &queue->first) = more->first;
    queue->last = more->last;
    *more = (tr_link_queue){0};
}

int tr_link_queue_add(tr_link_queue *queue, tr_link_store *store, const tr_event *event)
{
    if (!queue->first || queue->last->end == ROWS) {
        block *fresh = take_block(store);
        if (!fresh)
            return -1;
        tr_link_queue_append(queue, &(tr_link_queue){fresh, fresh});
    }
    const tr_link *link = event->link;
    queue->last->rows[queue->last->end++] =
        (row){event->ns,   link->id,    event->kind == TR_SEND ? link->message.bytes : link->parent,
              link->ticks, event->kind, event->id};
    return 0;
}

static void expand(const row *from, tr_event *event, tr_link *link)
{
    *event = (tr_event){from->ns, from->kind, from->of, .link = link};
    *link = (tr_link){from->id, TR_LINK_TICKED, .ticks = from->ticks};
    *(event->kind == TR_SEND ? &link->message.bytes : &link->parent) = from->more;
}

void tr_link_queue_peek(const tr_link_queue *queue, tr_event *event, tr_link *link)
{
    expand(&queue->first->rows[queue->first->first], event, link);
}

void tr_link_queue_pop(tr_link_queue *queue, tr_link_store *store)
{
    block *oldest = queue->first;
    if (++oldest->first < oldest->end)
        return;
    queue->first = oldest->next;
    pthread_mutex_lock(&store->lock);
    oldest->next = store->unused;
    store->unused = oldest;
    store->bytes -= sizeof *oldest;
    pthread_mutex_unlock(&store->lock);
}

void tr_link_queue_pack(const tr_link_queue *queue, tr_packer *out)
{
    uint64_t count = 0, last_ns = 0;
    for (const block *each = queue->first; each; each = each->next)
        count += each->end - each->first;
    tr_pack(out, count);
    for (const block *each = queue->first; each; each = each->next) {
        for (uint32_t i = each->first; i < each->end; i++) {
            tr_event event;
            tr_link link;
            expand(&each->rows[i], &event, &link);
            tr_link_pack(&event, &last_ns, out);
        }
    }
}
