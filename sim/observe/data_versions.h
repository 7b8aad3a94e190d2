/* What one holder of data, a cache or memory, has of each byte: the number of the write that it
 * came from. */
#pragma once

#include "base/hash_map.h"

/* Reference n writes version n + CS_FIRST_VERSION. */
enum { CS_NO_VERSION = 0, CS_FIRST_VERSION = 1 };

typedef struct {
    cs_map blocks;
    unsigned block_shift;
    bool is_memory; /* it has every byte, at CS_FIRST_VERSION until written */
} cs_versions;

cs_versions cs_versions_of_memory(void);
cs_versions cs_versions_of_cache(unsigned line_shift);
void cs_versions_free(cs_versions *versions);

/* A cache keeps a line, at first with no bytes, until each hold has had its release. */
bool cs_versions_hold(cs_versions *versions, uint64_t line);
void cs_versions_release(cs_versions *versions, uint64_t line);

/* Leaves `bytes` as they are where the holder has no such line. */
void cs_versions_load(const cs_versions *versions, uint64_t address, uint32_t size,
                      uint64_t *bytes);

/* Passes over bytes with no version and, if `only_gaps`, those that the holder already has.
 * False when memory runs out. */
bool cs_versions_store(cs_versions *versions, uint64_t address, uint32_t size,
                       const uint64_t *bytes, bool only_gaps);
