/* The container of a recorded trace: a header, then typed and checksummed blocks. The layout is in
 * cachesim-trace(5). */
#pragma once

#include "base/output_file.h"
#include "base/text_buffer.h"
#include "trace/byte_source.h"

enum {
    CS_RECORDED_VERSION = 3,
    CS_MAX_BLOCK_BYTES = 1 << 24,
    CS_USUAL_BLOCK_BYTES = 1 << 16, /* a writer ends a block soon after this */
};

enum {
    CS_FACTS_BLOCK = 'F',
    CS_VARIABLES_BLOCK = 'V',
    CS_SITES_BLOCK = 'S',
    CS_TEXTS_BLOCK = 'T',
    CS_INSTANCES_BLOCK = 'I',
    CS_HAZARDS_BLOCK = 'H',
    CS_REFERENCES_BLOCK = 'R',
    CS_END_BLOCK = 'E',
};

/* A payload, as it is taken apart. Taking more than it has gives zeros, and sets `malformed`. */
typedef struct {
    uint8_t type;
    const uint8_t *at, *end;
    bool malformed;
} cs_block;

bool cs_is_recorded(const cs_source *source);

/* These errors do not name the file. `storage` holds the payload until the next call. */
bool cs_read_header(cs_source *source, uint32_t *version, cs_error *error);
bool cs_read_block(cs_source *source, cs_text *storage, cs_block *block, cs_error *error);

bool cs_write_header(cs_output *output, cs_error *error);

/* Writes the payload, and empties it. */
bool cs_write_block(cs_output *output, uint8_t type, cs_text *payload, cs_error *error);

enum { CS_LONGEST_NUMBER = 10 };

/* Gives its length. */
CS_INLINE size_t cs_spell_number(char *bytes, uint64_t value) {
    size_t length = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[length++] = (char)(value | 0x80);
    }
    bytes[length] = (char)value;
    return length + 1;
}

static inline void cs_put_number(cs_text *payload, uint64_t value) {
    if (CS_LIKELY(payload->length + CS_LONGEST_NUMBER < payload->capacity)) {
        char *end = payload->bytes + payload->length;
        size_t length = cs_spell_number(end, value);
        payload->length += length;
        end[length] = '\0';
    } else {
        char bytes[CS_LONGEST_NUMBER];
        cs_text_append(payload, bytes, cs_spell_number(bytes, value));
    }
}

void cs_put_string(cs_text *payload, const char *string); /* NULL is "" */

CS_INLINE uint64_t cs_take_number(cs_block *block) {
    uint64_t value = 0;
    const uint8_t *at = block->at;
    for (unsigned shift = 0; shift < 64 && at < block->end; shift += 7) {
        uint8_t byte = *at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            block->at = at;
            return value;
        }
    }
    block->at = at;
    block->malformed = true;
    return 0;
}

/* The same, for numbers whose lengths cannot be predicted: it has no branch on that. */
CS_INLINE uint64_t cs_take_noisy_number(cs_block *block) {
    uint64_t bytes = block->end - block->at >= 8 ? cs_load_le64(block->at) : UINT64_MAX;
    uint64_t ends = ~bytes & UINT64_C(0x8080808080808080);
    if (CS_UNLIKELY(!ends)) {
        return cs_take_number(block);
    }
    block->at += cs_lowest_bit(ends) / 8 + 1;
    uint64_t bits = bytes & (ends ^ (ends - 1));
    bits = (bits & UINT64_C(0x007F007F007F007F)) | (bits & UINT64_C(0x7F007F007F007F00)) >> 1;
    bits = (bits & UINT64_C(0x00003FFF00003FFF)) | (bits & UINT64_C(0x3FFF00003FFF0000)) >> 2;
    return (bits & 0x0FFFFFFF) | (bits & UINT64_C(0x0FFFFFFF00000000)) >> 4;
}

const char *cs_take_string(cs_block *block);

/* A difference modulo 2^64 as a number that is small if the difference is near 0, and back. */
static inline uint64_t cs_fold_sign(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t cs_unfold_sign(uint64_t folded) {
    return folded >> 1 ^ (0 - (folded & 1));
}
