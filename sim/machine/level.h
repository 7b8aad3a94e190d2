/* The small steps of an access at one cache. They are inline, and come with engine.h. */
#pragma once

#include "machine/engine.h"

/* The sectors of a line that a request touches. */
static inline uint64_t cs_level_sectors(const cs_level *level, const cs_request *request) {
    unsigned offset = (unsigned)request->address & (level->config->line - 1);
    return cs_bit_range(offset >> level->sector_shift,
                        (offset + request->size - 1) >> level->sector_shift);
}

/* It changes and counts nothing. */
CS_INLINE cs_lookup cs_probe(const cs_level *level, const cs_request *request) {
    const cs_cache *cache = level->cache;
    cs_lookup found = {.line = request->address >> level->line_shift};
    found.set = cs_cache_set(cache, found.line);
    found.slot = cs_cache_find(cache, found.set, found.line);
    found.hit = found.slot != CS_NO_SLOT &&
                (!cache->sectors ||
                 !(cs_level_sectors(level, request) & ~cache->sectors[found.slot].valid));
    return found;
}

/* Finds a line in a level's cache or its victim cache. NULL if it is in neither. */
CS_INLINE cs_cache *cs_level_find(const cs_level *level, uint64_t line, uint32_t *slot) {
    *slot = cs_cache_find(level->cache, cs_cache_set(level->cache, line), line);
    if (*slot != CS_NO_SLOT) {
        return level->cache;
    }
    if (CS_LIKELY(!level->victim_cache)) {
        return NULL;
    }
    *slot = cs_cache_find(level->victim_cache, 0, line);
    return *slot == CS_NO_SLOT ? NULL : level->victim_cache;
}

/* A request as policies and prefetchers see it. */
CS_INLINE cachesim_access cs_access_of(const cs_level *level, const cs_request *request) {
    return (cachesim_access){request->address, level->machine->site, level->next_use,
                             request->kind};
}

CS_INLINE void cs_touch(cs_level *level, const cs_request *request, cs_lookup found) {
    cachesim_access access = cs_access_of(level, request);
    cs_cache_touch(level->cache, found.set, found.slot, &access);
}

/* Fills pass an exclusive cache by. But it can be exclusive on one side, and first on the other. */
CS_INLINE bool cs_passes_by(const cs_level *level, const cs_request *request) {
    return level->config->inclusion == CS_EXCLUSIVE &&
           (request->from || request->from_bus ||
            level != level->core->first[cs_side_of(request->kind)]);
}

CS_INLINE bool cs_allocates(const cs_level *level, const cs_request *request) {
    return (request->kind != CACHESIM_WRITE || level->config->allocate) &&
           !cs_passes_by(level, request);
}

/* Gives an absent line a slot. If that leaves a victim, its eviction is pending until cs_evict.
 * `unasked` says that no look-up came first. */
CS_INLINE uint32_t cs_allocate(cs_level *level, const cs_request *request, cs_lookup absent,
                               bool unasked, cs_eviction *victim) {
    cs_core *core = level->core;
    cachesim_access access = cs_access_of(level, request);
    uint32_t slot =
        cs_cache_claim(level->cache, absent.set, absent.line, &access, &victim->removed);
    if (CS_UNLIKELY(!level->cache->order) && level->cache->policy_failed) {
        cs_machine_fail(level->machine, "the policy of %s named a victim that is none of its ways",
                        level->config->name);
    }
    level->counts[CS_EVICTIONS] += victim->removed.valid;
    if (CS_UNLIKELY(level->victim_cache) && victim->removed.valid) {
        cs_victim_cache_put(level, &victim->removed);
    }
    if (victim->removed.valid) {
        CS_EMIT(level->machine, .type = CS_EVENT_REMOVE, .core = core, .level = level,
                .line = victim->removed.line, .detail = CS_EVICTED,
                .flag = victim->removed.status & CS_DIRTY);
        victim->level = level;
        victim->recalled = false;
        victim->outer = core->evictions;
        core->evictions = victim;
    }
    CS_EMIT(level->machine, .type = CS_EVENT_INSTALL, .core = core, .level = level,
            .line = absent.line, .flag = unasked);
    return slot;
}

/* A line has left a cache for good. */
CS_INLINE void cs_release(cs_level *level, const cs_removed *removed, cs_put put) {
    if (level->is_coherent) {
        cs_controller_release(level->core, removed->line, removed->status & CS_STATE_MASK, put);
    }
    CS_EMIT(level->machine, .type = CS_EVENT_RELEASE, .core = level->core, .level = level,
            .line = removed->line);
}

static inline void cs_mark_dirty(cs_level *level, uint32_t slot, uint64_t sectors) {
    cs_cache *cache = level->cache;
    if (CS_UNLIKELY(cache->writers) && !(cache->status[slot] & CS_DIRTY)) {
        cache->writers[slot] = (uint8_t)level->core->id;
    }
    if (CS_UNLIKELY(cache->sectors)) {
        cache->sectors[slot].dirty |= sectors;
    }
    cache->status[slot] |= CS_DIRTY;
}

/* Whether the protocol has yet to rule on the demand that a request serves. */
CS_INLINE bool cs_is_unresolved(const cs_request *request) {
    return request->demand && !request->demand->resolved;
}
