/* The loop over a batch of records. Each tries the hit filter, then a search of its set, then the
 * queue of misses or a replay, and last the general path. */
#include "machine/fast/fast.h"

/* The compiler makes a loop for each combination that is used. */
typedef struct {
    bool has_one_core; /* so its filters stay in a register */
    bool has_shadows, counts_sites, logs;
} loop;

/* A silent hit on another line of the set changes only its order, and makes that line the recent
 * one. False if the reference is no such hit, and then nothing has changed. */
CS_INLINE bool search_set(cs_level *level, const cs_ref *ref, uint64_t line, uint32_t *slot) {
    cs_cache *cache = level->cache;
    uint32_t set = (uint32_t)line & (cache->sets - 1);
    *slot = cs_cache_find(cache, set, line);
    if (*slot == CS_NO_SLOT) {
        return false;
    }
    unsigned silent = level->fast.silent_hits[cache->status[*slot]];
    if (!(silent & (ref->kind == CACHESIM_WRITE ? CS_SILENT_WRITE : CS_SILENT_READ))) {
        return false;
    }
    cs_cache_promote(cache, set, *slot, NULL);
    cache->recent[2 * (size_t)set] = silent & CS_SILENT_READ ? line + 1 : 0;
    cache->recent[2 * (size_t)set + 1] = silent & CS_SILENT_WRITE ? line + 1 : 0;
    return true;
}

CS_INLINE bool is_in_one_line(const cs_filter *filter, const cs_ref *ref) {
    return ((uint32_t)ref->address & filter->offset_mask) + ref->size <= filter->room;
}

/* If it is false and the filter is open, `slot` is where the line is. */
CS_INLINE bool take_hit(cs_filter *filter, const cs_ref *ref, uint32_t *slot) {
    uint64_t line = ref->address >> filter->line_shift;
    if (CS_LIKELY(is_in_one_line(filter, ref)) &&
        (CS_LIKELY(filter->recent[2 * (line & filter->set_mask)] == line + 1) ||
         (filter->offset_mask && search_set(filter->level, ref, line, slot)))) {
        filter->tally++;
        return true;
    }
    return false;
}

/* One instruction in twenty lies across two lines. If this is false, the first may have been
 * promoted, as the general path will do again. */
static bool take_two_hits(cs_filter *filter, const cs_ref *ref) {
    cs_level *level = filter->level;
    uint64_t first = ref->address >> filter->line_shift;
    uint32_t slot;
    if (cs_last_byte(ref->address, ref->size) >> filter->line_shift != first + 1 ||
        level->machine->config.conventions.straddle == CS_STRADDLE_FIRST) {
        return false;
    }
    for (uint64_t line = first; line <= first + 1; line++) {
        if (filter->recent[2 * (line & filter->set_mask)] != line + 1 &&
            !search_set(level, ref, line, &slot)) {
            return false;
        }
    }
    filter->tally++;
    cs_count_second_hits(level, ref->kind, 1);
    return true;
}

CS_INLINE void log_hit(cs_log *log, cs_level *level, uint64_t line, cs_batch batch,
                       const cs_ref *ref) {
    const cs_cache *cache = level->cache;
    uint32_t set = (uint32_t)line & (cache->sets - 1);
    cs_log_entry *entry = log->next;
    cs_request sized = cs_with_size(level, ref);
    entry->address = sized.address;
    entry->thread = ref->thread;
    entry->site = cs_site_of(batch, ref);
    entry->level = level;
    entry->size = sized.size;
    entry->kind = (uint8_t)ref->kind;
    entry->type = CS_LOG_HIT;
    entry->slot = set * cache->ways + (cache->order ? cs_packed_at(cache->order[set], 0) : 0);
    cs_log_advance(log, entry + 1);
}

/* Out of line, so that the loop over hits keeps its registers. */
static __attribute__((noinline)) void run_general_path(cs_core *core, const cs_ref *ref,
                                                       uint32_t site) {
    cs_run_in_batch(core, (cs_batch){ref, 1, &site}, ref);
}

/* A large cache overflows the host's own, so its sets are asked for before they are needed. */
enum { DISTANCE = 4 };

CS_INLINE void look_ahead_in_table(const cs_level *level, const cs_ref *ref, const cs_ref *end) {
    if (end - ref > DISTANCE) {
        __builtin_prefetch(cs_tag_table_bucket(level->cache->tag_table,
                                               ref[DISTANCE].address >> level->line_shift));
    }
}

CS_INLINE void look_ahead(const cs_machine *machine, const cs_ref *ref, const cs_ref *end) {
    const cs_level *last = machine->fast.large_level;
    if (machine->fast.went_far && last && end - ref > DISTANCE) {
        cs_cache_prefetch(last->cache, ref[DISTANCE].address >> last->line_shift);
    }
}

CS_INLINE void feed(cs_machine *machine, cs_batch batch, loop traits) {
    cs_core *core = machine->cores[0];
    const cs_ref *end = batch.refs + batch.count;
    for (const cs_ref *ref = batch.refs; ref < end; ref++) {
        if (!traits.has_one_core && CS_UNLIKELY(!(core = cs_core_of(machine, ref)))) {
            return;
        }
        cs_filter *filter = &core->fast.filters[ref->kind];
        uint64_t line = ref->address >> filter->line_shift;
        uint32_t slot;
        bool is_open = is_in_one_line(filter, ref) && filter->offset_mask;
        if (CS_LIKELY(take_hit(filter, ref, &slot)) ||
            (!traits.has_shadows && !traits.logs && !is_open && filter->offset_mask &&
             take_two_hits(filter, ref))) {
            if (traits.has_shadows && filter->level) {
                cs_shadow_use(filter->level->fast.shadow, line, NULL);
            } else if (traits.counts_sites && filter->level) {
                cs_count_at_site(machine, cs_site_of(batch, ref), ref->kind, 1);
            } else if (traits.logs && filter->level) {
                log_hit(&machine->log, filter->level, line, batch, ref);
            }
            continue;
        }
        if (!CS_IS_PLAIN && traits.has_one_core && filter->offset_mask &&
            filter->level->fast.has_own_loop) {
            const uint32_t *sites = batch.sites ? batch.sites + (ref - batch.refs) : NULL;
            const cs_ref *left =
                cs_batch_run(filter->level, (cs_batch){ref, (size_t)(end - ref), sites});
            if (left > ref) {
                ref = left - 1;
                continue;
            }
        }
        uint32_t site = cs_site_of(batch, ref);
        if (CS_IS_PLAIN && is_open && machine->fast.replay &&
            machine->fast.replay(filter->level, line, slot, ref, site)) {
            look_ahead(machine, ref, end);
        } else {
            if (is_open && CS_RARE(filter->level->cache->tag_table)) {
                look_ahead_in_table(filter->level, ref, end);
            }
            run_general_path(core, ref, site);
        }
        if (CS_UNLIKELY(machine->failed)) {
            return;
        }
    }
}

void cs_fast_feed(cs_machine *machine, cs_batch batch) {
    if (CS_RARE(machine->fast.sites)) {
        feed(machine, batch, (loop){.has_one_core = true, .counts_sites = true});
    } else if (machine->log.next && CS_RARE(machine->cores[0]->fast.batches)) {
        feed(machine, batch, (loop){.has_one_core = true, .has_shadows = true});
    } else if (machine->log.next) {
        feed(machine, batch, (loop){.logs = true});
    } else if (machine->config.cores == 1 || machine->fast.is_alone_so_far) {
        feed(machine, batch, (loop){.has_one_core = true});
    } else {
        feed(machine, batch, (loop){0});
    }
}
