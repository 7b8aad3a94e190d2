/* Belady's rule: evict the line whose next use is farthest off. run/opt_pass.c finds those. */
#include "cache/replacement/policy.h"

static void use(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    ((uint64_t *)set->way_state)[way] = access->next_use;
}

static uint32_t victim(const cachesim_cache_set *set, const cachesim_access *access) {
    const uint64_t *next_use = set->way_state;
    uint32_t farthest = 0;
    (void)access;
    for (uint32_t way = 1; way < set->ways; way++) {
        farthest = next_use[way] > next_use[farthest] ? way : farthest;
    }
    return farthest;
}

const cachesim_policy cs_opt_policy = {
    .way_bytes = sizeof(uint64_t),
    .fill = use,
    .hit = use,
    .victim = victim,
    .victim_is = "needed latest or never",
};
