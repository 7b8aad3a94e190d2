/* From a block of whole lines, or whole binary records, to references. */
#pragma once

#include "trace/format.h"

/* Bytes after a block that a decoder may load, though it ignores them. */
enum { CS_BLOCK_SLACK = 128 };

typedef struct {
    cs_ref *out;       /* advanced past the records; needs room for one per two bytes */
    uint64_t lines;    /* lines, or binary records, that were sound */
    const char *cause; /* NULL, or why the next one is not */
    cs_span culprit;
    uint32_t *pcs; /* NULL, or advanced as `out` is; the vector decoders take no format with pcs */
} cs_decoding;

/* Every line of a text block ends with a line feed. Decoding stops at the first bad line. */
typedef void cs_block_decoder(const cs_dialect *dialect, cs_span block, cs_decoding *result);

cs_block_decoder cs_decode_portable;

/* The same results, sooner. NULL if this processor or format has no vector path. */
cs_block_decoder *cs_vector_decoder(const cs_format *format);

/* Between the two in speed, on any processor. NULL if the format has no such path. */
cs_block_decoder *cs_scalar_decoder(const cs_format *format);

/* Parses one line with full care. */
bool cs_decode_line(const cs_dialect *dialect, cs_span text, cs_decoding *result);
