/* The fewest accesses since the fill; the least recent among equals. The queue is sorted that
 * way, and each run of equal counts knows its last way, so a hit moves a line in one step. */
#include "cache/replacement/queue.h"

typedef struct {
    uint64_t count;
    uint32_t last; /* in a spare run, the next spare one's index + 1 */
} run;

/* A set never has more runs than ways, so each way also stores one run, not always its own. */
typedef struct {
    cs_link link;
    uint32_t run_index;
    run stored;
} way_state;

typedef struct {
    cs_link head;
    uint32_t runs_made, spare; /* spare is a run's index + 1 */
} set_state;
_Static_assert(sizeof(set_state) <= sizeof(way_state), "the head has the room of a way");

static way_state *state_of(const cachesim_cache_set *set, uint32_t way) {
    return (way_state *)set->way_state + way;
}

static run *run_of(const cachesim_cache_set *set, uint32_t way) {
    return &state_of(set, state_of(set, way)->run_index)->stored;
}

static uint32_t new_run(const cachesim_cache_set *set) {
    set_state *runs = set->set_state;
    if (!runs->spare) {
        return runs->runs_made++;
    }
    uint32_t index = runs->spare - 1;
    runs->spare = state_of(set, index)->stored.last;
    return index;
}

/* Queues a way. `before` is the last with a lower count, or the head. */
CS_INLINE void place(const cachesim_cache_set *set, uint32_t way, uint64_t count, uint32_t before) {
    uint32_t after = cs_queue_after(set, sizeof(way_state), before);
    if (after != CS_QUEUE_HEAD && run_of(set, after)->count == count) {
        state_of(set, way)->run_index = state_of(set, after)->run_index;
        before = run_of(set, way)->last;
    } else {
        state_of(set, way)->run_index = new_run(set);
    }
    *run_of(set, way) = (run){count, way};
    cs_queue_insert_after(set, sizeof(way_state), way, before);
}

static void fill(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    (void)access;
    place(set, way, 1, CS_QUEUE_HEAD);
}

static void dequeue(const cachesim_cache_set *set, uint32_t way) {
    set_state *runs = set->set_state;
    run *own = run_of(set, way);
    uint32_t before = cs_queue_before(set, sizeof(way_state), way);
    cs_queue_unlink(set, sizeof(way_state), way);
    if (own->last != way) {
        return;
    }
    if (before != CS_QUEUE_HEAD && run_of(set, before) == own) {
        own->last = before;
    } else {
        own->last = runs->spare;
        runs->spare = state_of(set, way)->run_index + 1;
    }
}

static void hit(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    run old = *run_of(set, way);
    uint32_t before = old.last == way ? cs_queue_before(set, sizeof(way_state), way) : old.last;
    (void)access;
    dequeue(set, way);
    place(set, way, old.count + 1, before);
}

static uint32_t order(const cachesim_cache_set *set, uint32_t *ways) {
    return cs_queue_list(set, sizeof(way_state), ways);
}

const cachesim_policy cs_lfu_policy = {
    .way_bytes = sizeof(way_state),
    .set_bytes = sizeof(way_state),
    .fill = fill,
    .hit = hit,
    .remove = dequeue,
    .victim = cs_queue_first,
    .order = order,
    .victim_is = "the least often used",
};
