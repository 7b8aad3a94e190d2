/* Reuse distances: how many other lines were used since a line's last use. An access hits in a
 * fully associative LRU cache of n lines exactly when its distance is below n. */
#pragma once

#include "base/error.h"
#include "base/hash_map.h"
#include "trace/ref.h"

enum { CS_MAX_PERIODS = 100000, CS_MOST_CHOSEN_PERIODS = 32 };

typedef struct {
    unsigned line;
    unsigned holds;  /* a cs_holding */
    uint64_t period; /* references in each step of the working set; 0 to fit the trace */
} cs_reuse_options;

/* The accesses of one period, by the highest bit in which their tick differs from that of the
 * line's last use. That tells which were the line's first in the period, even after it doubles. */
typedef struct {
    uint64_t by_bit[64];
} cs_period;

typedef struct {
    cs_reuse_options options;
    uint64_t references, skipped, accesses;
    uint64_t invalidations; /* such records, which are ignored */
    bool has_threads;       /* other than 0 */
    cs_map lines;           /* to their last use; its count is the number of first uses */
    uint64_t *distances;    /* the accesses at each, from 0 to lines.count - 1 */

    /* Every use takes the next slot, and the slot of each line's last use is marked. */
    uint64_t *marks;
    uint64_t *tree; /* Fenwick's, over the marks in each word */
    size_t slots, next_slot;

    cs_period *periods;
    size_t period_count;
    unsigned period_shift; /* a period is 2^this ticks; a tick is options.period references, or 1 */
} cs_reuse;

cs_reuse cs_reuse_new(cs_reuse_options options);
void cs_reuse_free(cs_reuse *reuse);

/* O(log lines) for each access. All threads count as one. */
bool cs_reuse_add(cs_reuse *reuse, cs_batch batch, cs_error *error);

/* The accesses whose distance is at least `from` and below `to`. */
uint64_t cs_reuse_count(const cs_reuse *reuse, uint64_t from, uint64_t to);

uint64_t cs_reuse_period_length(const cs_reuse *reuse);              /* in references */
uint64_t cs_reuse_working_set(const cs_reuse *reuse, size_t period); /* in lines */
