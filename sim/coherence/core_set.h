/* A set of cores. */
#pragma once

#include "base/bits.h"

enum { CS_MAX_CORES = 256 };
enum { CS_CORE_WORDS = CS_MAX_CORES / 64, CS_NO_CORE = -1 };

typedef struct {
    uint64_t words[CS_CORE_WORDS];
} cs_core_set;

static inline void cs_core_bit_put(uint64_t *words, unsigned core, bool present) {
    words[core / 64] = (words[core / 64] & ~(UINT64_C(1) << core % 64)) | (uint64_t)present
                                                                              << core % 64;
}

static inline bool cs_core_set_has(const cs_core_set *set, unsigned core) {
    return set->words[core / 64] >> core % 64 & 1;
}

static inline bool cs_core_set_is_empty(const cs_core_set *set) {
    return (set->words[0] | set->words[1] | set->words[2] | set->words[3]) == 0;
}

/* Removes and returns the lowest core, or CS_NO_CORE. */
static inline int cs_core_set_pop(cs_core_set *set) {
    if (cs_core_set_is_empty(set)) {
        return CS_NO_CORE;
    }
    for (unsigned i = 0; i < CS_CORE_WORDS; i++) {
        if (set->words[i]) {
            unsigned bit = cs_lowest_bit(set->words[i]);
            set->words[i] &= set->words[i] - 1;
            return (int)(64 * i + bit);
        }
    }
    return CS_NO_CORE;
}
