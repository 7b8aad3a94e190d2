/* The filter of recent lines, and the loop over records that tries it.
 *
 * Most references are silent hits on the line that their set used last, and so change nothing but
 * counts. Each set of a first cache remembers the line that can be read so, and the one that can be
 * written so. Any change to the set forgets both. */
#include "machine/fast/fast.h"
#include "machine/traffic.h"

static void list_silent_hits(cs_level *level) {
    const cs_protocol *protocol = &level->machine->config.protocol;
    for (unsigned state = 0; state < CS_MAX_STATES; state++) {
        const cs_transition *on = protocol->states[state].on;
        bool reads = !level->is_coherent || on[CS_ON_READ].silent;
        bool writes = (!level->is_coherent || on[CS_ON_WRITE].silent) &&
                      level->config->write == CS_WRITES_BACK;
        level->fast.silent_hits[state] = reads ? CS_SILENT_READ : 0;
        level->fast.silent_hits[state | CS_DIRTY] =
            (uint8_t)(level->fast.silent_hits[state] | (writes ? CS_SILENT_WRITE : 0));
    }
}

void cs_set_up_filters(cs_core *core, bool open) {
    /* Stand-ins for `recent`, where an entry is 1 + a line. With a shift of 63 every address is in
     * line 0 or 1, so the second table matches them all. */
    static const uint64_t never[4] = {0};
    static const uint64_t always[4] = {1, 0, 2, 0};
    for (unsigned kind = 0; kind < CS_RECORD_KINDS; kind++) {
        cs_filter *filter = &core->fast.filters[kind];
        assert(filter->tally == 0);
        *filter = (cs_filter){.recent = never, .set_mask = 1, .room = UINT32_MAX, .line_shift = 63};
        if (kind >= CS_REFERENCE_KINDS) {
            continue;
        }
        cs_level *level = filter->level = core->first[cs_side_of(kind)];
        if (!level) {
            filter->recent = always; /* it takes the references that are skipped */
            continue;
        }
        list_silent_hits(level);
        /* A write that does not allocate in the shadow tags would need a case of its own. */
        if (open && level->cache->recent &&
            (!level->fast.shadow || kind != CACHESIM_WRITE || level->config->allocate)) {
            filter->recent = level->cache->recent + (kind == CACHESIM_WRITE);
            filter->set_mask = level->cache->sets - 1;
            filter->room = level->config->line;
            filter->offset_mask = filter->room - 1;
            filter->line_shift = level->line_shift;
        }
    }
}

void cs_fast_settle(cs_core *core) {
    cs_batch_drain(core);
    for (unsigned kind = 0; kind < CS_REFERENCE_KINDS; kind++) {
        cs_filter *filter = &core->fast.filters[kind];
        cs_count_references(core, kind, filter->tally);
        if (filter->level) {
            cs_count_accesses(filter->level, kind, filter->tally, true);
        }
        filter->tally = 0;
    }
}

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
