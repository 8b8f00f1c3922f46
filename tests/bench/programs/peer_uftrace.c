/* peer_uftrace PAIRS: calls of an empty function. Built with -pg, and run by `uftrace record`. */
#include "bench.h"

__attribute__((noinline)) static void work(void)
{
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    uint64_t pairs = count_argument(argc, argv, 1);
    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++)
        work();
    print_time("pair_ns", start, pairs);
    return 0;
}
