#include "cache/shadow_tags.h"

bool cs_shadow_access(cs_shadow *shadow, uint64_t line, uint64_t sectors, bool allocates,
                      const cachesim_access *access) {
    cs_cache *tags = shadow->tags;
    uint32_t slot = cs_cache_find(tags, 0, line);
    bool hit = slot != CS_NO_SLOT && (!tags->sectors || !(sectors & ~tags->sectors[slot].valid));
    if (!hit && !allocates) {
        return false;
    }
    if (slot == CS_NO_SLOT) {
        cs_removed victim;
        slot = cs_cache_claim(tags, 0, line, access, &victim);
    } else {
        cs_cache_touch(tags, 0, slot, access);
    }
    if (tags->sectors) {
        tags->sectors[slot].valid |= sectors;
    }
    return hit;
}

void cs_shadow_drop(cs_shadow *shadow, uint64_t line) {
    uint32_t slot = cs_cache_find(shadow->tags, 0, line);
    if (slot != CS_NO_SLOT) {
        cs_cache_remove(shadow->tags, 0, slot);
    }
}

bool cs_shadow_note_seen(cs_shadow *shadow, uint64_t line, uint64_t sectors, bool *is_new) {
    uint64_t *seen = cs_map_insert(&shadow->seen, line >> (6 - shadow->sector_bits));
    sectors <<= (line << shadow->sector_bits) % 64;
    *is_new = seen && sectors & ~*seen;
    if (seen) {
        *seen |= sectors;
    }
    return seen != NULL;
}
