/* floor PAIRS: the cost of reading the cycle counter twice. */
#include "bench.h"

int main(int argc, char **argv)
{
    uint64_t pairs = count_argument(argc, argv, 1);
    uint64_t start = now_ns();
    for (uint64_t i = 0; i < pairs; i++)
        bare_pair();
    print_time("pair_ns", start, pairs);
    return 0;
}
