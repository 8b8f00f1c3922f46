#include "drain/link_queue.h"

#include "stream/event_bytes.h"

void tr_link_queue_append(tr_link_queue *queue, tr_link_queue *more)
{
    if (!more->first)
        return;
    *(queue->first ? &queue->last->next : &queue->first) = more->first;
    queue->last = more->last;
    *more = (tr_link_queue){0};
}

int tr_link_queue_grow(tr_link_queue *queue, tr_link_store *store)
{
    pthread_mutex_lock(&store->lock);
    tr_link_block *fresh =
        store->unused ? store->unused : tr_arena_alloc(&store->arena, sizeof *fresh);
    if (fresh) {
        store->unused = fresh->next;
        store->bytes += sizeof *fresh;
    }
    pthread_mutex_unlock(&store->lock);
    if (!fresh)
        return -1;
    fresh->next = NULL;
    fresh->first = fresh->end = 0;
    tr_link_queue_append(queue, &(tr_link_queue){fresh, fresh});
    return 0;
}

void tr_link_queue_shrink(tr_link_queue *queue, tr_link_store *store)
{
    tr_link_block *oldest = queue->first;
    queue->first = oldest->next;
    pthread_mutex_lock(&store->lock);
    oldest->next = store->unused;
    store->unused = oldest;
    store->bytes -= sizeof *oldest;
    pthread_mutex_unlock(&store->lock);
}

int tr_link_queue_add(tr_link_queue *queue, tr_link_store *store, const tr_event *event)
{
    tr_queued_link *row = tr_link_queue_push(queue, store);
    if (!row)
        return -1;
    tr_word_kind kind = TR_WORD_SPAN_BEGIN + (event->kind - TR_SPAN_BEGIN);
    *row = (tr_queued_link){event->ns, event->link->id, event->link->parent, event->link->ticks,
                            (uint32_t)tr_word(0, event->id, kind)};
    return 0;
}

void tr_link_queue_pack(const tr_link_queue *queue, tr_packer *out)
{
    uint64_t count = 0, last_ns = 0;
    for (const tr_link_block *block = queue->first; block; block = block->next)
        count += block->end - block->first;
    tr_pack(out, count);
    for (const tr_link_block *block = queue->first; block; block = block->next) {
        for (uint32_t i = block->first; i < block->end; i++) {
            tr_event event;
            tr_link link;
            tr_expand_link(&block->rows[i], &event, &link);
            tr_event_pack(&event, &last_ns, out);
        }
    }
}
