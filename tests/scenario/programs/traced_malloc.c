/* Records each of its calls of free in "out", and meanwhile closes a long trace elsewhere. */
#include "cases.h"

/* NOLINTBEGIN: these must be named and shaped as the C library has them */
void __libc_free(void *);

void free(void *block)
{
    pairs(a, 1);
    __libc_free(block);
}
/* NOLINTEND */

int main(void)
{
    open_out(NULL);
    void *volatile own = malloc(1);
    free(own);
    tracer_t *other = tracer_open("other", NULL);
    pairs(tracer_phase_define(other, "B"), 1000000);
    CHECK(other && tracer_close(other) == 0);
    return 0;
}
