/* zlib's CRC-32. */
#ifndef TR_BASE_CRC_H
#define TR_BASE_CRC_H

#include <stddef.h>
#include <stdint.h>

uint32_t tr_crc(uint32_t start, const void *bytes, size_t size);

#endif
