/* How each site walks through memory, and what becomes of the lines that it fetches.
 *
 * To learn that of every reference would take many times as long as the run. So this looks at the
 * start of a trace, then at bursts of it, and also starts a burst where it meets code that it knows
 * too little of. Its counts are good only as ratios, to be applied to a site's exact counts. */
#pragma once

#include "config/machine.h"
#include "observe/rivals.h"
#include "trace/ref.h"

typedef struct {
    uint64_t references;
    uint64_t last_seen; /* by the count of references in the sample */
    uint64_t repeats;   /* of its core's last reference, with none between: a spin */
    uint16_t size;
    bool writes;

    /* The walk of one core at a time. */
    uint64_t first_address, address;
    uint32_t core, ignored; /* references of other cores, since that one's last */
    uint64_t spacing;       /* divides the distances from that one's addresses to theirs */
    uint64_t moves, last_move;
    cs_vote stride;

    /* A run is a series of equal moves. Each is compared with the one before. */
    bool is_in_run;
    uint64_t runs, run_stride, run_end;
    uint64_t new_strides;
    uint64_t rewinds;    /* it starts behind the other's end */
    uint64_t sidesteps;  /* no number of strides would lead to it, as to another column */
    uint64_t next_doors; /* those that stay within a line's length, as to the next column */

    /* A leap is a long move, as to the next row of a tile. */
    uint64_t leaps, landing;
    cs_vote pitch; /* from one landing to the next */
    uint64_t span; /* from a landing to the last reference before the next, at that pitch */

    /* From locality_probe.c. */
    uint64_t misses, conflicts;
    uint64_t lines_evicted, bytes_used; /* of those that it fetched */
    uint64_t sets_searched;
    cs_rivals in_set; /* whose lines were there, when it had a conflict miss */

    /* From conflict_windows.c: all those of the last window that was kept with one of its own. */
    uint64_t conflicts_kept;

    /* From shifted_lines.c: whose writes would have made it miss. */
    cs_rivals in_shifted_line;
} cs_site_pattern;

typedef struct cs_patterns cs_patterns;
typedef struct cs_windows cs_windows;

/* The config must outlast it. NULL when memory runs out. */
cs_patterns *cs_patterns_new(const cs_config *config);
void cs_patterns_free(cs_patterns *patterns);

/* False when memory runs out. */
bool cs_patterns_feed(cs_patterns *patterns, cs_batch batch);

/* All zero for a site that it never saw. */
const cs_site_pattern *cs_pattern_of(const cs_patterns *patterns, size_t site);

/* Whether it came across any thread but the first. */
bool cs_patterns_saw_threads(const cs_patterns *patterns);

const cs_windows *cs_windows_of(const cs_patterns *patterns);
