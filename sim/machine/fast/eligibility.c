/* The one list of what may take a shortcut. It names what is allowed, so that anything new gets the
 * general path until someone adds it here. */
#include "machine/fast/effects.h"
#include "machine/fast/sweep_stack_array.h"
#include "machine/fast/timed_lru.h"
#include "trace/recorded/stretches.h"

enum {
    ANY = CS_FILTER | CS_STATELESS | CS_ALONE_SO_FAR | CS_BATCH | CS_STACKS | CS_PLAIN | CS_REPLAY,
    UNSTACKED = ANY & ~CS_STACKS,
    LONGEST_KEY = 64,
};

/* A row allows some shortcuts for one value of a key, or for every value if that is NULL. A row for
 * a section covers all its keys. A key that has no row allows them only while it is 0, false or its
 * first choice; one that has rows allows nothing for a value that they leave out.
 *
 * The shortcuts pass NULL as a hook's `access`, so list only a policy that does not read it. */
static const struct {
    const char *key, *value;
    unsigned shortcuts;
} rows[] = {
    {"cores", NULL, ANY},
    {"word", NULL, ANY},
    {"seed", NULL, ANY},
    {"gpu", NULL, ANY},
    {"time", NULL, ANY},    /* it counts only with clocks, which cs_choose_shortcuts sees to */
    {"virtual", NULL, ANY}, /* the shortcuts see physical addresses; stacks need them unchanged */
    {"memory.latency", NULL, ANY},
    {"memory.word_latency", "0", ANY},
    {"memory.word_latency", NULL, CS_PLAIN | CS_FILTER | CS_STATELESS | CS_ALONE_SO_FAR},
    {"memory.interleave", NULL, ANY},
    {"memory.banks", "1", ANY},
    {"memory.banks", NULL, CS_PLAIN | CS_FILTER | CS_STATELESS | CS_ALONE_SO_FAR},
    {"coherence.protocol", NULL, ANY}, /* its table is judged by cs_is_idle_alone */
    {"coherence.interconnect", "bus", ANY},
    {"coherence.interconnect", "directory", CS_PLAIN | CS_REPLAY | CS_FILTER},
    {"coherence.upgrade", NULL, ANY},
    {"coherence.supplier", NULL, ANY},
    {"coherence.latency", NULL, ANY},
    {"coherence.directory", NULL, ANY},
    {"coherence.network", NULL, ANY},
    {"coherence.uncached", "0", ANY},
    {"coherence.uncached", NULL, CS_FILTER | CS_STATELESS | CS_ALONE_SO_FAR},
    {"coherence.flush_at_sync", "false", ANY},
    {"coherence.flush_at_sync", "true", CS_PLAIN | CS_REPLAY | CS_FILTER | CS_STATELESS | CS_BATCH},
    {"conventions.straddle", "split", ANY},
    {"conventions.straddle", "first", ANY},
    {"conventions.straddle", "once", CS_FILTER | CS_STATELESS | CS_BATCH},
    {"conventions.back_invalidation", "separate", ANY},
    {"conventions.back_invalidation", "merged", CS_FILTER | CS_STATELESS | CS_BATCH},
    {"conventions.miss_order", "writeback-first", ANY},
    {"conventions.miss_order", "fill-first", ANY & ~CS_PLAIN},
    {"conventions.full_line_write", "fetch", ANY},
    {"conventions.full_line_write", "no-fetch", UNSTACKED & ~CS_PLAIN},
    {"conventions.flush_at_end", NULL, ANY},
    {"conventions.write_buffer", "true", ANY},
    {"conventions.write_buffer", "false", ANY & ~CS_BATCH},

    {"caches.name", NULL, ANY},
    {"caches.level", NULL, ANY},
    {"caches.holds", "all", ANY},
    {"caches.holds", "data", ANY},
    {"caches.holds", "instructions", CS_PLAIN | CS_REPLAY | CS_FILTER | CS_STATELESS | CS_BATCH},
    {"caches.shared", "false", ANY},
    {"caches.shared", "true", UNSTACKED},
    {"caches.size", NULL, ANY},
    {"caches.line", NULL, ANY},
    {"caches.ways", NULL, ANY},
    {"caches.sector", "the line", ANY},
    {"caches.index", NULL, ANY}, /* allowed_by_shape judges it */
    {"caches.latency", NULL, ANY},
    {"caches.replacement", "lru", ANY},
    {"caches.replacement", "fifo", UNSTACKED},
    {"caches.replacement", "random", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "plru", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "lfu",
     UNSTACKED & ~(CS_FILTER | CS_REPLAY)}, /* these two count every hit */
    {"caches.replacement", "lfu-aging", UNSTACKED & ~(CS_FILTER | CS_REPLAY)},
    {"caches.replacement", "mru", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "nmru", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "nru", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "round-robin", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "clock", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "lifo", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "srrip", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "brrip", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "drrip", UNSTACKED & ~CS_REPLAY},
    {"caches.replacement", "lru-clean",
     CS_FILTER | CS_STATELESS | CS_ALONE_SO_FAR}, /* its shadow tags read `access` */
    {"caches.write", "back", ANY},
    {"caches.write", "through", UNSTACKED},
    {"caches.allocate", "true", ANY},
    {"caches.allocate", "false", UNSTACKED},
    {"caches.read_through", "true", ANY},
    {"caches.read_through", "false", ANY & ~(CS_BATCH | CS_PLAIN)},
    {"caches.inclusion", "non-inclusive", ANY},
    {"caches.inclusion", "inclusive", CS_PLAIN | CS_REPLAY | CS_BATCH | CS_FILTER | CS_STATELESS},
    {"caches.inclusion", "exclusive", CS_FILTER | CS_STATELESS},
};

