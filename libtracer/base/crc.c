/* zlib alone would take a quarter of the writer thread's time. So where the processor multiplies
 * without carries, a long run of bytes is first folded into a short one with the same CRC. */
#include "base/crc.h"

#include <zlib.h>

#if defined(__x86_64__) && defined(__ELF__)
#define CAN_FOLD
#endif

#ifdef CAN_FOLD
#include <immintrin.h>

enum { LANES = 4, STRIDE = LANES * sizeof(__m128i) };

/* Of one or more whole strides. */
__attribute__((target("pclmul"))) static uint32_t
crc_by_folding(uint32_t start, const __m128i *next, size_t strides)
{
    /* x to the powers 512 - 32 and 512 + 32, modulo the polynomial, with their bits reversed. */
    const __m128i shift = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    __m128i folded[LANES];
    for (int i = 0; i < LANES; i++)
        folded[i] = _mm_loadu_si128(next++);
    folded[0] ^= _mm_cvtsi32_si128((int)~start);
    while (--strides > 0) {
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++)
            folded[i] = _mm_clmulepi64_si128(folded[i], shift, 0x00) ^
                        _mm_clmulepi64_si128(folded[i], shift, 0x11) ^ _mm_loadu_si128(next++);
    }
    return (uint32_t)crc32_z(UINT32_MAX, (const Bytef *)folded, sizeof folded);
}
#endif

uint32_t tr_crc(uint32_t start, const void *bytes, size_t size)
{
#ifdef CAN_FOLD
    if (size >= 4 * (size_t)STRIDE && __builtin_cpu_supports("pclmul")) {
        start = crc_by_folding(start, bytes, size / STRIDE);
        bytes = (const char *)bytes + size / STRIDE * STRIDE;
        size %= STRIDE;
    }
#endif
    return size ? (uint32_t)crc32_z(start, bytes, size) : start;
}
