/* The loop over a batch of records. Each tries the hit filter, then a search of its set, then the
 * queue of misses, and last the general path. */
#include "machine/fast/fast.h"

/* A silent hit on another line of the set changes only its order, and makes that line the recent
 * one. False if the reference is no such hit, and then nothing has changed. */
CS_INLINE bool search_set(cs_level *level, const cs_ref *ref, uint64_t line) {
    cs_cache *cache = level->cache;
    uint32_t set = (uint32_t)line & (cache->sets - 1);
    uint32_t slot = cs_cache_find(cache, set, line);
    if (slot == CS_NO_SLOT) {
        return false;
    }
    unsigned silent = level->fast.silent_hits[cache->status[slot]];
    if (!(silent & (ref->kind == CACHESIM_WRITE ? CS_SILENT_WRITE : CS_SILENT_READ))) {
        return false;
    }
    cs_cache_touch(cache, set, slot, NULL);
    cache->recent[2 * (size_t)set] = silent & CS_SILENT_READ ? line + 1 : 0;
    cache->recent[2 * (size_t)set + 1] = silent & CS_SILENT_WRITE ? line + 1 : 0;
    return true;
}

/* The compiler makes a loop for each case: with one core, its filters stay in a register. */
CS_INLINE void feed(cs_machine *machine, cs_batch batch, bool has_one_core, bool has_shadows) {
    cs_core *core = machine->cores[0];
    const cs_ref *end = batch.refs + batch.count;
    for (const cs_ref *ref = batch.refs; ref < end; ref++) {
        if (!has_one_core && CS_UNLIKELY(!(core = cs_core_of(machine, ref)))) {
            return;
        }
        cs_filter *filter = &core->fast.filters[ref->kind];
        uint64_t line = ref->address >> filter->line_shift;
        bool in_one_line =
            ((uint32_t)ref->address & filter->offset_mask) + ref->size <= filter->room;
        if (CS_LIKELY(in_one_line) &&
            (CS_LIKELY(filter->recent[2 * (line & filter->set_mask)] == line + 1) ||
             (filter->offset_mask && search_set(filter->level, ref, line)))) {
            filter->tally++;
            if (has_shadows && filter->level) {
                cs_shadow_use(filter->level->fast.shadow, line, NULL);
            }
            continue;
        }
        if (has_one_core && filter->offset_mask && filter->level->fast.has_own_loop) {
            const cs_ref *left = cs_batch_run(filter->level, ref, end);
            if (left > ref) {
                ref = left - 1;
                continue;
            }
        }
        cs_run_in_batch(core, batch, ref);
        if (CS_UNLIKELY(machine->failed)) {
            return;
        }
    }
}

void cs_fast_feed(cs_machine *machine, cs_batch batch) {
    if (machine->fast.is_alone_so_far && !cs_stays_alone(batch)) {
        cs_expect_other_cores(machine);
    }
    if (machine->config.cores != 1 && !machine->fast.is_alone_so_far) {
        feed(machine, batch, false, false);
    } else if (machine->cores[0]->levels->fast.shadow) {
        feed(machine, batch, true, true);
    } else {
        feed(machine, batch, true, false);
    }
}
