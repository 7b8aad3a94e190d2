#include "model.h"

#include "base/bits.h"

#include <assert.h>
#include <stdlib.h>

enum { MOST_LINES = 512, MEMORY = CS_MEMORY_BELOW, SEEN_LINES = 1 << 14 };

typedef struct {
    uint64_t number, valid, dirty; /* a bit for each sector */
    uint64_t filled, used, count;
} line;

typedef struct {
    const cs_cache_config *config;
    unsigned sets, ways;
    line lines[MOST_LINES];
    uint64_t ages[MOST_LINES];
    bool points_right[MOST_LINES]; /* each set's tree, from index 1 */
    uint64_t clock;
} array;

typedef struct {
    const cs_config *config;
    array caches[MODEL_CACHES], twins[MODEL_CACHES];
    uint64_t seen[MODEL_CACHES][SEEN_LINES]; /* by line number, which the traces keep small */
    model_counts counts;
} model;

typedef struct {
    unsigned kind;
    uint64_t address, size;
    bool timed, from_core;
} request;

static line *find(array *cache, uint64_t number) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a checked config has caches, each with sets
    line *set = &cache->lines[number % cache->sets * cache->ways];
    for (unsigned way = 0; way < cache->ways; way++) {
        if (set[way].valid && set[way].number == number) {
            return &set[way];
        }
    }
    return NULL;
}

static void touch(array *cache, line *found) {
    unsigned slot = (unsigned)(found - cache->lines);
    assert(cache->ways > 0);
    bool *tree = &cache->points_right[slot - slot % cache->ways];
    found->used = ++cache->clock;
    found->count++;
    for (unsigned node = cache->ways + slot % cache->ways; node > 1; node /= 2) {
        tree[node / 2] = node % 2 == 0;
    }
}

static bool has_policy(const array *cache, const char *name) {
    return strcmp(cs_policy_names[cache->config->replacement], name) == 0;
}

static bool goes_before(const array *cache, const line *a, const line *b) {
    if (has_policy(cache, "fifo")) {
        return a->filled < b->filled;
    }
    if (has_policy(cache, "lfu")) {
        return a->count < b->count || (a->count == b->count && a->used < b->used);
    }
    return has_policy(cache, "lfu-aging") ? a->count < b->count : a->used < b->used;
}

static line *choose(array *cache, unsigned first) {
    line *set = &cache->lines[first];
    line *best = set;
    for (unsigned way = 0; way < cache->ways; way++) {
        if (!set[way].valid) {
            return &set[way];
        }
        best = goes_before(cache, &set[way], best) ? &set[way] : best;
    }
    if (!has_policy(cache, "plru") || !cs_is_power_of_two(cache->ways)) {
        return best;
    }
    unsigned node = 1;
    while (node < cache->ways) {
        node = 2 * node + cache->points_right[first + node];
    }
    return &set[node - cache->ways];
}

static line *install(array *cache, uint64_t number, line *victim) {
    unsigned set = (unsigned)(number % cache->sets);
    line *place = choose(cache, set * cache->ways);
    *victim = *place;
    if (victim->valid && has_policy(cache, "lfu-aging")) {
        cache->ages[set] = victim->count;
    }
    *place = (line){.number = number, .filled = ++cache->clock, .count = cache->ages[set]};
    return place;
}

/* Looks for the sectors, and makes them present if the request allocates. True on a hit. */
static bool use(array *cache, uint64_t number, uint64_t sectors, bool allocates, line *victim) {
    line *found = find(cache, number);
    bool hit = found && (found->valid & sectors) == sectors;
    *victim = (line){0};
    if (hit || allocates) {
        found = found ? found : install(cache, number, victim);
        found->valid |= sectors;
        touch(cache, found);
    }
    return hit;
}

static bool visit(model *all, int index, request asked);

static bool send_down(model *all, int index, request asked) {
    bool is_write = asked.kind == CACHESIM_WRITE;
    all->counts.caches[index][is_write ? CS_BYTES_WRITTEN : CS_BYTES_READ] += asked.size;
    asked.timed &= !is_write || !all->config->conventions.write_buffer;
    asked.from_core = false;
    return visit(all, all->config->caches[index].below[asked.kind == CACHESIM_FETCH], asked);
}

