/* Deals out the misses that a better walk or layout would spare one core. Only a walk with a steady
 * step has a known cure. */
#include "findings/evidence.h"

enum {
    MOST_COPIES = 16,  /* of a loop's body, by unrolling */
    BLOCK_HEADER = 32, /* at most, between small blocks of the heap */
    LOOP_REACH = 512,  /* references, from the last of one site to that of another */
    LONG_RUN = 64,
    FEWEST_LEAPS = 64, /* the gaps between bursts look like leaps too */
    SLIGHT_SITE = 256, /* one with less than this part of what matters is passed over */
};

static bool is_steady(const cs_site_pattern *pattern) {
    return pattern->runs && 4 * pattern->stride.lead >= pattern->moves &&
           4 * pattern->new_strides <= pattern->runs;
}

static bool is_same_code(const cs_site *a, const cs_site *b) {
    return a->variable == b->variable && a->line == b->line && strcmp(a->file, b->file) == 0 &&
           strcmp(a->field.name, b->field.name) == 0;
}

/* In a loop that was unrolled n times, n sites have n times the step, and are a step apart. */
uint64_t cs_step_of(const cs_evidence *evidence, uint32_t site) {
    const cs_site_pattern *own = cs_pattern_at(evidence, site);
    uint64_t stride = is_steady(own) ? cs_magnitude(own->stride.value) : 0;
    uint64_t found[MOST_COPIES + 1] = {0}; /* by n: a bit for each copy */
    for (uint32_t other = 0; stride && other < evidence->site_count; other++) {
        const cs_site_pattern *twin = cs_pattern_at(evidence, other);
        if (twin->stride.value != own->stride.value || twin->writes != own->writes ||
            !is_same_code(cs_site_at(evidence, site), cs_site_at(evidence, other))) {
            continue;
        }
        uint64_t ahead =
            (twin->first_address % stride + stride - own->first_address % stride) % stride;
        for (unsigned copies = 2; copies <= MOST_COPIES; copies++) {
            if (stride % copies == 0 && ahead % (stride / copies) == 0) {
                found[copies] |= UINT64_C(1) << ahead / (stride / copies);
            }
        }
    }
    unsigned copies = MOST_COPIES;
    while (copies > 1 && cs_bit_count(found[copies]) < copies) {
        copies--;
    }
    return stride / copies;
}

bool cs_is_same_loop(const cs_evidence *evidence, uint32_t one, uint32_t other) {
    const cs_site_pattern *a = cs_pattern_at(evidence, one);
    const cs_site_pattern *b = cs_pattern_at(evidence, other);
    return cs_magnitude(a->last_seen - b->last_seen) <= LOOP_REACH &&
           4 * cs_references_at(evidence, other) >= cs_references_at(evidence, one);
}

const cs_site *cs_find_row_walk(const cs_evidence *evidence, uint32_t site) {
    const cs_site_pattern *own = cs_pattern_at(evidence, site);
    for (uint32_t other = 0; other < evidence->site_count; other++) {
        const cs_site_pattern *walk = cs_pattern_at(evidence, other);
        if (cs_is_same_loop(evidence, site, other) && 4 * walk->moves >= own->moves &&
            4 * cs_ratio(walk->rewinds, walk->moves) < cs_ratio(own->rewinds, own->moves) &&
            is_steady(walk) && cs_step_of(evidence, other) < evidence->cache->line) {
            return cs_site_at(evidence, other);
        }
    }
    return NULL;
}

static cs_case *add_walk(cs_evidence *evidence, cs_case_pattern pattern, uint32_t site,
                         uint64_t misses, uint64_t step) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    cs_case *found = cs_case_for(evidence, pattern, 0, cs_site_at(evidence, site)->variable);
    if (found) {
        found->misses += misses;
        cs_weigh(evidence, &found->victims, site, misses);
    }
    if (found && !evidence->failed && found->victims.items->site == site) {
        found->step = step;
        found->bytes_used = cs_share_of(1, walk->bytes_used, walk->lines_evicted);
    }
    return found;
}

/* It is in the set at a good part of the conflicts, and mostly at one distance. */
static bool is_in_step(const cs_evidence *evidence, const cs_site_pattern *walk,
                       const cs_rival *rival) {
    return rival->site < evidence->site_count && 4 * rival->count >= walk->sets_searched &&
           2 * rival->distance.lead >= rival->count;
}

/* The bytes from row to row: as declared, or else as the site moves. 0 if that is not known. */
static uint64_t pitch_of(const cs_evidence *evidence, uint32_t site, uint64_t step) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    const cs_variable *variable = cs_variable_at(evidence, site);
    bool is_tile = walk->leaps >= FEWEST_LEAPS && 4 * walk->pitch.lead >= walk->leaps &&
                   walk->span <= walk->pitch.value / 2;
    uint64_t pitch = step >= evidence->cache->line ? step : is_tile ? walk->pitch.value : 0;
    bool has_rows = variable->item_bytes && variable->element_bytes > variable->item_bytes;
    return pitch && has_rows && pitch % variable->element_bytes == 0 ? variable->element_bytes
                                                                     : pitch;
}

static bool reaches_few_sets(const cs_cache_config *cache, uint64_t pitch) {
    return pitch && cs_gcd(pitch, (uint64_t)cache->line * cache->sets) >= 2 * (uint64_t)cache->line;
}

