/* Lines as programs write them, for the decoders that take a shortcut with those. Such a decoder
 * first defines take_address, and LAYOUT_TARGET as the attributes of its functions, and afterwards
 * defines decode. */
#pragma once

#include "trace/decode.h"

#define LAYOUT_INLINE LAYOUT_TARGET CS_INLINE

enum { MODIFY = CS_RECORD_KINDS };

/* These give a kind plus one, and 0 for anything else. */
#define LETTER(lower, kind) [lower] = (kind) + 1, [(lower)-0x20] = (kind) + 1
static const uint8_t plain_ops[256] = {LETTER('r', CACHESIM_READ), LETTER('w', CACHESIM_WRITE),
                                       LETTER('i', CACHESIM_FETCH)};
static const uint8_t lackey_ops[256] = {LETTER('l', CACHESIM_READ), LETTER('s', CACHESIM_WRITE),
                                        LETTER('i', CACHESIM_FETCH), LETTER('m', MODIFY)};
static const uint8_t jhu_ops[256] = {LETTER('l', CACHESIM_READ), LETTER('s', CACHESIM_WRITE)};
static const uint8_t side_ops[256] = {LETTER('d', CACHESIM_READ), LETTER('r', CACHESIM_READ),
                                      LETTER('w', CACHESIM_WRITE), LETTER('i', CACHESIM_FETCH)};
static const uint8_t din_ops[256] = {
    ['0'] = CACHESIM_READ + 1, ['1'] = CACHESIM_WRITE + 1, ['2'] = CACHESIM_FETCH + 1};
static const uint8_t nus_ops[256] = {
    ['0'] = CACHESIM_READ + 1, ['1'] = CACHESIM_WRITE + 1, ['2'] = CACHESIM_COMPUTE + 1};

LAYOUT_INLINE bool is_gap(char c) {
    return c == ' ' || c == '\t';
}

LAYOUT_INLINE bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

/* Reads one or two decimal digits as a number in `base`. Returns their end, or NULL. */
LAYOUT_INLINE const char *take_small(const char *at, unsigned base, unsigned *value) {
    if (!is_digit(at[0])) {
        return NULL;
    }
    *value = (unsigned)(at[0] - '0');
    if (!is_digit(at[1])) {
        return at + 1;
    }
    *value = *value * base + (unsigned)(at[1] - '0');
    return at + 2;
}

typedef struct {
    uint64_t address;
    unsigned thread, size, op;
} fields;

/* Each of these returns where the line's fields end, or NULL. */

LAYOUT_INLINE const char *take_op_and_address(const char *at, const uint8_t *ops, fields *line) {
    line->op = ops[(uint8_t)at[0]];
    return line->op && is_gap(at[1]) ? take_address(at + 2, &line->address) : NULL;
}

LAYOUT_INLINE const char *take_plain(const char *at, fields *line) {
    if (is_digit(at[0])) {
        unsigned hundreds = 0;
        if (is_digit(at[1]) && is_digit(at[2])) {
            hundreds = (unsigned)(*at++ - '0');
        }
        at = take_small(at, 10, &line->thread);
        line->thread += 100 * hundreds;
        if (!at || !is_gap(*at++)) {
            return NULL;
        }
    }
    at = take_op_and_address(at, plain_ops, line);
    return at && is_gap(*at) ? take_small(at + 1, 16, &line->size) : at;
}

LAYOUT_INLINE const char *take_lackey(const char *at, fields *line) {
    /* "I  " and " L " without a branch, which would be mispredicted; or "L ". */
    unsigned indented = at[0] == ' ';
    line->op = lackey_ops[(uint8_t)at[indented]];
    if (!line->op || at[indented + 1] != ' ') {
        return NULL;
    }
    at = take_address(at + 2 + (at[2] == ' '), &line->address);
    return at && *at == ',' ? take_small(at + 1, 10, &line->size) : NULL;
}

LAYOUT_INLINE const char *take_jhu(const char *at, fields *line) {
    unsigned ignored;
    at = take_op_and_address(at, jhu_ops, line);
    return at && is_gap(*at) ? take_small(at + 1, 10, &ignored) : at;
}

LAYOUT_INLINE const char *take_side(const char *at, fields *line) {
    at = take_address(at, &line->address);
    if (!at || !is_gap(*at)) {
        return NULL;
    }
    line->op = side_ops[(uint8_t)at[1]];
    return line->op ? at + 2 : NULL;
}

typedef enum { PLAIN, LACKEY, DIN, NUS, JHU, SIDE } layout;

LAYOUT_INLINE const char *take_fields(layout shape, const char *at, fields *line) {
    switch (shape) {
    case PLAIN:
        return take_plain(at, line);
    case LACKEY:
        return take_lackey(at, line);
    case JHU:
        return take_jhu(at, line);
    case SIDE:
        return take_side(at, line);
    default:
        return take_op_and_address(at, shape == DIN ? din_ops : nus_ops, line);
    }
}

/* Returns the end of the line's records. */
LAYOUT_INLINE cs_ref *put_fields(layout shape, const fields *line, cs_ref *out) {
    uint64_t kind = line->op - 1;
    if (shape == LACKEY && kind == MODIFY) {
        *out++ = (cs_ref){line->address, 0, (uint16_t)line->size, CACHESIM_READ};
        kind = CACHESIM_WRITE;
    }
    *out++ = (cs_ref){line->address, line->thread, (uint16_t)line->size, (uint16_t)kind};
    return out;
}

LAYOUT_INLINE void decode(layout shape, const cs_dialect *dialect, cs_span block,
                          cs_decoding *result);

#define DECODER(name, shape)                                                                       \
    LAYOUT_TARGET static void name(const cs_dialect *dialect, cs_span block,                       \
                                   cs_decoding *result) {                                          \
        decode(shape, dialect, block, result);                                                     \
    }
DECODER(decode_plain, PLAIN)
DECODER(decode_lackey, LACKEY)
DECODER(decode_din, DIN)
DECODER(decode_nus, NUS)
DECODER(decode_jhu, JHU)
DECODER(decode_side, SIDE)

/* NULL if the format has no usual layout. */
static cs_block_decoder *decoder_of(const cs_format *format) {
    static const struct {
        const cs_format *format;
        cs_block_decoder *decoder;
    } decoders[] = {
        {&cs_plain_format, decode_plain}, {&cs_lackey_format, decode_lackey},
        {&cs_din_format, decode_din},     {&cs_nus_format, decode_nus},
        {&cs_jhu_format, decode_jhu},     {&cs_side_format, decode_side},
    };
    for (size_t i = 0; i < CS_COUNT_OF(decoders); i++) {
        if (decoders[i].format == format) {
            return decoders[i].decoder;
        }
    }
    return NULL;
}
