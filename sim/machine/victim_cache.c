/* A victim cache is fully associative, and takes every line that its cache evicts, oldest out
 * first. A miss that is found there swaps the two lines. Only what leaves it is written back. */
#include "machine/engine.h"

void cs_victim_cache_put(cs_level *level, cs_removed *victim) {
    cs_removed entering = *victim;
    cachesim_access access = {entering.line << level->line_shift};
    uint32_t slot = cs_cache_claim(level->victim_cache, 0, entering.line, &access, victim);
    cs_cache_restore(level->victim_cache, slot, &entering);
}

bool cs_victim_cache_swap(cs_level *level, const cs_request *request, cs_lookup *lookup) {
    uint32_t slot = cs_cache_find(level->victim_cache, 0, lookup->line);
    if (slot == CS_NO_SLOT) {
        return false;
    }
    cs_removed wanted = cs_cache_remove(level->victim_cache, 0, slot);
    cs_removed displaced;
    cachesim_access access = cs_access_of(level, request);
    lookup->slot = cs_cache_claim(level->cache, lookup->set, lookup->line, &access, &displaced);
    cs_cache_restore(level->cache, lookup->slot, &wanted);
    if (displaced.valid) {
        level->counts[CS_EVICTIONS]++;
        cs_victim_cache_put(level, &displaced);
        assert(!displaced.valid); /* it took the place of the wanted line */
    }
    return true;
}
