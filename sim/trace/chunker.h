/* Cuts a source into blocks of whole lines or whole binary records. */
#pragma once

#include "trace/byte_source.h"
#include "trace/decode.h"

enum {
    CS_CHUNK_BYTES = 1 << 17,
    CS_LONGEST_CARRY = CS_MAX_LINE_BYTES + 1,
    CS_CHUNK_BUFFER_BYTES = CS_LONGEST_CARRY + CS_CHUNK_BYTES + 1 + CS_BLOCK_SLACK,
    CS_MOST_CHUNK_RECORDS = CS_CHUNK_BUFFER_BYTES / 2,
};

typedef struct {
    cs_source *source;
    bool binary; /* records whose size divides CS_CHUNK_BYTES */
    bool started, ended;
    cs_encoding encoding;
    size_t carried;
    char carry[CS_LONGEST_CARRY]; /* the start of a line that the last block cut */
} cs_chunker;

/* Puts the next block in `buffer`. On failure the block is what came before the fault. */
bool cs_chunker_next(cs_chunker *chunker, char *buffer, cs_span *block, cs_error *error);
