/* One core's caches, written straight from cachesim-counting(7) with no thought for speed. */
#pragma once

#include "config/machine.h"
#include "machine/counters.h"
#include "trace/ref.h"

enum { MODEL_CACHES = 4 };

typedef struct {
    uint64_t caches[MODEL_CACHES][CS_CACHE_COUNTERS];
    uint64_t core[CS_CORE_COUNTERS];
    uint64_t memory[CS_MEMORY_COUNTERS];
} model_counts;

/* The property tests draw from these; model.c must know each. */
static const char *const model_policies[] = {"lru", "fifo", "lfu", "lfu-aging", "plru"};

/* It classes misses where nothing is inclusive or exclusive. */
model_counts model_run(const cs_config *config, cs_batch trace);
