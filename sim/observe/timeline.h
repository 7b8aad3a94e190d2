/* When and in which sets the caches miss, and what passes between cores, in a fixed space. */
#pragma once

#include "machine/machine.h"

enum { CS_PERIODS = 128, CS_SET_BANDS = 64 };

/* One cache in one period, summed over the cores. */
typedef struct {
    uint64_t accesses;
    uint64_t misses[CS_SET_BANDS];
} cs_period_counts;

typedef enum { CS_SUPPLIED, CS_MADE_INVALID, CS_UPDATED, CS_INTERACTIONS } cs_interaction;

typedef struct {
    uint64_t references;
    unsigned period_shift; /* periods double in length whenever they run out */
    unsigned core;         /* of the current reference */
    cs_period_counts periods[CS_MAX_CACHES][CS_PERIODS];
    uint64_t interactions[CS_INTERACTIONS][CS_MAX_CORES]
                         [CS_MAX_CORES]; /* by one core, to another */
} cs_timeline;

/* Starts to observe the machine. NULL when memory runs out. End it with free. */
cs_timeline *cs_timeline_new(cs_machine *machine);

static inline unsigned cs_periods_used(const cs_timeline *timeline) {
    uint64_t length = UINT64_C(1) << timeline->period_shift;
    return (unsigned)((timeline->references + length - 1) >> timeline->period_shift);
}

/* Neighbouring sets share a band. */
static inline unsigned cs_sets_in_band(const cs_cache_config *cache) {
    return (cache->sets + CS_SET_BANDS - 1) / CS_SET_BANDS;
}
