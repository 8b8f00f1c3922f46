/* Memory that lasts as long as the process. It takes no lock and calls no malloc, so it serves
 * signal handlers, the inside of an allocator, and the child of a fork. */
#ifndef FUNCTIONS_POOL_H
#define FUNCTIONS_POOL_H

#include <stddef.h>

enum { POOL_LARGEST = 16 << 10 };

/* Zeroed, or NULL. `size` is at most POOL_LARGEST. Keeps errno. */
void *pool_take(size_t size);

#endif
