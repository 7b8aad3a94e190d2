#include "observe/site_patterns.h"

#include "base/random.h"
#include "observe/conflict_windows.h"
#include "observe/locality_probe.h"
#include "observe/shifted_lines.h"

#include <stdlib.h>

enum {
    FIRST_BURST = 1 << 17,
    SHORTEST_BURST = CS_WINDOW_LENGTH,
    BURST_FOR_A_LINE = 24, /* so that the caches turn over */
    MOST_BURST_CORES = 16,
    FIRST_GAP = 8, /* in bursts, on average; it doubles up to the longest */
    LONGEST_GAP = 128,
    GLANCE_PERIOD = 1021, /* a prime, so as not to keep step with a loop */
    WELL_KNOWN = 128,     /* references of a site */
    LEAST_GAP = 16,       /* on average, even with the bursts for new code */
    SPACING_PERIOD = 31,
    SHORTEST_LEAP = 128,
    PATIENCE = 64, /* before a site follows another core */
};

struct cs_patterns {
    const cs_config *config;
    CS_ARRAY(cs_site_pattern) sites;
    cs_locality_probe *probe;
    cs_shifted_lines *shifted; /* NULL if no core can take a line from another */
    cs_windows windows;
    cs_random random;
    unsigned cores; /* seen so far */
    bool has_fetches, has_threads;
    uint64_t position, sampled, gap;
    uint64_t warm_at, burst_end, gap_end; /* positions */
    struct {
        uint64_t address;
        uint32_t site;
    } last[CS_MAX_CORES];
};

cs_patterns *cs_patterns_new(const cs_config *config) {
    cs_patterns *patterns = calloc(1, sizeof *patterns);
    if (!patterns) {
        return NULL;
    }
    patterns->config = config;
    patterns->cores = 1;
    patterns->gap = FIRST_GAP;
    patterns->burst_end = patterns->gap_end = FIRST_BURST;
    bool shares = config->cores != 1 && cs_invalidates(config);
    if (!(patterns->probe = cs_locality_probe_new(cs_first_cache(config))) ||
        (shares && !(patterns->shifted = cs_shifted_lines_new(cs_first_cache(config)->line)))) {
        cs_patterns_free(patterns);
        return NULL;
    }
    return patterns;
}

void cs_patterns_free(cs_patterns *patterns) {
    if (!patterns) {
        return;
    }
    for (size_t i = 0; i < patterns->sites.count; i++) {
        free(patterns->sites.items[i].in_set.items);
        free(patterns->sites.items[i].in_shifted_line.items);
    }
    free(patterns->sites.items);
    cs_locality_probe_free(patterns->probe);
    cs_windows_free(&patterns->windows);
    cs_shifted_lines_free(patterns->shifted);
    free(patterns);
}

const cs_site_pattern *cs_pattern_of(const cs_patterns *patterns, size_t site) {
    static const cs_site_pattern unseen;
    return site < patterns->sites.count ? &patterns->sites.items[site] : &unseen;
}

const cs_windows *cs_windows_of(const cs_patterns *patterns) {
    return &patterns->windows;
}

bool cs_patterns_saw_threads(const cs_patterns *patterns) {
    return patterns->has_threads;
}

static void start_run(cs_site_pattern *site, uint64_t stride, unsigned line) {
    uint64_t jump = site->address - site->run_end;
    if (stride == site->run_stride) {
        site->rewinds += (jump ^ stride) >> 63;
        uint64_t aside = cs_magnitude(jump) % cs_magnitude(stride);
        site->sidesteps += aside != 0;
        site->next_doors += aside && cs_min(aside, cs_magnitude(stride) - aside) < line;
    } else {
        site->new_strides += site->runs > 0;
    }
    site->runs++;
    site->run_stride = stride;
}

static void follow_walk(cs_site_pattern *site, unsigned core, uint64_t address, unsigned line) {
    bool is_new = site->references == 0;
    if (!is_new && core != site->core && site->references % SPACING_PERIOD == 0) {
        site->spacing = cs_gcd(cs_magnitude(address - site->address), site->spacing);
    }
    if (!is_new && core != site->core && ++site->ignored < PATIENCE) {
        return;
    }
    uint64_t move = is_new || core != site->core ? 0 : address - site->address;
    site->first_address = is_new ? address : site->first_address;
    site->address = address;
    site->core = core;
    site->ignored = 0;
    if (!move) {
        return;
    }
    if (move == site->last_move && !site->is_in_run) {
        start_run(site, move, line);
    }
    site->is_in_run = move == site->last_move;
    site->run_end = site->is_in_run ? address : site->run_end;
    site->last_move = move;
    if (cs_magnitude(move) >= SHORTEST_LEAP && address != site->landing) {
        uint64_t pitch = cs_magnitude(address - site->landing);
        site->leaps++;
        cs_vote_for(&site->pitch, pitch);
        site->span =
            pitch == site->pitch.value ? cs_magnitude(address - move - site->landing) : site->span;
        site->landing = address;
    }
    site->moves++;
    cs_vote_for(&site->stride, move);
}

