/* FNV-1a, with 64 bits. It is part of the formats of the journal and the weights file. */
#ifndef DTP_CORE_CHECKSUM_H
#define DTP_CORE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

#define DTP_EMPTY_CHECKSUM UINT64_C(0xcbf29ce484222325)

/* The checksum of what gave `sum`, followed by these bytes. */
static inline uint64_t dtp_checksum(uint64_t sum, const void *bytes, size_t count) {
    const unsigned char *byte = bytes;
    /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it loses track of a wider type's bytes */
    for (size_t i = 0; i < count; i++) sum = (sum ^ byte[i]) * 0x100000001b3;
    return sum;
}

#endif
