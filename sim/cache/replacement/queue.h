/* A set's ways in a doubly linked ring, the next victim first, for policies that keep an order.
 *
 * The state of each way starts with a cs_link, and has `bytes` in all. The set's own state has the
 * same size and start. It lies just before that of way 0, so it serves as the ring's head. */
#pragma once

#include "base/bits.h"
#include "cache/replacement/policy.h"

#define CS_QUEUE_HEAD UINT32_MAX

/* Each is a way + 1, and 0 for the head, so that zeroed memory is an empty ring. */
typedef struct {
    uint32_t before, after;
} cs_link;

CS_INLINE cs_link *cs_queue_link(const cachesim_cache_set *set, size_t bytes, uint32_t way) {
    return (cs_link *)(void *)((char *)set->set_state + (uint32_t)(way + 1) * bytes);
}

CS_INLINE uint32_t cs_queue_before(const cachesim_cache_set *set, size_t bytes, uint32_t way) {
    return cs_queue_link(set, bytes, way)->before - 1;
}

CS_INLINE uint32_t cs_queue_after(const cachesim_cache_set *set, size_t bytes, uint32_t way) {
    return cs_queue_link(set, bytes, way)->after - 1;
}

CS_INLINE void cs_queue_join(const cachesim_cache_set *set, size_t bytes, uint32_t first,
                             uint32_t second) {
    cs_queue_link(set, bytes, first)->after = second + 1;
    cs_queue_link(set, bytes, second)->before = first + 1;
}

CS_INLINE void cs_queue_unlink(const cachesim_cache_set *set, size_t bytes, uint32_t way) {
    cs_queue_join(set, bytes, cs_queue_before(set, bytes, way), cs_queue_after(set, bytes, way));
}

/* After CS_QUEUE_HEAD, the way becomes the next victim. */
CS_INLINE void cs_queue_insert_after(const cachesim_cache_set *set, size_t bytes, uint32_t way,
                                     uint32_t previous) {
    cs_queue_join(set, bytes, way, cs_queue_after(set, bytes, previous));
    cs_queue_join(set, bytes, previous, way);
}

static inline uint32_t cs_queue_list(const cachesim_cache_set *set, size_t bytes, uint32_t *ways) {
    uint32_t count = 0;
    for (uint32_t way = CS_QUEUE_HEAD; (way = cs_queue_after(set, bytes, way)) != CS_QUEUE_HEAD;) {
        ways[count++] = way;
    }
    return count;
}

/* Ready-made hooks. All but the first are for a policy whose state is a cs_link and no more. */

static inline uint32_t cs_queue_first(const cachesim_cache_set *set,
                                      const cachesim_access *access) {
    (void)access;
    return cs_queue_after(set, 0, CS_QUEUE_HEAD);
}

static inline void cs_queue_append(const cachesim_cache_set *set, uint32_t way,
                                   const cachesim_access *access) {
    (void)access;
    cs_queue_join(set, sizeof(cs_link), cs_queue_before(set, sizeof(cs_link), CS_QUEUE_HEAD), way);
    cs_queue_join(set, sizeof(cs_link), way, CS_QUEUE_HEAD);
}

static inline void cs_queue_remove(const cachesim_cache_set *set, uint32_t way) {
    cs_queue_unlink(set, sizeof(cs_link), way);
}

static inline void cs_queue_move_to_end(const cachesim_cache_set *set, uint32_t way,
                                        const cachesim_access *access) {
    cs_queue_remove(set, way);
    cs_queue_append(set, way, access);
}

static inline uint32_t cs_queue_order(const cachesim_cache_set *set, uint32_t *ways) {
    return cs_queue_list(set, sizeof(cs_link), ways);
}
