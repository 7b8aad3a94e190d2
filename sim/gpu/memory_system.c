#include "gpu/memory_system.h"

#include "base/array.h"
#include "gpu/sectors.h"

#define X(constant, name) name,
const char *const cs_gpu_counter_names[] = {CS_GPU_COUNTER_LIST(X) NULL};
#undef X

/* Each resident warp has room for 32 stacks of 512 KiB, away from any global address. */
#define LOCAL_AREA (UINT64_C(1) << 41)
enum { LOCAL_STRIDE = (1 << 24) + CS_GPU_LINE };

bool cs_gpu_memory_start(cs_gpu_memory *memory, const cs_config *config, cs_error *error) {
    cs_config own = *config;
    own.gpu.takes_warps = true;
    own.coherence.flush_at_sync = true;
    *memory = (cs_gpu_memory){
        .facts = calloc(CS_MAX_PATTERNS + 1, sizeof *memory->facts),
        .scratch = malloc(CS_FOOTPRINT_BYTES),
        .atomic_turns = calloc(CS_ATOMIC_TALLIES, sizeof *memory->atomic_turns),
    };
    if (!memory->facts || !memory->scratch || !memory->atomic_turns) {
        return CS_OUT_OF_MEMORY(error);
    }
    memory->machine = cs_machine_new(&own, NULL, error);
    return memory->machine != NULL;
}

static void forget_launch(cs_gpu_memory *memory) {
    for (; memory->facts_used; memory->facts[memory->facts_used] = (cs_pattern_facts){0}) {
        free(memory->facts[--memory->facts_used].footprint);
    }
    for (unsigned sm = 0; sm < CS_MAX_CORES; sm++) {
        cs_cache_free(memory->constants[sm]);
        memory->constants[sm] = NULL;
    }
}

void cs_gpu_memory_free(cs_gpu_memory *memory) {
    forget_launch(memory);
    cs_machine_free(memory->machine);
    free(memory->facts);
    free(memory->scratch);
    free(memory->sites);
    free(memory->atomic_turns);
}

void cs_gpu_memory_begin_launch(cs_gpu_memory *memory) {
    if (memory->usage.of[CS_USED_ATOMIC_TURNS]) {
        memset(memory->atomic_turns, 0, CS_ATOMIC_TALLIES * sizeof *memory->atomic_turns);
    }
    memory->usage = (cs_gpu_usage){0};
    for (size_t i = 0; i < memory->site_count; i++) {
        memory->sites[i].extent = (cs_extent){0};
    }
}

void cs_gpu_empty_l2(cs_gpu_memory *memory) {
    const uint64_t *written = &memory->machine->counts.memory[CS_MEMORY_BYTES_WRITTEN];
    uint64_t before = *written;
    cs_maintain(memory->machine->cores[0], &(cs_ref){.kind = CACHESIM_COPY_BACK_ALL});
    cs_maintain(memory->machine->cores[0], &(cs_ref){.kind = CACHESIM_INVALIDATE_ALL});
    memory->sites[memory->last_site].counts.of[CS_GPU_DRAM_WRITTEN] += *written - before;
}

void cs_gpu_memory_end_launch(cs_gpu_memory *memory, unsigned sms) {
    cs_error ignored;
    for (unsigned sm = 0; sm < sms; sm++) {
        cs_ref sync = {.thread = sm, .kind = CACHESIM_SYNC};
        cs_machine_feed(memory->machine, (cs_batch){&sync, 1}, &ignored);
    }
    forget_launch(memory);
}

cs_gpu_site *cs_gpu_site_for(cs_gpu_memory *memory, uint32_t site) {
    if (!CS_EXTEND(memory->sites, memory->site_count, (size_t)site + 1)) {
        cs_machine_out_of_memory(memory->machine);
        return NULL;
    }
    return &memory->sites[site];
}

static const cs_footprint *footprint_for(cs_gpu_memory *memory, const cs_warp_request *request) {
    cs_pattern_facts *facts = &memory->facts[request->number];
    if (CS_LIKELY(facts->footprint)) {
        return facts->footprint;
    }
    size_t bytes = cs_footprint_of(request->pattern, memory->scratch);
    if (request->number != CS_SPELLED_OUT && (facts->footprint = malloc(bytes))) {
        memcpy(facts->footprint, memory->scratch, bytes);
    }
    return memory->scratch;
}

static void offer_sample(const cs_gpu_memory *memory, cs_gpu_site *site,
                         const cs_warp_request *request, unsigned waste, unsigned cost) {
    if (CS_UNLIKELY(waste > site->waste || !site->sample.lanes)) {
        site->sample = *request->pattern;
        site->sample.base = request->base;
        site->waste = waste;
        site->cost = cost;
        site->launch = memory->launch;
    }
}

