/* The shortcuts. Each gives exactly the counts of the general path in access.c, and a property test
 * holds it to that. eligibility.c has the one list of what may take them.
 *
 *   hit_filter.c        A hit that changes only counts is recognised by one comparison.
 *                       A reader may even leave out such fetches: trace/recorded/fetch_filter.h.
 *   single_core.c       A core that is alone runs no protocol, and keeps no states.
 *   batched_misses.c    Such a core's misses wait in a queue, and each level takes many at once.
 *                       It keeps the counts of --by itself, and so needs no log.
 *   replay.c            Any other miss repeats what the general path did in the same situation.
 *   plain_path.c        The general path itself, compiled without the features that few use.
 *   recent_pages.c      Many addresses are translated at once, most by one comparison.
 *   sweep_lru_stacks.c  In a sweep, one stack of lines serves many LRU caches. */
#pragma once

#include "machine/engine.h"

/* eligibility.c */

/* The first looks at the config, before there are cores. The second is called for each new core,
 * and again if anything changes that a shortcut depends on. */
void cs_allow_shortcuts(cs_machine *machine);
void cs_choose_shortcuts(cs_core *core);

/* The policy of this index, as the shortcuts need it for the frames, or for a TLB that is twinned.
 */
const cachesim_policy *cs_paging_policy(const cs_machine *machine, unsigned replacement);

/* record_loop.c */

/* Runs each record by a shortcut, or else by cs_run_record. */
CS_HOT_STEP void cs_fast_feed(cs_machine *machine, cs_batch batch);

/* plain_path.c: that and cs_run_record, if the machine `is_plain`. */
void cs_plain_feed(cs_machine *machine, cs_batch batch);
void cs_plain_run_record(cs_core *core, const cs_ref *record);

/* hit_filter.c */

void cs_set_up_filters(cs_core *core, bool open);

/* For references in the tally that lie in two lines. `level` may be NULL. */
void cs_count_second_hits(cs_level *level, unsigned kind, uint64_t count);

/* Adds all that the shortcuts have put off to the counts. */
void cs_fast_settle(cs_core *core);

/* recent_pages.c */

/* For each new core of a machine that translates. False when memory runs out. */
bool cs_add_recent_pages(cs_core *core);
void cs_free_recent_pages(cs_core *core);

void cs_feed_translated(cs_machine *machine, cs_batch batch);

/* Before a translation touches the caches. */
void cs_run_waiting_records(cs_machine *machine);

/* A TLB has lost the page in this slot. */
void cs_forget_tlb_entry(cs_core *core, unsigned tlb, uint32_t slot);

/* replay.c and effects.c */

cs_replayer cs_replay_shallow, cs_replay_deep;
void cs_find_kin(cs_level *level);
void cs_count_replays(cs_machine *machine);
void cs_forget_effects(cs_machine *machine);

/* single_core.c */

/* Whether a core that is alone does nothing under this protocol but ask for what it misses. */
bool cs_is_idle_alone(const cs_protocol *protocol);

/* Whether these records are all of thread 0, and none is a copy-back or an invalidation. */
bool cs_stays_alone(cs_batch batch);

/* Gives a core that was alone so far the states and transitions that it would have had. */
void cs_expect_other_cores(cs_machine *machine);

void cs_note_dirty_at_reset(cs_machine *machine);

/* What the protocol would count for a line that comes in with no fill, if states were kept. */
void cs_claim_without_states(cs_level *level, const cs_request *fill);

/* batched_misses.c */

/* An access of the core's own, within one line. False if the general path must take it. */
bool cs_batch_access(cs_level *first, unsigned kind, uint64_t address, uint64_t size,
                     bool is_first);

/* The tight loop of a first level with `has_own_loop`. Returns the first reference that it cannot
 * take: one for another cache or a new site, one over two lines or a whole line, or a miss with an
 * empty way. */
const cs_ref *cs_batch_run(cs_level *first, cs_batch batch);

/* Adds to a site's references, if `fast.sites` is set. False on failure. */
CS_INLINE bool cs_count_at_site(cs_machine *machine, uint32_t site, unsigned kind, uint64_t count) {
    if (!cs_make_room_for_site(machine->fast.sites, site)) {
        cs_machine_out_of_memory(machine);
        return false;
    }
    machine->fast.sites->items[site].references[kind] += count;
    return true;
}

/* Before anything else looks at the caches or their counts. */
void cs_batch_drain(cs_core *core);

/* safe_misses.c */

/* Whether a miss on this line may wait in the queue. If so, it counts as having done that. */
CS_INLINE bool cs_take_safe_miss(cs_fast_machine *fast, uint64_t line) {
    if (!fast->safe_misses) {
        return true;
    }
    uint8_t *left = &fast->safe_misses[line & fast->safe_set_mask];
    return *left && (--*left, true);
}

/* The same, but it drains the queue if that may help. If it is false, the queue is empty. */
bool cs_make_miss_safe(cs_core *core, uint64_t line);

/* When these requests of the queue are done, their sets may have room for more. */
void cs_renew_safe_misses(cs_core *core, const cs_queued_request *done,
                          const cs_queued_request *end);

/* NULL on failure. */
CS_INLINE cs_core *cs_core_of(cs_machine *machine, const cs_ref *ref) {
    return CS_LIKELY(ref->thread < machine->core_count) ? machine->cores[ref->thread]
                                                        : cs_machine_core_for(machine, ref->thread);
}

CS_INLINE uint32_t cs_site_of(cs_batch batch, const cs_ref *ref) {
    return batch.sites ? batch.sites[ref - batch.refs] : 0;
}

CS_INLINE void cs_run_in_batch(cs_core *core, cs_batch batch, const cs_ref *ref) {
    core->machine->thread = ref->thread;
    core->machine->site = cs_site_of(batch, ref);
    cs_run_record(core, ref);
}