static bool sample(cs_patterns *patterns, const cs_ref *ref, uint32_t number) {
    if (ref->kind > CACHESIM_WRITE) {
        return true;
    }
    if (!CS_EXTEND(patterns->sites.items, patterns->sites.count, (size_t)number + 1)) {
        return false;
    }
    cs_site_pattern *sites = patterns->sites.items;
    cs_site_pattern *site = &sites[number];
    unsigned cores = patterns->config->cores ? patterns->config->cores : CS_MAX_CORES;
    unsigned core = ref->thread < cores ? ref->thread : ref->thread % cores;
    patterns->cores = (unsigned)cs_max(patterns->cores, core + 1);
    follow_walk(site, core, ref->address, cs_first_cache(patterns->config)->line);
    site->references++;
    site->last_seen = patterns->sampled;
    site->size = ref->size;
    site->writes = ref->kind == CACHESIM_WRITE;
    site->repeats +=
        patterns->last[core].site == number && patterns->last[core].address == ref->address;
    patterns->last[core].site = number;
    patterns->last[core].address = ref->address;
    uint64_t conflicts = site->conflicts;
    return cs_probe_locality(patterns->probe, core, ref, number, sites) &&
           cs_add_to_window(&patterns->windows,
                            (cs_sampled){ref->address, number, (uint8_t)core, site->writes,
                                         site->conflicts > conflicts},
                            sites) &&
           (!patterns->shifted || patterns->cores == 1 ||
            cs_use_shifted_lines(patterns->shifted, core, ref, number, &site->in_shifted_line));
}

static void start_burst(cs_patterns *patterns) {
    const cs_cache_config *cache = cs_first_cache(patterns->config);
    uint64_t lines =
        (uint64_t)cache->sets * cache->ways * cs_min(patterns->cores, MOST_BURST_CORES);
    uint64_t length = cs_max(SHORTEST_BURST, BURST_FOR_A_LINE * lines);
    uint64_t gap = length * patterns->gap;
    if (patterns->position >= patterns->gap_end) {
        patterns->gap = cs_min(2 * patterns->gap, LONGEST_GAP);
    }
    patterns->warm_at = patterns->position + length / 4;
    patterns->burst_end = patterns->position + length;
    patterns->gap_end = patterns->burst_end + gap / 2 + cs_random_next(&patterns->random) % gap;
    cs_close_window(&patterns->windows, patterns->sites.items);
    cs_probe_warm_up(patterns->probe);
}

static bool wants_burst(const cs_patterns *patterns, const cs_ref *ref, uint32_t site) {
    return patterns->position >= patterns->gap_end ||
           (ref->kind <= CACHESIM_WRITE && cs_pattern_of(patterns, site)->references < WELL_KNOWN &&
            patterns->sampled < 2 * FIRST_BURST + patterns->position / LEAST_GAP);
}

/* A trace with fetches shows them in its first burst. */
static size_t positions_in(const cs_patterns *patterns, const cs_ref *refs, size_t count) {
    if (!patterns->has_fetches) {
        return count;
    }
    size_t fetches = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        fetches += refs[i].kind == CACHESIM_FETCH;
    }
    return count - fetches;
}

/* Fetches take no position, so the sample is the same whether or not a reader leaves some out. */
bool cs_patterns_feed(cs_patterns *patterns, cs_batch batch) {
    for (size_t at = 0, taken = 1; batch.sites && at < batch.count; at += taken) {
        const cs_ref *ref = &batch.refs[at];
        uint64_t phase =
            patterns->position < patterns->burst_end ? 0 : patterns->position % GLANCE_PERIOD;
        taken = 1;
        patterns->has_threads |= ref->thread != 0;
        if (ref->kind == CACHESIM_FETCH && phase == 0) {
            patterns->has_fetches = true;
            continue;
        }
        if (patterns->position >= patterns->burst_end && phase == 0 &&
            wants_burst(patterns, ref, batch.sites[at])) {
            start_burst(patterns);
        }
        if (patterns->position >= patterns->burst_end) {
            taken = cs_min(GLANCE_PERIOD - phase, batch.count - at);
        } else {
            if (patterns->position == patterns->warm_at) {
                cs_probe_start_counting(patterns->probe);
            }
            if (!sample(patterns, ref, batch.sites[at])) {
                return false;
            }
            patterns->sampled++;
        }
        patterns->position += positions_in(patterns, ref, taken);
    }
    return true;
}