/* A value as the rows spell it. */
static const char *value_of(const char *key, const cs_field *field, const void *record) {
    const cs_cache_config *cache = record;
    if (strcmp(key, "caches.sector") == 0 && cache->sector == cache->line) {
        return "the line";
    }
    if (strcmp(key, "caches.replacement") == 0 &&
        cache->policy != cs_policy_table[cache->replacement]) {
        return "the caller's own";
    }
    uint64_t number = cs_field_number(field, record);
    if (field->type == CS_FLAG) {
        return number ? "true" : "false";
    }
    return field->type == CS_CHOICE ? field->choices[number]
           : number > 1             ? "more"
           : number                 ? "1"
                                    : "0";
}

static unsigned allowed_by_keys(const char *section, const cs_field *fields, const void *record);

static unsigned allowed_by_key(const char *key, const cs_field *field, const void *record) {
    bool has_rows = false;
    for (size_t i = 0; i < CS_COUNT_OF(rows); i++) {
        if (strcmp(rows[i].key, key) != 0) {
            continue;
        }
        if (!rows[i].value || strcmp(rows[i].value, value_of(key, field, record)) == 0) {
            return rows[i].shortcuts;
        }
        has_rows = true;
    }
    if (field->type == CS_SECTION) {
        return allowed_by_keys(key, field->fields, record);
    }
    return !has_rows && cs_field_is_zero(field, record) ? ANY : 0;
}

static unsigned allowed_by_keys(const char *section, const cs_field *fields, const void *record) {
    unsigned allowed = ANY;
    for (const cs_field *field = fields; field->key; field++) {
        char key[LONGEST_KEY];
        assert(strlen(section) + strlen(field->key) + 1 < sizeof key);
        stpcpy(stpcpy(stpcpy(key, section), *section ? "." : ""), field->key);
        allowed &= allowed_by_key(key, field, record);
    }
    return allowed;
}

static bool is_first(const cs_config *config, unsigned index) {
    return config->first[CS_DATA_SIDE] == (int)index ||
           config->first[CS_INSTRUCTION_SIDE] == (int)index;
}

static bool only_fills(const cs_config *config) {
    for (const cs_cache_config *cache = config->caches;
         cache < config->caches + config->cache_count; cache++) {
        if (cache->write != CS_WRITES_BACK || !cache->allocate ||
            cache->line != config->caches->line) {
            return false;
        }
    }
    return true;
}

/* For safe_misses.c. Under a small level, too few would be safe. */
static bool can_batch_above(const cs_config *config, unsigned index) {
    enum { LEAST_RATIO = 8, LEAST_WAYS = 8 };
    const cs_cache_config *cache = &config->caches[index];
    return index > 0 && index + 1 == config->cache_count && !is_first(config, index) &&
           only_fills(config) && config->conventions.full_line_write != CS_FULL_WRITE_NO_FETCH &&
           cache->policy == &cs_lru_policy && cs_is_power_of_two(cache->sets) &&
           cache->ways >= LEAST_WAYS && cache->ways <= CS_NARROW_WAYS &&
           cache->size >= LEAST_RATIO * cache[-1].size;
}