/* Each run of dirty sectors is a write, the highest first. */
static void write_back(model *all, int owner, int via, line dirty, bool timed) {
    const cs_cache_config *config = &all->config->caches[owner];
    all->counts.caches[owner][CS_WRITEBACKS] += dirty.dirty && owner == via;
    for (unsigned end = config->line / config->sector; end > 0; end--) {
        unsigned start = end;
        while (start > 0 && dirty.dirty >> (start - 1) & 1) {
            start--;
        }
        if (start < end) {
            send_down(all, via,
                      (request){CACHESIM_WRITE,
                                dirty.number * config->line + start * config->sector,
                                (end - start) * config->sector, timed});
            end = start + 1;
        }
    }
}

static void back_invalidate(model *all, int index, uint64_t number, bool timed) {
    const cs_cache_config *caches = all->config->caches;
    for (int upper = index - 1; upper >= 0; upper--) {
        uint64_t parts = caches[index].line / caches[upper].line;
        for (uint64_t part = number * parts; part < (number + 1) * parts; part++) {
            line *copy = find(&all->caches[upper], part);
            if (copy) {
                line taken = *copy;
                copy->valid = copy->dirty = 0;
                all->counts.caches[upper][CS_BACK_INVALIDATIONS]++;
                write_back(all, upper, index, taken, timed);
            }
        }
    }
}

static int exclusive_below(const model *all, int index) {
    int below = all->config->caches[index].below[CS_DATA_SIDE];
    return below != MEMORY && all->config->caches[below].inclusion == CS_EXCLUSIVE ? below : MEMORY;
}

static void dispose(model *all, int index, line victim, bool timed) {
    int lower = exclusive_below(all, index);
    if (!victim.valid) {
        return;
    }
    all->counts.caches[index][CS_EVICTIONS]++;
    if (lower == MEMORY) {
        write_back(all, index, index, victim, timed);
    } else {
        line next;
        timed &= victim.dirty && !all->config->conventions.write_buffer;
        all->counts.caches[index][CS_WRITEBACKS] += victim.dirty;
        all->counts.caches[index][CS_BYTES_WRITTEN] +=
            victim.dirty * all->config->caches[index].line;
        all->counts.caches[lower][CS_INSERTIONS]++;
        all->counts.core[CS_CYCLES] += timed ? all->config->caches[lower].latency : 0;
        use(&all->caches[lower], victim.number, 1, true, &next);
        find(&all->caches[lower], victim.number)->dirty |= victim.dirty;
        dispose(all, lower, next, timed);
    }
    if (all->config->caches[index].inclusion == CS_INCLUSIVE) {
        back_invalidate(all, index, victim.number, timed);
    }
}

static void count(model *all, int index, request asked, uint64_t sectors, bool allocates,
                  bool hit) {
    const cs_cache_config *config = &all->config->caches[index];
    uint64_t *counts = all->counts.caches[index];
    uint64_t *seen = &all->seen[index][asked.address / config->line % SEEN_LINES];
    line unused;
    bool shadow_hit =
        use(&all->twins[index], asked.address / config->line, sectors, allocates, &unused);
    bool pays_twice = !hit && !config->read_through && asked.kind != CACHESIM_WRITE;
    all->counts.core[CS_CYCLES] += asked.timed ? config->latency * (pays_twice ? 2 : 1) : 0;
    counts[CS_READS + asked.kind]++;
    counts[hit ? CS_HITS : CS_MISSES]++;
    if (!hit) {
        counts[CS_READ_MISSES + asked.kind]++;
        counts[shadow_hit ? CS_CONFLICT : sectors & ~*seen ? CS_COMPULSORY : CS_CAPACITY]++;
        *seen |= sectors;
    }
}

