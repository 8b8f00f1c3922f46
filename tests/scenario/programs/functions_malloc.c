/* A program with its own malloc, which is instrumented and aborts if it is re-entered.
 * Given a base, it opens its own tracer there. */
#include <pthread.h>
#include <tracer.h>

#include "scenes.h"

enum { HEADER = 16, HEAP_SIZE = 1 << 30 };

static _Alignas(HEADER) char heap[HEAP_SIZE];
static size_t used;
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void rare_case(void)
{
    __asm__ volatile("");
}

static void long_search(void)
{
    __asm__ volatile("");
}

static void *carve(size_t size)
{
    if (size == 12345)
        rare_case();
    for (int i = 0; size == 54321 && i < 50000; i++)
        long_search();
    char *block = heap + used + HEADER;
    used += HEADER + (size + HEADER - 1) / HEADER * HEADER;
    EXPECT(used <= HEAP_SIZE);
    memcpy(block - HEADER, &size, sizeof size);
    return block;
}

static void *allocate(size_t size)
{
    EXPECT(pthread_mutex_lock(&lock) == 0);
    void *block = carve(size);
    pthread_mutex_unlock(&lock);
    return block;
}

void *malloc(size_t size)
{
    return allocate(size);
}

/* Memory is never reused, so it is still zero. */
void *calloc(size_t count, size_t size)
{
    return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = allocate(size);
    if (old) {
        size_t old_size;
        memcpy(&old_size, (char *)old - HEADER, sizeof old_size);
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

void free(void *block)
{
    (void)block;
}

static void *work(void *nothing)
{
    for (int i = 0; i < 50000; i++) {
        void *volatile block = malloc(i == 100 ? 12345 : 1);
        free(block);
    }
    return nothing;
}

int main(int argc, char **argv)
{
    tracer_t *own = argc > 1 ? tracer_open(argv[1], NULL) : NULL;
    if (own)
        tracer_set_default(own);
    if (getenv("LONG_SEARCH")) {
        void *volatile block = malloc(54321);
        free(block);
    }
    pthread_t other;
    EXPECT(pthread_create(&other, NULL, work, NULL) == 0);
    work(NULL);
    pthread_join(other, NULL);
    return tracer_close(own);
}
