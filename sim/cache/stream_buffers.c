#include "cache/stream_buffers.h"

#include <stdlib.h>
#include <string.h>

cs_streams *cs_streams_new(unsigned count, unsigned depth) {
    cs_streams *streams = calloc(1, sizeof *streams + count * sizeof *streams->heads);
    if (streams) {
        streams->count = count;
        streams->depth = depth;
    }
    return streams;
}

cs_stream_step cs_streams_see(cs_streams *streams, uint64_t line, bool cache_missed) {
    unsigned at = 0;
    while (at < streams->started && line - streams->heads[at] >= streams->depth) {
        at++;
    }
    cs_stream_step step = {.held = at < streams->started};
    if (step.held) {
        step.first = streams->heads[at] + streams->depth;
        step.loads = (unsigned)(line + 1 - streams->heads[at]);
    } else if (cache_missed) {
        streams->started += streams->started < streams->count;
        at = streams->started - 1;
        step.first = line + 1;
        step.loads = streams->depth;
    } else {
        return step;
    }
    memmove(streams->heads + 1, streams->heads, at * sizeof *streams->heads);
    streams->heads[0] = line + 1;
    return step;
}
