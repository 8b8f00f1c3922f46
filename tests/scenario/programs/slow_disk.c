/* Records a million pairs, while each write of the library's own threads takes 20 ms. */
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "cases.h"

static atomic_bool slow = true;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    if (slow && gettid() != getpid())
        usleep(20000);
    return pwritev(fd, &(struct iovec){(void *)bytes, size}, 1, offset);
}

int main(void)
{
    open_out(NULL);
    pairs(a, 1000000);
    slow = false;
    CHECK(tracer_close(tracer) == 0);
    return 0;
}