/* What the shortcuts need of a machine's shape, which no one key tells. */
static unsigned allowed_by_shape(const cs_config *config) {
    const cs_cache_config *top = config->caches;
    bool is_coherent = cs_is_coherent(config);
    unsigned allowed = !is_coherent || cs_is_idle_alone(&config->protocol)
                           ? ANY
                           : CS_FILTER | CS_PLAIN | CS_REPLAY;
    for (unsigned index = 0; index < config->cache_count; index++) {
        const cs_cache_config *cache = &config->caches[index];
        /* In a batch, two paths may join below the first level, and nowhere else. */
        if (is_first(config, index) ? cache->level != top->level || cache->shared != top->shared
                                    : cache->holds != CS_HOLDS_ALL) {
            allowed &= ~(unsigned)CS_BATCH;
        }
        if (cs_indexes_virtually(config, cache)) {
            allowed &= CS_STATELESS;
        }
        if (cache->ways > CS_NARROW_WAYS || !cs_is_power_of_two(cache->sets)) {
            allowed &= ~(unsigned)CS_PLAIN;
        }
        if (cache->inclusion == CS_INCLUSIVE && !can_batch_above(config, index)) {
            allowed &= ~(unsigned)CS_BATCH;
        }
        /* A line's state follows from its dirty bit only in one private cache that writes back. */
        if (is_coherent && !cache->shared &&
            (index > 0 || cache->write != CS_WRITES_BACK || !cache->allocate)) {
            allowed &= ~(unsigned)CS_ALONE_SO_FAR;
        }
    }
    if (top->line > CS_LONGEST_REPLAYED_LINE || (config->cache_count > 1 && !only_fills(config)) ||
        config->cache_count > CS_MOST_REPLAYED_CACHES ||
        (cs_has_directory(config) && config->coherence.directory.sharers != CS_FULL_VECTOR)) {
        allowed &= ~(unsigned)CS_REPLAY;
    }
    bool stacks_fit = config->cache_count == 1 && !config->vm.present &&
                      top->ways <= CS_MOST_STACKED_WAYS && cs_is_power_of_two(top->sets) &&
                      top->line >= CS_SHORTEST_STACKED_LINE;
    return stacks_fit ? allowed : allowed & ~(unsigned)CS_STACKS;
}

const cachesim_policy *cs_paging_policy(const cs_machine *machine, unsigned replacement) {
    const cachesim_policy *policy = cs_policy_table[replacement];
    return policy == &cs_lru_policy ? &machine->fast.timed_lru : policy;
}

static bool is_timed_or_deaf(unsigned replacement) {
    return cs_policy_table[replacement] == &cs_lru_policy || !cs_policy_table[replacement]->hit;
}

static void allow_recent_pages(cs_machine *machine) {
    const cs_virtual_config *config = &machine->config.vm;
    machine->fast.page_mask = -cs_smallest_page(config);
    machine->fast.timed_lru = cs_timed_lru(&machine->fast.page_clock);
    for (unsigned i = 0; i < 2 * CS_SIDES; i++) {
        unsigned asked = machine->tlbs_for[i / 2][i % 2];
        const cs_tlb_config *first = asked ? &config->tlbs[cs_lowest_bit(asked)] : NULL;
        if (first && !first->shared && first->entries <= CS_MOST_TWINNED_ENTRIES &&
            is_timed_or_deaf(first->replacement) &&
            (!config->frames || is_timed_or_deaf(config->replacement))) {
            machine->fast.twinned_tlbs |= asked & -asked;
        }
    }
}

void cs_allow_shortcuts(cs_machine *machine) {
    const cs_config *config = &machine->config;
    cs_fast_machine *fast = &machine->fast;
    unsigned by_machine = allowed_by_keys("", cs_config_fields, config) & allowed_by_shape(config);
    fast->allowed = by_machine;
    fast->effects = cs_map_new(sizeof(cs_effects));
    for (unsigned index = 0; index < config->cache_count; index++) {
        const cs_cache_config *cache = &config->caches[index];
        /* A hit tells the lower levels nothing, so only a cache's own keys bind its filter. */
        unsigned own = by_machine & allowed_by_keys("caches", cs_cache_fields, cache);
        bool can_filter =
            is_first(config, index) && cache->line > 1 && cs_is_power_of_two(cache->sets);
        fast->allowed_at[index] = can_filter ? own : own & ~(unsigned)CS_FILTER;
        fast->allowed &= own;
    }
    const cs_cache_config *last = &config->caches[config->cache_count - 1];
    if (fast->allowed & CS_BATCH && last->inclusion == CS_INCLUSIVE) {
        fast->safe_set_mask = last->sets - 1;
        if (!(fast->safe_misses = calloc(last->sets, 1))) {
            cs_machine_out_of_memory(machine);
        }
    }
    if (config->vm.present) {
        allow_recent_pages(machine);
    }
    fast->is_alone_so_far = config->cores == 0 && fast->allowed & CS_ALONE_SO_FAR;
}

static bool reads_silently(const cs_protocol *protocol) {
    for (unsigned state = CS_INVALID + 1; state < protocol->state_count; state++) {
        if (!protocol->states[state].on[CS_ON_READ].silent) {
            return false;
        }
    }
    return true;
}

