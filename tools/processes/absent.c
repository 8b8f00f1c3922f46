/* In place of following processes, on a system that has no way to. */
#include <errno.h>

#include "base/error.h"
#include "processes/processes.h"

follower *follower_start(pid_t root)
{
    (void)root;
    tr_fail(ENOTSUP, "--processes needs Linux");
    return NULL;
}

tr_source *follower_finish(follower *self)
{
    (void)self;
    return NULL;
}
