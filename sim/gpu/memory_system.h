/* A GPU's memory system: the sectors of each warp's request go through the engine's caches. */
#pragma once

#include "cache/cache.h"
#include "gpu/coalescer.h"
#include "gpu/counters.h"
#include "gpu/usage.h"
#include "machine/machine.h"

typedef struct {
    uint64_t first, end;
} cs_extent;

typedef struct {
    cs_gpu_counts counts;
    cs_pattern sample; /* the first of its most wasteful requests; it has no lanes if none */
    unsigned waste;    /* the sample's bytes moved for nothing, or its extra passes */
    unsigned cost;     /* its sectors, or its passes */
    size_t launch;     /* that made it */
    cs_extent extent;  /* of its global requests in this launch; 0 to 0 if none */
} cs_gpu_site;

/* What has been worked out about one of a launch's patterns. */
typedef struct {
    cs_footprint *footprint;
    cs_bank_use banks[CS_BANK_BYTES]; /* by the base's place in its word; no passes if not known */
    unsigned lanes;
} cs_pattern_facts;

enum { CS_ATOMIC_TALLIES = 1 << 12 };

typedef struct {
    cs_machine *machine;
    cs_cache *constants[CS_MAX_CORES]; /* each is made when it is first used in a launch */
    cs_pattern_facts *facts; /* CS_MAX_PATTERNS, and one for a request that is spelled out */
    size_t facts_used;
    cs_footprint *scratch;
    cs_gpu_site *sites;
    size_t site_count;
    size_t launch;          /* the number of this one, from 0 */
    uint32_t last_site;     /* that made a global request */
    cs_gpu_usage usage;     /* of this launch */
    uint64_t *atomic_turns; /* likewise: CS_ATOMIC_TALLIES, by the hash of a sector */
} cs_gpu_memory;

/* Free it even on failure. Later failures are the machine's. */
bool cs_gpu_memory_start(cs_gpu_memory *memory, const cs_config *config, cs_error *error);
void cs_gpu_memory_free(cs_gpu_memory *memory);

/* NULL when memory runs out. */
cs_gpu_site *cs_gpu_site_for(cs_gpu_memory *memory, uint32_t site);

/* `slot` tells the resident warps apart, for their local memory. Returns the references. */
unsigned cs_gpu_issue(cs_gpu_memory *memory, unsigned sm, unsigned slot,
                      const cs_warp_request *request);

/* Starts the usage and the extents again. */
void cs_gpu_memory_begin_launch(cs_gpu_memory *memory);

/* Writes back and drops every line, at the cost of the last site that made a global request. */
void cs_gpu_empty_l2(cs_gpu_memory *memory);

/* Empties the L1s and constant caches of the first `sms`, and forgets the patterns. */
void cs_gpu_memory_end_launch(cs_gpu_memory *memory, unsigned sms);
