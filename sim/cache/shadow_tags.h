/* Shadow tags, for classing a cache's misses: a fully associative cache of the same size and
 * policy, and the lines that the real one has ever been asked for. */
#pragma once

#include "base/hash_map.h"
#include "cache/cache.h"
#include "cache/replacement/queue.h"

typedef struct {
    cs_cache *tags;
    cs_map seen;          /* a bit for each sector, 64 to an entry */
    unsigned sector_bits; /* that number the sectors of a line */
} cs_shadow;

/* Whether the shadow has all of these sectors. It gains them, if the access `allocates`. */
bool cs_shadow_access(cs_shadow *shadow, uint64_t line, uint64_t sectors, bool allocates,
                      const cachesim_access *access);
void cs_shadow_drop(cs_shadow *shadow, uint64_t line);

/* Notes these sectors, and says whether any is new. False when memory runs out. */
bool cs_shadow_note_seen(cs_shadow *shadow, uint64_t line, uint64_t sectors, bool *is_new);

/* cs_shadow_access for a whole line that allocates, with a hit under LRU done in place. */
CS_INLINE bool cs_shadow_use(cs_shadow *shadow, uint64_t line, const cachesim_access *access) {
    cs_cache *tags = shadow->tags;
    if (CS_LIKELY(tags->tag_table && tags->policy == &cs_lru_policy)) {
        uint32_t slot = cs_tag_table_find(tags->tag_table, tags->lines, line);
        if (CS_LIKELY(slot != CS_NO_SLOT)) {
            cs_queue_move_to_end(&(cachesim_cache_set){.set_state = tags->set_states}, slot,
                                 access);
            return true;
        }
    }
    return cs_shadow_access(shadow, line, 1, true, access);
}
