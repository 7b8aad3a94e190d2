/* SplitMix64: integer arithmetic only, so a seed gives the same numbers on every platform. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} cs_random;

static inline uint64_t cs_random_next(cs_random *random) {
    random->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t z = random->state;
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

static inline uint32_t cs_random_below(cs_random *random, uint32_t bound) {
    return (uint32_t)(((cs_random_next(random) >> 32) * bound) >> 32);
}
