/* The order of up to 16 ways in one word: a way in each four bits, the newest lowest. It is kept
 * XORed with the order 0, 1, 2 ..., so that zeroed memory is a valid start. */
#pragma once

#include "base/bits.h"

#define CS_PACKED_IDENTITY UINT64_C(0xFEDCBA9876543210)

CS_INLINE uint32_t cs_packed_at(uint64_t stored, unsigned position) {
    return (uint32_t)((stored ^ CS_PACKED_IDENTITY) >> (4 * position)) & 0xF;
}

CS_INLINE void cs_packed_promote(uint64_t *stored, uint32_t way) {
    const uint64_t ones = UINT64_C(0x1111111111111111);
    uint64_t order = *stored ^ CS_PACKED_IDENTITY;
    uint64_t differences = order ^ (way * ones);
    uint64_t found = (differences - ones) & ~differences & (ones << 3);
    uint64_t moving = found ^ (found - 1); /* the way's place and all newer ones */
    *stored = ((order & ~moving) | ((order << 4 | way) & moving)) ^ CS_PACKED_IDENTITY;
}

/* Makes the oldest way the newest, and gives it. The places past the last way do not matter. */
CS_INLINE uint32_t cs_packed_rotate(uint64_t *stored, unsigned ways) {
    uint32_t oldest = cs_packed_at(*stored, ways - 1);
    *stored = ((*stored ^ CS_PACKED_IDENTITY) << 4 | oldest) ^ CS_PACKED_IDENTITY;
    return oldest;
}