/* This only proposes a cause; trials.c puts it to the test. */
static void add_conflict(cs_evidence *evidence, uint32_t site, uint64_t misses, uint64_t step) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    const cs_variable *variable = cs_variable_at(evidence, site);
    uint64_t pitch = pitch_of(evidence, site, step);
    if (reaches_few_sets(evidence->cache, pitch)) {
        add_walk(evidence, CS_ROWS, site, misses, pitch);
        return;
    }
    cs_string own = cs_name_of(evidence, site, CS_NAME_ARRAY);
    cs_case *arrays = NULL;
    uint64_t within = 0; /* the least distance to another part of the same array */
    for (size_t i = 0; i < walk->in_set.count; i++) {
        const cs_rival *rival = &walk->in_set.items[i];
        uint64_t distance = cs_magnitude(rival->distance.value);
        if (!is_in_step(evidence, walk, rival) || !cs_is_own_data(evidence, rival->site)) {
            continue;
        }
        if (strcmp(cs_name_of(evidence, rival->site, CS_NAME_ARRAY).text, own.text) == 0) {
            within = rival->site != site && (!within || distance < within) ? distance : within;
        } else if (arrays || (arrays = add_walk(evidence, CS_ARRAYS, site, misses, step))) {
            cs_weigh(evidence, &arrays->culprits, rival->site, misses);
        }
    }
    pitch = variable->item_bytes && variable->element_bytes > variable->item_bytes
                ? variable->element_bytes
                : within;
    if (!arrays && reaches_few_sets(evidence->cache, pitch)) {
        add_walk(evidence, CS_ROWS, site, misses, pitch);
    }
}

/* A walk over one field of each struct may start anywhere, and is still not one over columns. */
static cs_case_pattern pattern_of(const cs_evidence *evidence, uint32_t site, uint64_t step) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    const char *field = cs_site_at(evidence, site)->field.name;
    if (*field && !strchr(field, '[') &&
        step <= cs_variable_at(evidence, site)->item_bytes + BLOCK_HEADER) {
        return CS_FEW_BYTES;
    }
    return walk->sidesteps ? CS_COLUMNS : walk->spacing % step ? CS_TURNS : CS_FEW_BYTES;
}

/* What one round of a loop does, with all the copies that unrolling has made of a site. */
typedef struct {
    uint64_t lines;
    uint64_t bytes; /* of the site's own line */
} loop_round;

static loop_round round_of(const cs_evidence *evidence, uint32_t site, uint64_t step) {
    const cs_site_pattern *own = cs_pattern_at(evidence, site);
    loop_round sum = {1};
    for (uint32_t other = 0; other < evidence->site_count; other++) {
        const cs_site_pattern *twin = cs_pattern_at(evidence, other);
        if (twin->stride.value == own->stride.value && twin->writes == own->writes &&
            is_same_code(cs_site_at(evidence, site), cs_site_at(evidence, other))) {
            bool is_near = cs_magnitude(twin->first_address - own->first_address) <
                           cs_min(step, evidence->cache->line);
            sum.bytes += is_near ? twin->size : 0;
            sum.lines += !is_near;
        }
    }
    return sum;
}

/* A short run, with the next one beside it. */
static bool is_within_tile(const cs_cache_config *cache, const cs_site_pattern *walk,
                           loop_round each) {
    return 2 * walk->next_doors > walk->sidesteps &&
           walk->moves / walk->runs * each.lines <=
               cs_max(cs_min(cache->size / cache->line / 8, LONG_RUN),
                      2 * cache->line / cs_max(walk->size, 4));
}

static bool skips_bytes(const cs_evidence *evidence, uint32_t site, uint64_t step) {
    const cs_cache_config *cache = evidence->cache;
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    uint64_t fetched = walk->lines_evicted * cache->line;
    /* The members of a library's type are not for its user to move. */
    bool takes_whole_items = !*cs_site_at(evidence, site)->field.name &&
                             step == cs_variable_at(evidence, site)->item_bytes;
    /* An inner loop along a row may be unrolled whole, and then each site goes down a column. */
    loop_round each = round_of(evidence, site, step);
    return fetched && 2 * walk->bytes_used <= fetched + fetched / 32 && !takes_whole_items &&
           !is_within_tile(cache, walk, each) && 2 * each.bytes <= cs_min(step, cache->line);
}

/* If a site misses far more often than it did in the sample, it went on to do something else. */
static bool is_sample_fair(const cs_evidence *evidence, uint32_t site) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    return cs_ratio(cs_own_misses_at(evidence, site), cs_references_at(evidence, site)) <=
           4 * cs_ratio(walk->misses, walk->references);
}

static void add_site(cs_evidence *evidence, uint32_t site) {
    const cs_site_pattern *walk = cs_pattern_at(evidence, site);
    uint64_t misses = cs_own_misses_at(evidence, site);
    if (misses * SLIGHT_SITE < evidence->least || cs_is_nameless(cs_variable_at(evidence, site)) ||
        !cs_is_own_data(evidence, site)) {
        return;
    }
    uint64_t step = cs_step_of(evidence, site);
    uint64_t fetched = walk->lines_evicted * evidence->cache->line;
    if (2 * walk->conflicts > walk->misses) {
        add_conflict(evidence, site, cs_share_of(misses, walk->conflicts, walk->misses), step);
    } else if (step && cs_is_own_code(evidence, site) && is_sample_fair(evidence, site) &&
               skips_bytes(evidence, site, step)) {
        add_walk(evidence, pattern_of(evidence, site, step), site,
                 cs_share_of(misses, fetched - walk->bytes_used, fetched), step);
    }
}

void cs_gather_locality(cs_evidence *evidence) {
    for (uint32_t site = 0; site < evidence->site_count && !evidence->failed; site++) {
        add_site(evidence, site);
    }
}
