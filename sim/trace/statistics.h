/* What a trace holds: its records by kind, its threads, and the memory that it touches. */
#pragma once

#include "base/hash_map.h"
#include "trace/ref.h"

enum { CS_STATISTICS_LINE_BYTES = 64 };

typedef struct {
    uint64_t kinds[CS_RECORD_KINDS];
    uint64_t references, sized;
    uint64_t lowest, highest; /* bytes that references touch */
    uint64_t lines;           /* distinct ones that they touch */
    uint64_t compute_cycles, instructions;
    cs_map threads; /* to the references of each */
    cs_map pages;   /* of 64 lines, to a bit for each */
} cs_statistics;

cs_statistics cs_statistics_new(void);
void cs_statistics_free(cs_statistics *statistics);

/* False when memory runs out. */
bool cs_statistics_add(cs_statistics *statistics, cs_batch batch);
