/* A one-byte hash of each slot's tag, 0 if it is empty, so that 16 ways can be searched at once. A
 * match gives a bit for each way. */
#pragma once

#include "base/bits.h"

enum { CS_NARROW_WAYS = 16 };

CS_INLINE uint8_t cs_partial_tag(uint64_t line) {
    uint8_t tag = (uint8_t)(cs_hash(line) >> 56);
    return (uint8_t)(tag + (tag == 0));
}

CS_INLINE unsigned cs_match_partial_tags_portable(const uint8_t *partial_tags, uint8_t wanted) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    unsigned ways = 0;
    for (unsigned half = 0; half < CS_NARROW_WAYS; half += 8) {
        uint64_t differences = cs_load_le64(partial_tags + half) ^ wanted * ones;
        uint64_t zeros = ~(((differences & 0x7F * ones) + 0x7F * ones) | differences) & 0x80 * ones;
        ways |= (unsigned)(zeros * UINT64_C(0x0002040810204081) >> 56) << half;
    }
    return ways;
}

#ifdef __SSE2__
#include <emmintrin.h>

CS_INLINE unsigned cs_match_partial_tags(const uint8_t *partial_tags, uint8_t wanted) {
    __m128i all = _mm_loadu_si128((const __m128i *)(const void *)partial_tags);
    return (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(all, _mm_set1_epi32((int)(wanted * 0x01010101U))));
}
#else
#define cs_match_partial_tags cs_match_partial_tags_portable
#endif