static void use_banks(cs_gpu_memory *memory, const cs_warp_request *request, cs_gpu_site *site) {
    cs_bank_use *use = &memory->facts[request->number].banks[request->base % CS_BANK_BYTES];
    uint64_t *group = site->counts.of + CS_GPU_SHARED_LOAD_REQUESTS +
                      request->pattern->action * CS_SHARED_GROUP_SIZE;
    if (!use->passes || request->number == CS_SPELLED_OUT) {
        *use = cs_bank_use_of(request->pattern, request->base);
    }
    group[CS_REQUESTS_AT]++;
    group[CS_PASSES_AT] += use->passes;
    group[CS_CONFLICTS_AT] += use->conflicts;
    if (request->pattern->action == CS_ATOMIC) {
        memory->usage.of[CS_USED_SHARED_ATOMIC_PASSES] += use->atomic_passes;
    }
    offer_sample(memory, site, request, use->conflicts * CS_GPU_SECTOR, use->passes);
}

static void read_constants(cs_gpu_memory *memory, unsigned sm, const cs_warp_request *request,
                           cs_gpu_site *site) {
    const cs_gpu_config *gpu = &memory->machine->config.gpu;
    const cs_footprint *footprint = footprint_for(memory, request);
    uint64_t *counts = site->counts.of;
    uint64_t lines[CS_MOST_UNITS];
    unsigned shift = cs_lowest_bit(gpu->constant_line);
    cs_cache *cache = memory->constants[sm];
    if (!cache) {
        cs_cache_shape shape = {
            .sets = 1, .ways = gpu->constant_size >> shift, .policy = &cs_lru_policy};
        if (!(cache = memory->constants[sm] = cs_cache_new(&shape))) {
            cs_machine_out_of_memory(memory->machine);
            return;
        }
    }
    for (unsigned i = 0, count = cs_units_of(footprint, request->base, shift, lines); i < count;
         i++) {
        uint32_t slot = cs_cache_find(cache, 0, lines[i]);
        cs_removed victim;
        counts[slot == CS_NO_SLOT ? CS_GPU_CONSTANT_MISSES : CS_GPU_CONSTANT_HITS]++;
        if (slot != CS_NO_SLOT) {
            cs_cache_touch(cache, 0, slot, NULL);
            continue;
        }
        cs_cache_claim(cache, 0, lines[i], NULL, &victim);
        cs_read_units(&memory->machine->cores[sm]->levels[L2], lines + i, 1, shift);
    }
    counts[CS_GPU_CONSTANT_REQUESTS]++;
    counts[CS_GPU_CONSTANT_PASSES] += footprint->addresses;
    offer_sample(memory, site, request, (footprint->addresses - 1) * CS_GPU_SECTOR,
                 footprint->addresses);
}

static void extend(cs_extent *extent, const uint64_t *sectors, unsigned count) {
    uint64_t first = sectors[0] << SECTOR_SHIFT;
    extent->first = extent->end ? cs_min(extent->first, first) : first;
    extent->end = cs_max(extent->end, (sectors[count - 1] + 1) << SECTOR_SHIFT);
}

/* A load moves whole sectors of the L1, which on Fermi are its lines. Stores and atomics move 32
 * bytes at a time, as does a load that skips the L1. Atomics are done at the L2. */
