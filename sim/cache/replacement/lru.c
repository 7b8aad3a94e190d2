/* Least recently used. Sets of up to 16 ways keep the same order in one word: see packed.h. */
#include "cache/replacement/queue.h"

const cachesim_policy cs_lru_policy = {
    .way_bytes = sizeof(cs_link),
    .set_bytes = sizeof(cs_link),
    .fill = cs_queue_append,
    .hit = cs_queue_move_to_end,
    .remove = cs_queue_remove,
    .victim = cs_queue_first,
    .order = cs_queue_order,
    .victim_is = "the least recently used",
};
