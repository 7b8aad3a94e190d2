/* Pseudo-LRU: a binary tree over the ways, in which each node points away from the half that was
 * used last. Node n has children 2n and 2n + 1, and way w is the leaf ways + w. */
#include "cache/replacement/policy.h"

static void point_away(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    uint8_t *tree = set->way_state;
    (void)access;
    for (uint32_t node = set->ways + way; node > 1; node /= 2) {
        tree[node / 2] = node % 2 == 0;
    }
}

static uint32_t victim(const cachesim_cache_set *set, const cachesim_access *access) {
    const uint8_t *tree = set->way_state;
    uint32_t node = 1;
    (void)access;
    while (node < set->ways) {
        node = 2 * node + tree[node];
    }
    return node - set->ways;
}

const cachesim_policy cs_plru_policy = {
    .way_bytes = 1,
    .fill = point_away,
    .hit = point_away,
    .victim = victim,
    .victim_is = "where the tree points",
};
