#include "journal/pool.h"

#include <errno.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/units.h"

static const struct {
    size_t block_size;
    unsigned chunks;   /* in a block */
    unsigned max_open; /* past this, a busy lane makes do with a smaller chunk */
} sizes[TR_CHUNK_SIZES] = {
    {64 << 10, 32, UINT32_MAX},
    {128 << 10, 4, 128},
    {TR_MAX_CHUNK, 1, 16},
};

static size_t chunk_bytes(unsigned size)
{
    size_t line = sizeof(tr_chunk);
    return (sizes[size].block_size - sizeof(tr_block)) / sizes[size].chunks / line * line;
}

static uint32_t chunk_words(unsigned size)
{
    return (uint32_t)((chunk_bytes(size) - sizeof(tr_chunk)) / sizeof(uint64_t));
}

void tr_pool_init(tr_pool *pool, tr_journal *journal, size_t max_backlog)
{
    *pool = (tr_pool){
        .journal = journal, .max_backlog = max_backlog, .lock = PTHREAD_MUTEX_INITIALIZER};
    tr_os_cond_init(&pool->freed);
    tr_os_cond_init(&pool->queued);
}

void tr_pool_free(tr_pool *pool)
{
    tr_arena_free(&pool->arena);
}

/* Release: a reader that sees the state sees the lane and the words that go with it. */
static void set_state(tr_slot *slot, tr_chunk_state state)
{
    slot->state = state;
    atomic_store_explicit(&slot->chunk->state, state, memory_order_release);
}

static int add_chunks(tr_pool *pool, unsigned size)
{
    tr_block block = {
        .kind = TR_BLOCK_POOL, .size = sizes[size].block_size, .detail = chunk_bytes(size)};
    tr_slot *slots = tr_arena_alloc(&pool->arena, sizes[size].chunks * sizeof *slots);
    char *body = slots ? tr_journal_map_block(pool->journal, &block) : NULL;
    if (!body)
        return -1;
    /* Once the largest chunks are in use, some lane is busy enough to touch all of another. */
    if (pool->newest && pool->newest->size == TR_CHUNK_SIZES - 1)
        tr_os_prefault(body - sizeof block, block.size);
    for (unsigned i = sizes[size].chunks; i-- > 0;) {
        slots[i] = (tr_slot){.chunk = (tr_chunk *)(body + i * chunk_bytes(size)),
                             .capacity = chunk_words(size),
                             .size = size,
                             .next = pool->free[size],
                             .older = pool->newest};
        pool->free[size] = pool->newest = &slots[i];
    }
    return 0;
}

static void enqueue(tr_pool *pool, tr_slot *slot)
{
    set_state(slot, TR_CHUNK_FULL);
    slot->next = NULL;
    *(pool->first ? &pool->last->next : &pool->first) = slot;
    pool->last = slot;
    pool->open[slot->size]--;
    pool->backlog += chunk_bytes(slot->size);
}

static unsigned choose_size(const tr_pool *pool, const tr_slot *full, uint32_t words)
{
    unsigned size = full ? TR_MIN(full->size + 1, TR_CHUNK_SIZES - 1) : 0;
    while (size > 0 && pool->open[size] >= sizes[size].max_open)
        size--;
    while (size < TR_CHUNK_SIZES - 1 && chunk_words(size) < words)
        size++;
    return size;
}

/* A new lane need not wait if there is a small chunk to hand. */
static bool must_wait(const tr_pool *pool, unsigned size)
{
    return !pool->closed && pool->backlog > pool->max_backlog && (size > 0 || !pool->free[0]);
}

/* The writer may itself be waiting for a lock that this thread holds, such as malloc's. So after a
 * second in which it has freed nothing, the thread may overdraw by a chunk. */
static void await_writer(tr_pool *pool, unsigned size)
{
    enum { MOST_OVERDRAFT = 2 << 20 };
    while (must_wait(pool, size)) {
        uint64_t since_ns = tr_clock_ns();
        pthread_cond_signal(&pool->queued);
        tr_os_cond_wait(&pool->freed, &pool->lock, TR_SECOND);
        if (tr_clock_ns() - since_ns >= TR_SECOND &&
            pool->overdraft + chunk_bytes(size) <= MOST_OVERDRAFT) {
            pool->overdraft += chunk_bytes(size);
            return;
        }
    }
}

