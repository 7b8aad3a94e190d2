#include "cache/replacement/policy.h"

static uint32_t victim(const cachesim_cache_set *set, const cachesim_access *access) {
    (void)access;
    return cachesim_random(set, set->ways);
}

const cachesim_policy cs_random_policy = {.victim = victim, .victim_is = "chosen at random"};
