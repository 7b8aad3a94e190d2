/* Stream buffers: each holds `depth` consecutive lines. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t head;      /* its first line */
    unsigned uncounted; /* lines from the head on that were loaded during the warm-up */
} cs_stream_buffer;

typedef struct {
    unsigned count, depth;
    unsigned started;
    uint64_t write_hits;        /* of the misses that they served, the writes */
    cs_stream_buffer buffers[]; /* the most recently used first */
} cs_streams;

typedef struct {
    bool held;      /* a buffer had the line */
    bool counted;   /* and loaded it after the warm-up */
    uint64_t first; /* the lines to load */
    unsigned loads;
} cs_stream_step;

/* Release it with free(). */
cs_streams *cs_streams_new(unsigned count, unsigned depth);

cs_stream_step cs_streams_see(cs_streams *streams, uint64_t line, bool cache_missed);

void cs_streams_end_warmup(cs_streams *streams);
