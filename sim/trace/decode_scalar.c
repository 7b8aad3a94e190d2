/* The shortcut of decode_avx2.c, a byte at a time, for other processors and for WebAssembly. */
#include "trace/decode.h"

/* A digit's value plus one, or 0. A test for letters would be mispredicted. */
static const uint8_t nibbles[256] = {
    ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
    12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};

/* Reads up to 16 hexadecimal digits, after any 0x. Returns their end, or NULL for none or more. */
CS_INLINE const char *take_address(const char *at, uint64_t *address) {
    if (at[0] == '0' && (at[1] | 0x20) == 'x') {
        at += 2;
    }
    const char *start = at;
    uint64_t value = 0;
    for (unsigned nibble; (nibble = nibbles[(uint8_t)*at]); at++) {
        value = value << 4 | (nibble - 1);
    }
    *address = value;
    return at > start && at - start <= 16 ? at : NULL;
}

#define LAYOUT_TARGET
#include "trace/usual_layouts.h"

CS_INLINE void decode(layout shape, const cs_dialect *dialect, cs_span block, cs_decoding *result) {
    for (; block.at < block.end; result->lines++) {
        fields line = {0};
        const char *after = take_fields(shape, block.at, &line);
        after = after && *after == '\r' ? after + 1 : after;
        if (CS_LIKELY(after && *after == '\n')) {
            result->out = put_fields(shape, &line, result->out);
            block.at = after + 1;
        } else if (!cs_decode_line(dialect, cs_take_line(&block), result)) {
            return;
        }
    }
}

cs_block_decoder *cs_scalar_decoder(const cs_format *format) {
    return decoder_of(format);
}