static void fill(model *all, int index, request asked, line victim) {
    const cs_cache_config *config = &all->config->caches[index];
    const cs_conventions *conventions = &all->config->conventions;
    bool is_write = asked.kind == CACHESIM_WRITE;
    bool victim_last =
        conventions->miss_order == CS_FILL_FIRST || exclusive_below(all, index) != MEMORY;
    uint64_t start = asked.address / config->sector * config->sector;
    uint64_t end = ((asked.address + asked.size - 1) / config->sector + 1) * config->sector;
    dispose(all, index, victim_last ? (line){0} : victim, asked.timed);
    if (!is_write || end - start != asked.size ||
        conventions->full_line_write == CS_FULL_WRITE_FETCH) {
        request read = {is_write ? CACHESIM_READ : asked.kind, start, end - start, asked.timed};
        if (send_down(all, index, read)) {
            find(&all->caches[index], start / config->line)->dirty = 1;
        }
    }
    if (is_write && config->write == CS_WRITES_THROUGH) {
        send_down(all, index, asked);
    }
    dispose(all, index, victim_last ? victim : (line){0}, asked.timed);
}

/* True if a dirty line moves up. */
static bool visit(model *all, int index, request asked) {
    bool is_write = asked.kind == CACHESIM_WRITE;
    if (index == MEMORY) {
        all->counts.memory[is_write ? CS_MEMORY_WRITES : CS_MEMORY_READS]++;
        all->counts.memory[is_write ? CS_MEMORY_BYTES_WRITTEN : CS_MEMORY_BYTES_READ] += asked.size;
        all->counts.core[CS_CYCLES] += asked.timed ? all->config->memory.latency : 0;
        return false;
    }
    const cs_cache_config *config = &all->config->caches[index];
    uint64_t number = asked.address / config->line;
    uint64_t sectors = 0;
    for (uint64_t byte = asked.address; byte < asked.address + asked.size; byte++) {
        sectors |= UINT64_C(1) << byte % config->line / config->sector;
    }
    bool passed_by = config->inclusion == CS_EXCLUSIVE && !asked.from_core;
    bool allocates = !passed_by && (!is_write || config->allocate);
    line victim;
    bool hit = use(&all->caches[index], number, sectors, allocates, &victim);
    count(all, index, asked, sectors, allocates, hit);
    if (!hit && !allocates) {
        return send_down(all, index, asked);
    }
    line *own = find(&all->caches[index], number);
    own->dirty |= is_write && config->write == CS_WRITES_BACK ? sectors : 0;
    if (!hit) {
        fill(all, index, asked, victim);
    } else if (is_write && config->write == CS_WRITES_THROUGH) {
        send_down(all, index, asked);
    } else if (passed_by && !is_write) {
        own->valid = 0;
        return own->dirty;
    }
    return false;
}

static void refer(model *all, cs_ref ref) {
    int first = all->config->first[ref.kind == CACHESIM_FETCH];
    all->counts.core[CS_INSTRUCTIONS] += ref.kind == CACHESIM_FETCH;
    all->counts.core[first == MEMORY ? CS_SKIPPED : CS_REFERENCES]++;
    if (first == MEMORY) {
        return;
    }
    uint64_t bytes = all->config->caches[first].line;
    uint64_t size = ref.size ? ref.size : cs_min(all->config->word, bytes);
    uint64_t at = ref.size ? ref.address : ref.address / size * size;
    for (uint64_t end = at + size; at < end; at += bytes - at % bytes) {
        visit(all, first,
              (request){ref.kind, at, cs_min(end - at, bytes - at % bytes), true, true});
        if (all->config->conventions.straddle == CS_STRADDLE_FIRST) {
            break;
        }
    }
}

model_counts model_run(const cs_config *config, cs_batch trace) {
    model *all = calloc(1, sizeof *all);
    all->config = config;
    for (unsigned i = 0; i < config->cache_count; i++) {
        const cs_cache_config *cache = &config->caches[i];
        all->caches[i] = (array){cache, cache->sets, cache->ways};
        all->twins[i] = (array){cache, 1, cache->sets * cache->ways};
    }
    for (size_t i = 0; i < trace.count; i++) {
        refer(all, trace.refs[i]);
    }
    for (unsigned i = 0; i < config->cache_count; i++) {
        for (const line *at = all->caches[i].lines; at < all->caches[i].lines + MOST_LINES; at++) {
            all->counts.caches[i][CS_DIRTY_AT_END] += at->valid && at->dirty;
        }
    }
    model_counts counts = all->counts;
    free(all);
    return counts;
}
