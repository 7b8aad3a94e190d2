/* Most references are silent hits on the line that their set used last, and change nothing but
 * counts. So each set of a first cache remembers the line on which a read is a silent hit, and the
 * line on which a write is. Any change to the set forgets both. record_loop.c consults them. */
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
        /* The filter stays shut to writes that do not allocate, since they may miss in the shadow
         * tags while they hit here. */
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

void cs_count_second_hits(cs_level *level, unsigned kind, uint64_t count) {
    if (level && level->machine->config.conventions.straddle == CS_STRADDLE_SPLIT) {
        cs_count_accesses(level, kind, count, true);
    }
}

void cs_machine_count_fetch_hits(cs_machine *machine, uint32_t thread, uint64_t count,
                                 uint64_t straddles) {
    cs_core *core = count ? cs_core_of(machine, &(cs_ref){.thread = thread}) : NULL;
    if (core) {
        core->fast.filters[CACHESIM_FETCH].tally += count;
        cs_count_second_hits(core->first[CS_INSTRUCTION_SIDE], CACHESIM_FETCH, straddles);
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
