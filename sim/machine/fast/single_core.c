/* A core that is alone need not run a protocol, or keep states.
 *
 * With `cores: 1` that holds for good. With no `cores`, it holds until a second thread appears. The
 * core's lines then get their states from their dirty bits, as eligibility.c ensures. */
#include "machine/fast/fast.h"
#include "machine/traffic.h"

static bool issues_only(const cs_transition *transition, unsigned count, unsigned first,
                        unsigned last) {
    return transition->presence == CS_TRANSITION_DEFINED && !transition->actions &&
           !transition->retry && transition->transaction_count == count &&
           (count == 0 ||
            (transition->transactions[0] >= first && transition->transactions[0] <= last));
}

bool cs_is_idle_alone(const cs_protocol *protocol) {
    const cs_transition *misses = protocol->states[CS_INVALID].on;
    const cs_state *read = &protocol->states[misses[CS_ON_READ].next];
    const cs_transition *write = &read->on[CS_ON_WRITE];
    const cs_state *written = &protocol->states[write->next];
    if (!issues_only(&misses[CS_ON_READ], 1, CS_BUS_RD, CS_BUS_RDX) || read->dirty ||
        !read->on[CS_ON_READ].silent || !issues_only(&read->on[CS_ON_EVICT], 0, 0, 0)) {
        return false;
    }
    if (protocol->write == CS_WRITES_THROUGH) {
        return written == read && issues_only(write, 1, CS_BUS_WR, CS_BUS_WR) &&
               issues_only(&misses[CS_ON_WRITE], 1, CS_BUS_WR, CS_BUS_WR);
    }
    return issues_only(&misses[CS_ON_WRITE], 1, CS_BUS_RD, CS_BUS_RDX) &&
           misses[CS_ON_WRITE].next == write->next && issues_only(write, 0, 0, 0) &&
           written->dirty && written->on[CS_ON_READ].silent && written->on[CS_ON_WRITE].silent;
}

void cs_claim_without_states(cs_level *level, const cs_request *fill) {
    cs_core *core = level->core;
    bool is_new = cs_is_unresolved(fill) && core->coherent_count && !level->config->shared;
    for (unsigned i = 0; i < core->coherent_count; i++) {
        uint32_t slot;
        is_new &= core->coherent[i] == level ||
                  !cs_level_find(core->coherent[i], fill->address >> level->line_shift, &slot);
    }
    if (is_new) {
        cs_count_fill_commands(core, fill->demand->request->kind, 1);
    }
}

/* A copy-back leaves a clean line in a dirty state, and an invalidation is no eviction. */
bool cs_stays_alone(cs_batch batch) {
    enum { MAINTENANCE = (1 << CACHESIM_SYNC) - (1 << CACHESIM_COPY_BACK) };
    cs_ref bounds = cs_bounds_of(batch);
    if (bounds.thread || bounds.kind < CACHESIM_COPY_BACK) {
        return !bounds.thread;
    }
    for (size_t i = 0; i < batch.count; i++) {
        if (MAINTENANCE >> batch.refs[i].kind & 1) {
            return false;
        }
    }
    return true;
}

static uint64_t count_dirty(const cs_cache *cache) {
    uint64_t dirty = 0;
    for (size_t slot = 0; slot < (size_t)cache->sets * cache->ways; slot++) {
        dirty += cache->status[slot] >= CS_DIRTY;
    }
    return dirty;
}

void cs_note_dirty_at_reset(cs_machine *machine) {
    if (machine->fast.is_alone_so_far) {
        machine->fast.dirty_at_reset = count_dirty(machine->cores[0]->levels->cache);
    }
}

static void restore_states(cs_level *level) {
    cs_machine *machine = level->machine;
    const cs_transition *misses = machine->config.protocol.states[CS_INVALID].on;
    uint8_t clean = misses[CS_ON_READ].next;
    uint8_t dirty = misses[CS_ON_WRITE].next;
    cs_cache *cache = level->cache;
    for (size_t slot = 0; slot < (size_t)cache->sets * cache->ways; slot++) {
        if (cache->partial_tags[slot]) {
            cache->status[slot] |= cache->status[slot] & CS_DIRTY ? dirty : clean;
        }
    }
    /* A line that became dirty has been written back, unless it still is. */
    const uint64_t *counts = level->counts;
    uint64_t dirtied = counts[CS_WRITEBACKS] + count_dirty(cache) - machine->fast.dirty_at_reset;
    uint64_t(*transitions)[CS_MAX_STATES] = machine->counts.transitions;
    transitions[CS_INVALID][clean] = counts[CS_MISSES] - counts[CS_WRITE_MISSES];
    transitions[CS_INVALID][dirty] = counts[CS_WRITE_MISSES];
    transitions[clean][dirty] = dirtied - counts[CS_WRITE_MISSES];
    transitions[clean][CS_INVALID] = counts[CS_EVICTIONS] - counts[CS_WRITEBACKS];
    transitions[dirty][CS_INVALID] = counts[CS_WRITEBACKS];
}

void cs_expect_other_cores(cs_machine *machine) {
    if (!machine->fast.is_alone_so_far) {
        return;
    }
    cs_core *core = machine->cores[0];
    cs_machine_settle(machine);
    machine->fast.is_alone_so_far = false;
    if (core->fast.is_stateless && core->coherent_count) {
        assert(core->coherent_count == 1);
        restore_states(core->coherent[0]);
    }
    cs_choose_shortcuts(core);
}