static tr_slot *take(tr_pool *pool, unsigned size, bool *waited)
{
    *waited = must_wait(pool, size);
    await_writer(pool, size);
    if (pool->closed) {
        errno = ECANCELED;
        return NULL;
    }
    if (!pool->free[size] && add_chunks(pool, size) < 0)
        return NULL;
    tr_slot *slot = pool->free[size];
    pool->free[size] = slot->next;
    pool->open[size]++;
    return slot;
}

tr_slot *tr_pool_exchange(tr_pool *pool, tr_slot *full, uint32_t lane, uint32_t words, bool *waited)
{
    pthread_mutex_lock(&pool->lock);
    uint64_t sequence = full ? full->sequence + 1 : 0;
    if (full)
        enqueue(pool, full);
    tr_slot *slot = take(pool, choose_size(pool, full, words), waited);
    if (slot) {
        slot->chunk->lane = slot->lane = lane;
        slot->chunk->sequence = slot->sequence = sequence;
        atomic_store_explicit(&slot->chunk->used, 0, memory_order_relaxed);
        set_state(slot, TR_CHUNK_OPEN);
    }
    /* Waking the writer costs the recorder a system call, so let a little work gather. */
    bool wake = pool->backlog >= pool->max_backlog / 4;
    pthread_mutex_unlock(&pool->lock);
    if (wake)
        pthread_cond_signal(&pool->queued);
    return slot;
}

tr_slot *tr_pool_next(tr_pool *pool, uint64_t ns, bool *stopped)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->stopped && (pool->closed || !pool->first))
        tr_os_cond_wait(&pool->queued, &pool->lock, ns);
    tr_slot *slot = pool->closed ? NULL : pool->first;
    *stopped = pool->stopped;
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

void tr_pool_release(tr_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    tr_slot *slot = pool->first;
    pool->first = slot->next;
    pool->backlog -= chunk_bytes(slot->size);
    if (pool->backlog <= pool->max_backlog)
        pool->overdraft = 0;
    set_state(slot, TR_CHUNK_FREE);
    slot->next = pool->free[slot->size];
    pool->free[slot->size] = slot;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->freed);
}

void tr_pool_close(tr_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->freed);
    pthread_mutex_unlock(&pool->lock);
}

void tr_pool_stop(tr_pool *pool)
{
    tr_pool_close(pool);
    pthread_mutex_lock(&pool->lock);
    pool->stopped = true;
    pthread_cond_signal(&pool->queued);
    pthread_mutex_unlock(&pool->lock);
}

tr_events tr_slot_events(const tr_slot *slot)
{
    /* Acquire: pairs with the recorder's store of `used`, and orders the words under it. */
    uint32_t used = atomic_load_explicit(&slot->chunk->used, memory_order_acquire);
    return (tr_events){.lane = slot->lane,
                       .sequence = slot->sequence,
                       .words = slot->chunk->words,
                       .count = TR_MIN(used, slot->capacity),
                       .full = slot->state == TR_CHUNK_FULL};
}

/* Returns how many there are, which may be more than there is room for. */
static size_t list_slots(tr_pool *pool, tr_events *list, size_t capacity)
{
    size_t count = 0;
    pthread_mutex_lock(&pool->lock);
    for (const tr_slot *slot = pool->first; slot; slot = slot->next)
        if (count++ < capacity)
            list[count - 1] = tr_slot_events(slot);
    for (const tr_slot *slot = pool->newest; slot; slot = slot->older)
        if (slot->state == TR_CHUNK_OPEN && count++ < capacity)
            list[count - 1] = tr_slot_events(slot);
    pthread_mutex_unlock(&pool->lock);
    return count;
}

ssize_t tr_pool_list(tr_pool *pool, tr_events **list, size_t *capacity)
{
    size_t count;
    while ((count = list_slots(pool, *list, *capacity)) > *capacity)
        if (TR_RESERVE(*list, *capacity, count) < 0)
            return -1;
    return (ssize_t)count;
}
