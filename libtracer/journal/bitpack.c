/* One width for a whole group leaves no branch to mispredict, which a varint has for each word. */
#include "journal/bitpack.h"

#include <string.h>

#include "base/numbers.h"

static const uint64_t high_half = (uint64_t)UINT32_MAX << 32;

static unsigned bits_in(uint32_t number)
{
    return number ? 32 - (unsigned)__builtin_clz(number) : 0;
}

size_t tr_bitpack(unsigned char *bytes, const uint64_t *words, size_t count)
{
    unsigned char *next = bytes;
    uint64_t ticks = 0;
    for (size_t group; count > 0; count -= group, words += group) {
        group = TR_MIN(count, TR_BITPACK_GROUP);
        uint64_t steps[TR_BITPACK_GROUP];
        uint64_t all = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < group; i++) {
            all |= steps[i] = words[i] - ticks;
            ticks = words[i] & high_half;
        }
        unsigned low_bits = bits_in((uint32_t)all);
        unsigned width = (low_bits + bits_in((uint32_t)(all >> 32)) + 7) / 8;
        *next++ = (unsigned char)low_bits;
        *next++ = (unsigned char)width;
#pragma GCC unroll 4
        for (size_t i = 0; i < group; i++, next += width) {
            uint64_t number = steps[i] >> 32 << low_bits | (uint32_t)steps[i];
            memcpy(next, &number, sizeof number);
        }
    }
    return (size_t)(next - bytes);
}

bool tr_bitunpack(uint64_t *words, size_t count, const unsigned char *bytes, size_t size)
{
    const unsigned char *end = bytes + size;
    uint64_t ticks = 0;
    for (size_t group; count > 0 && end - bytes >= 2; count -= group, words += group) {
        group = TR_MIN(count, TR_BITPACK_GROUP);
        unsigned low_bits = *bytes++;
        unsigned width = *bytes++;
        if (low_bits > 32 || width > 8 || group * width > (size_t)(end - bytes))
            return false;
        uint64_t mask = width ? UINT64_MAX >> (64 - 8 * width) : 0;
        uint64_t low_mask = mask & ((UINT64_C(1) << low_bits) - 1);
#pragma GCC unroll 4
        for (size_t i = 0; i < group; i++, bytes += width) {
            uint64_t number;
            memcpy(&number, bytes, sizeof number);
            ticks += (number & mask) >> low_bits;
            words[i] = ticks << 32 | (number & low_mask);
        }
    }
    return count == 0 && bytes == end;
}
