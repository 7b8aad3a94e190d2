/* The AVX2 decoder. It finds line feeds 64 bytes at a time and converts an address in one go,
 * for lines laid out as programs write them. Any other line goes to the portable parser, which
 * therefore has the last word on what is valid. */
#include "trace/decode.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define VECTOR_INLINE VECTOR CS_INLINE

enum { STRETCH = 4096, UNROLLED_FEEDS = 8 };

/* 16 bytes from [16 - n] reverse n digits, and clear the rest. */
static const int8_t reversal[32] = {15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0,
                                    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

/* Saturation pushes all that is no digit, or no letter from a to f, past 15. */
VECTOR_INLINE __m256i nibbles_of(__m256i bytes) {
    __m256i digits = _mm256_subs_epu8(_mm256_add_epi8(bytes, _mm256_set1_epi8((char)(0xFF - '9'))),
                                      _mm256_set1_epi8(6));
    digits = _mm256_sub_epi8(digits, _mm256_set1_epi8((char)0xF0));
    __m256i letters =
        _mm256_sub_epi8(_mm256_or_si256(bytes, _mm256_set1_epi8(0x20)), _mm256_set1_epi8('a'));
    return _mm256_min_epu8(digits, _mm256_adds_epu8(letters, _mm256_set1_epi8(10)));
}

/* Reads up to 16 hexadecimal digits, after any 0x. Returns their end, or NULL for none. */
VECTOR_INLINE const char *take_address(const char *at, uint64_t *address) {
    if ((at[1] | 0x20) == 'x' && at[0] == '0') {
        at += 2;
    }
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    __m128i nibbles = _mm256_castsi256_si128(nibbles_of(_mm256_zextsi128_si256(bytes)));
    unsigned others = (unsigned)_mm_movemask_epi8(_mm_adds_epu8(nibbles, _mm_set1_epi8(0x70)));
    size_t length = _tzcnt_u32(others | 0x10000);

    __m128i order = _mm_loadu_si128((const __m128i *)(const void *)(reversal + 16 - length));
    __m128i pairs = _mm_maddubs_epi16(_mm_shuffle_epi8(nibbles, order), _mm_set1_epi16(0x1001));
    *address = (uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs));
    return length ? at + length : NULL;
}

#define LAYOUT_TARGET VECTOR
#include "trace/usual_layouts.h"

/* Lists the offsets of the line feeds in a stretch, and returns how many there are. */
VECTOR_INLINE size_t find_feeds(const char *stretch, size_t length, uint32_t *feeds) {
    const __m256i feed = _mm256_set1_epi8('\n');
    size_t count = 0;
    for (uint32_t at = 0; at < length; at += 64) {
        const __m256i *bytes = (const __m256i *)(const void *)(stretch + at);
        uint32_t low =
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(bytes), feed));
        uint32_t high =
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(bytes + 1), feed));
        uint64_t mask = _bzhi_u64(low | (uint64_t)high << 32, (unsigned)cs_min(length - at, 64));
        uint32_t *out = feeds + count;
        count += cs_bit_count(mask);
        /* Writing a few too many is cheaper than a loop whose length varies. */
        do {
#pragma GCC unroll 8
            for (int i = 0; i < UNROLLED_FEEDS; i++) {
                *out++ = at + (uint32_t)_tzcnt_u64(mask);
                mask = _blsr_u64(mask);
            }
        } while (mask);
    }
    return count;
}

VECTOR_INLINE __m256i load_pair(const void *low, const void *high) {
    return _mm256_loadu2_m128i(high, low);
}

/* The barest lines, such as "2 408ed4", go two at a time: their feeds tell where the addresses end.
 * `line` starts the one that ends at feeds[0]. Gives how many were bare. */
VECTOR_INLINE size_t take_bare_lines(const char *line, const char *stretch, const uint32_t *feeds,
                                     size_t count, const uint8_t *ops, cs_ref *out) {
    size_t i = 0;
    for (; i + 1 < count; i += 2) {
        const char *next = stretch + feeds[i] + 1;
        const char *end = stretch + feeds[i + 1];
        size_t digits[] = {(size_t)(next - line) - 3, (size_t)(end - next) - 2};
        uint64_t kinds[] = {ops[(uint8_t)*line] - UINT64_C(1), ops[(uint8_t)*next] - UINT64_C(1)};
        if (((digits[0] - 1) | (digits[1] - 1) | kinds[0] | kinds[1]) >= 16 || line[1] != ' ' ||
            next[1] != ' ') {
            break;
        }
        __m256i nibbles =
            _mm256_shuffle_epi8(nibbles_of(load_pair(line + 2, next + 2)),
                                load_pair(reversal + 16 - digits[0], reversal + 16 - digits[1]));
        if (!_mm256_testz_si256(nibbles, _mm256_set1_epi8((char)0xF0))) {
            break;
        }
        __m256i bytes = _mm256_maddubs_epi16(nibbles, _mm256_set1_epi16(0x1001));
        _mm256_storeu_si256((__m256i *)(void *)&out[i],
                            _mm256_packus_epi16(bytes, _mm256_setzero_si256()));
        out[i].kind = (uint16_t)kinds[0];
        out[i + 1].kind = (uint16_t)kinds[1];
        line = end + 1;
    }
    return i;
}

VECTOR_INLINE void decode(layout shape, const cs_dialect *dialect, cs_span block,
                          cs_decoding *result) {
    uint32_t feeds[STRETCH + UNROLLED_FEEDS];
    const char *start = block.at;
    cs_ref *out = result->out;
    for (const char *stretch = block.at; stretch < block.end; stretch += STRETCH) {
        size_t count = find_feeds(stretch, cs_min((size_t)(block.end - stretch), STRETCH), feeds);
        size_t bare = shape == DIN || shape == PLAIN
                          ? take_bare_lines(start, stretch, feeds, count,
                                            shape == DIN ? din_ops : plain_ops, out)
                          : 0;
        start = bare ? stretch + feeds[bare - 1] + 1 : start;
        out += bare;
        for (size_t i = bare; i < count; i++) {
            const char *end = stretch + feeds[i];
            fields line = {0};
            const char *after = take_fields(shape, start, &line);
            if (CS_LIKELY(after == end) || (after && *after == '\r' && after + 1 == end)) {
                out = put_fields(shape, &line, out);
            } else {
                result->out = out;
                if (!cs_decode_line(dialect, (cs_span){start, end}, result)) {
                    result->lines += i;
                    return;
                }
                out = result->out;
            }
            start = end + 1;
        }
        result->lines += count;
    }
    result->out = out;
}

cs_block_decoder *cs_vector_decoder(const cs_format *format) {
    bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    return supported ? decoder_of(format) : NULL;
}
#else
cs_block_decoder *cs_vector_decoder(const cs_format *format) {
    (void)format;
    return NULL;
}
#endif
