/* The links that one lane has recorded and the running profile has yet to see, oldest first. */
#ifndef TR_DRAIN_LINK_QUEUE_H
#define TR_DRAIN_LINK_QUEUE_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "stream/event.h"

/* Zeros are an empty one. */
typedef struct {
    struct tr_link_block *first, *last;
} tr_link_queue;

/* The memory of queues, which any thread may use. */
typedef struct {
    pthread_mutex_t lock;
    struct tr_link_block *unused;
    _Atomic size_t bytes; /* in queues */
    tr_arena arena;
} tr_link_store;

/* A begin, an end, a send or a receive, as a journal has it. */
int tr_link_queue_add(tr_link_queue *queue, tr_link_store *store, const tr_event *event);

/* Puts all of `more` at the end. */
void tr_link_queue_append(tr_link_queue *queue, tr_link_queue *more);

/* These two need a queue that is not empty. */
void tr_link_queue_peek(const tr_link_queue *queue, tr_event *event, tr_link *link);
void tr_link_queue_pop(tr_link_queue *queue, tr_link_store *store);

/* A count, and so many links. */
void tr_link_queue_pack(const tr_link_queue *queue, tr_packer *out);

#endif
