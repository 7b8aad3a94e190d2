/* Stream buffers: each holds `depth` consecutive lines. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    unsigned count, depth;
    unsigned started;
    uint64_t heads[]; /* the first line of each, the most recently used first */
} cs_streams;

typedef struct {
    bool held;      /* a buffer had the line */
    uint64_t first; /* the lines to load */
    unsigned loads;
} cs_stream_step;

/* Release it with free(). */
cs_streams *cs_streams_new(unsigned count, unsigned depth);

cs_stream_step cs_streams_see(cs_streams *streams, uint64_t line, bool cache_missed);