/* Nothing but its own fetches may touch the cache, and the first hit on a line must be as idle as
 * the second. */
cs_fetch_sets cs_machine_fetch_sets(const cs_machine *machine) {
    enum { MOST_SETS = 1 << 12 };
    const cs_config *config = &machine->config;
    const cs_filter *filter = &machine->cores[0]->fast.filters[CACHESIM_FETCH];
    const cs_cache_config *cache = filter->level ? filter->level->config : NULL;
    bool is_idle = !machine->observer_count && !machine->time && !config->vm.present &&
                   machine->fast.allowed & CS_FILTER;
    for (unsigned index = 0; cache && index < config->cache_count; index++) {
        is_idle &= config->caches[index].inclusion != CS_INCLUSIVE;
    }
    if (is_idle && !cache) {
        return (cs_fetch_sets){63, 1};
    }
    is_idle = is_idle && filter->offset_mask && cache->holds == CS_HOLDS_INSTRUCTIONS &&
              cache->line >= CS_LONGEST_FETCH && cache->sets <= MOST_SETS &&
              (cache->policy == &cs_lru_policy || !cache->policy->hit) &&
              config->conventions.straddle != CS_STRADDLE_FIRST &&
              !config->coherence.flush_at_sync && !config->coherence.uncached_count &&
              (!cs_is_coherent(config) || reads_silently(&config->protocol));
    return is_idle ? (cs_fetch_sets){filter->line_shift, (uint32_t)cache->sets}
                   : (cs_fetch_sets){0};
}

/* A reader that the shortcuts have no stand-in for, or one that looks at the machine itself, must
 * be kept up with it. */
static void pace_log(cs_machine *machine, bool batches) {
    bool is_prompt = batches || machine->audiences[CS_EVENT_CLASS] || machine->futures;
    if (machine->log.entries) {
        machine->log.full = machine->log.entries + (is_prompt ? 1 : CS_LOG_LENGTH);
    }
}

void cs_choose_shortcuts(cs_core *core) {
    cs_machine *machine = core->machine;
    const cs_config *config = &machine->config;
    cs_fast_machine *fast = &machine->fast;
    bool sees_each_access = machine->observer_count || machine->time;
    bool may_batch = fast->allowed & CS_BATCH;
    cs_site_table *sites = machine->log.reader_count == 1 ? machine->log.readers->sites : NULL;
    for (unsigned i = 0; i < machine->log.reader_count; i++) {
        fast->is_alone_so_far &= !machine->log.readers[i].needs_states;
        /* Batched misses would bring physical lines to shadows that have virtual ones. */
        may_batch &= (machine->log.readers[i].has_shadows && !machine->page_table) || sites;
    }
    fast->is_alone_so_far &= !sees_each_access;
    core->fast.is_stateless = fast->allowed & CS_STATELESS && !sees_each_access &&
                              (config->cores == 1 || fast->is_alone_so_far);
    core->fast.batches = core->fast.is_stateless && may_batch;
    fast->sites = core->fast.batches ? sites : NULL;
    fast->is_plain = fast->allowed & CS_PLAIN && !machine->observer_count && !core->fast.batches;
    bool replays =
        fast->is_plain && !machine->time && fast->allowed & CS_REPLAY &&
        machine->core_count * (machine->has_directory ? 1 : cs_max(core->coherent_count, 1)) <=
            CS_MOST_SEARCHED;
    bool is_deep = config->cache_count > 1 || config->caches->shared || machine->has_directory;
    fast->replay = !replays ? NULL : is_deep ? cs_replay_deep : cs_replay_shallow;
    const cs_level *last = &machine->cores[0]->levels[config->cache_count - 1];
    fast->large_level = last->cache->order && last->cache->sets > CS_SMALL_SETS ? last : NULL;
    pace_log(machine, core->fast.batches);
    for (cs_level *level = core->levels; level < core->levels + config->cache_count; level++) {
        const cs_cache_config *cache = level->config;
        level->is_coherent = cs_has_states(config, level->index) && !core->fast.is_stateless;
        level->fast.has_own_loop = core->fast.batches && level->cache->order &&
                                   level->cache->has_set_mask && !level->fast.shadow &&
                                   cache->write == CS_WRITES_BACK && cache->allocate;
        bool words_cover = config->conventions.full_line_write == CS_FULL_WRITE_NO_FETCH &&
                           config->word >= cache->line;
        level->fast.own_loop_below = words_cover ? 0 : cache->line;
    }
    for (unsigned index = 0; index < config->cache_count; index++) {
        cs_find_kin(&core->levels[index]);
    }
    cs_set_up_filters(core, !machine->observer_count);
}