static void use_caches(cs_gpu_memory *memory, unsigned sm, unsigned slot,
                       const cs_warp_request *request, cs_gpu_site *site) {
    const cs_pattern *pattern = request->pattern;
    cs_level *levels = memory->machine->cores[sm]->levels;
    const cs_footprint *footprint = memory->scratch;
    uint64_t base = request->base;
    uint64_t *group =
        site->counts.of + CS_GPU_LOAD_REQUESTS + pattern->action * CS_CACHED_GROUP_SIZE;
    if (pattern->space == CS_LOCAL) {
        cs_local_footprint_of(pattern, base, memory->scratch);
        base = LOCAL_AREA + (uint64_t)slot * LOCAL_STRIDE;
        group = site->counts.of + (pattern->action == CS_LOAD ? CS_GPU_LOCAL_LOAD_REQUESTS
                                                              : CS_GPU_LOCAL_STORE_REQUESTS);
    } else {
        footprint = footprint_for(memory, request);
    }
    uint64_t units[CS_MOST_UNITS];
    unsigned sectors = cs_units_of(footprint, base, SECTOR_SHIFT, units);
    unsigned lines = sectors > 0;
    for (unsigned i = 1; i < sectors; i++) {
        lines += (units[i] ^ units[i - 1]) >= CS_GPU_LINE / CS_GPU_SECTOR;
    }
    if (pattern->space == CS_GLOBAL && sectors) {
        extend(&site->extent, units, sectors);
        memory->last_site = pattern->site;
    }
    bool fills_l1 = pattern->action == CS_LOAD && !pattern->skips_l1;
    unsigned shift = fills_l1 ? levels[L1].sector_shift : SECTOR_SHIFT;
    unsigned count = shift == SECTOR_SHIFT ? sectors : cs_units_of(footprint, base, shift, units);
    group[CS_REQUESTS_AT]++;
    group[CS_SECTORS_AT] += sectors;
    group[CS_LINES_AT] += lines;
    group[CS_BYTES_AT] += footprint->bytes;
    group[CS_MOVED_AT] += count << shift;
    offer_sample(memory, site, request, (count << shift) - footprint->bytes, sectors);
    memory->usage.of[CS_USED_L1_LOOKUPS] += count;
    if (pattern->action == CS_STORE) {
        memory->usage.of[CS_USED_PARTIAL_SECTORS] += sectors - cs_full_sectors(footprint, base);
    } else {
        cs_read_units(&levels[fills_l1 ? L1 : L2], units, count, shift);
    }
    if (pattern->action == CS_ATOMIC) {
        cs_note_atomic(memory, request, units, count);
    }
    if (pattern->action != CS_LOAD) {
        cs_write_sectors(memory, levels, pattern, units, count);
    }
}

/* A snapshot of the machine's counters. A site is charged the difference between two. */
typedef struct {
    uint64_t reads[2], misses[2], dram_read, dram_written;
} reading;

CS_INLINE reading read_counts(const cs_core *core) {
    const uint64_t *l1 = core->levels[L1].counts;
    const uint64_t *l2 = core->levels[L2].counts;
    const uint64_t *memory = core->machine->counts.memory;
    return (reading){{l1[CS_READS], l2[CS_READS]},
                     {l1[CS_READ_MISSES], l2[CS_READ_MISSES]},
                     memory[CS_MEMORY_BYTES_READ],
                     memory[CS_MEMORY_BYTES_WRITTEN]};
}

CS_INLINE void count_since(reading before, const cs_core *core, uint64_t *counts) {
    reading now = read_counts(core);
    for (unsigned level = L1; level <= L2; level++) {
        uint64_t misses = now.misses[level] - before.misses[level];
        counts[level == L1 ? CS_GPU_L1_HITS : CS_GPU_L2_HITS] +=
            now.reads[level] - before.reads[level] - misses;
        counts[level == L1 ? CS_GPU_L1_MISSES : CS_GPU_L2_MISSES] += misses;
    }
    counts[CS_GPU_DRAM_READ] += now.dram_read - before.dram_read;
    counts[CS_GPU_DRAM_WRITTEN] += now.dram_written - before.dram_written;
}

unsigned cs_gpu_issue(cs_gpu_memory *memory, unsigned sm, unsigned slot,
                      const cs_warp_request *request) {
    const cs_pattern *pattern = request->pattern;
    cs_core *core = memory->machine->cores[sm];
    cs_pattern_facts *facts = &memory->facts[request->number];
    cs_gpu_site *site = cs_gpu_site_for(memory, pattern->site);
    if (!site) {
        return 0;
    }
    if (request->number == CS_SPELLED_OUT) {
        facts->lanes = cs_bit_count(pattern->lanes);
    } else if (!facts->lanes) {
        facts->lanes = cs_bit_count(pattern->lanes);
        memory->facts_used = cs_max(memory->facts_used, request->number + 1);
    }
    uint64_t *counts = site->counts.of;
    unsigned references = facts->lanes << (pattern->action == CS_ATOMIC);
    core->counts[CS_REFERENCES] += references;
    counts[CS_GPU_READS] += pattern->action == CS_STORE ? 0 : facts->lanes;
    counts[CS_GPU_WRITES] += pattern->action == CS_LOAD ? 0 : facts->lanes;
    counts[CS_GPU_THREAD_BYTES] += pattern->space == CS_GLOBAL ? facts->lanes * pattern->size : 0;
    if (pattern->action == CS_ATOMIC) {
        counts[CS_GPU_COLLISIONS] += facts->lanes - footprint_for(memory, request)->addresses;
    }
    if (pattern->space == CS_SHARED) {
        use_banks(memory, request, site);
        return references;
    }
    reading before = read_counts(core);
    if (pattern->space == CS_CONSTANT) {
        read_constants(memory, sm, request, site);
    } else {
        use_caches(memory, sm, slot, request, site);
    }
    count_since(before, core, counts);
    return references;
}
