/* LFU with dynamic aging: a new line starts just above the count of the set's last victim, so a
 * line that was busy long ago can still be overtaken. */
#include "cache/replacement/policy.h"

static void fill(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    (void)access;
    ((uint64_t *)set->way_state)[way] = *(uint64_t *)set->set_state + 1;
}

static void hit(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    (void)access;
    ((uint64_t *)set->way_state)[way]++;
}

static uint32_t victim(const cachesim_cache_set *set, const cachesim_access *access) {
    const uint64_t *counts = set->way_state;
    uint32_t least = 0;
    (void)access;
    for (uint32_t way = 1; way < set->ways; way++) {
        least = counts[way] < counts[least] ? way : least;
    }
    *(uint64_t *)set->set_state = counts[least];
    return least;
}

const cachesim_policy cs_lfu_aging_policy = {
    .way_bytes = sizeof(uint64_t),
    .set_bytes = sizeof(uint64_t),
    .fill = fill,
    .hit = hit,
    .victim = victim,
    .victim_is = "with the lowest count",
};
