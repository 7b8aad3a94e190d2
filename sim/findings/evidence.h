/* What the files of this folder share. contention.c, clashes.c and walks.c deal a run's misses out
 * to cases, one for each object and pattern. findings.c keeps those that matter, and the two files
 * of advice put them into words. */
#pragma once

#include "findings/findings.h"

typedef enum {
    /* False sharing, between */
    CS_ELEMENTS,
    CS_BLOCKS,
    CS_FIELDS,
    CS_VARIABLES,
    /* True sharing, of */
    CS_LOCK,
    CS_DATA,
    /* Conflict, between */
    CS_ROWS,
    CS_ARRAYS,
    /* Lines that are hardly used, by a walk over */
    CS_COLUMNS,
    CS_FEW_BYTES,
    CS_TURNS, /* every nth element, of which other threads take the rest */
} cs_case_pattern;

/* Sites, the heaviest first. */
typedef struct {
    uint32_t site;
    uint64_t weight;
} cs_weighed_site;
typedef CS_ARRAY(cs_weighed_site) cs_tally;

typedef struct {
    cs_case_pattern pattern;
    unsigned shift; /* if not 0, it is latent: it shows when memory lies this much further on */
    uint64_t misses, upgrades;
    cs_tally victims, culprits; /* the sites that miss, and those that make them */

    /* Of sharing. Counts are shares of the misses. */
    const cs_contended_line *worst_line, *last_line;
    uint64_t on_worst_line, on_last_line;
    uint64_t lines, lowest, highest; /* the last two are addresses */
    uint64_t true_misses;            /* of the same victims */
    uint64_t in_slots;               /* where a thread has only an element or two */
    uint64_t in_one_row;
    uint64_t by_misalignment; /* which no line would have, if the variable started one */
    uint64_t by_updates;      /* of bytes that several threads write */

    /* Of a walk: its heaviest site's. */
    uint64_t step, bytes_used;
    uint64_t padding; /* the bytes that cure a conflict */
} cs_case;

typedef struct {
    const cs_simulation *simulation;
    const cs_symbols *symbols;
    const cs_cache_config *cache; /* the first */
    size_t site_count;            /* that have both names and counts */
    uint64_t misses, least;       /* all of data in the first cache, and the fewest that matter */
    CS_ARRAY(cs_case) cases;
    bool has_libraries;
    cs_map places; /* from a case's key to its index + 1 */
    bool failed;
} cs_evidence;

/* evidence.c */

/* The case of this pattern for some object or objects, which `key` stands for. It lasts until the
 * next call. NULL on failure. */
cs_case *cs_case_for(cs_evidence *evidence, cs_case_pattern pattern, unsigned shift, uint64_t key);

void cs_weigh(cs_evidence *evidence, cs_tally *tally, uint32_t site, uint64_t weight);

/* Joins the cases of false sharing or of conflict that have a variable in common. */
void cs_join_cases(cs_evidence *evidence);

/* The case of a hot lock that is taken above this site in its function, and given up below; or
 * NULL. */
const cs_case *cs_lock_round(const cs_evidence *evidence, uint32_t site);

void cs_evidence_free(cs_evidence *evidence);

static inline const cs_site *cs_site_at(const cs_evidence *evidence, uint32_t site) {
    return &evidence->symbols->sites[site];
}

static inline const cs_variable *cs_variable_at(const cs_evidence *evidence, uint32_t site) {
    return &evidence->symbols->variables[cs_site_at(evidence, site)->variable];
}

static inline bool cs_is_on_heap(const cs_variable *variable) {
    return strcmp(variable->storage, "heap") == 0;
}

/* One of the words that the recorder's OpenMP keeps for itself, such as "(OpenMP barrier)". */
static inline bool cs_is_openmp(const cs_variable *variable) {
    return cs_starts_with(variable->name, "(OpenMP ");
}

static inline const cs_site_counts *cs_counts_at(const cs_evidence *evidence, uint32_t site) {
    return &evidence->simulation->attribution->sites.items[site];
}

static inline uint64_t cs_references_at(const cs_evidence *evidence, uint32_t site) {
    const uint64_t *references = cs_counts_at(evidence, site)->references;
    return references[CACHESIM_READ] + references[CACHESIM_WRITE];
}

static inline uint64_t cs_data_misses_at(const cs_evidence *evidence, uint32_t site) {
    const cs_site_counts *counts = cs_counts_at(evidence, site);
    return counts->references[CACHESIM_FETCH] ? 0 : counts->misses;
}

/* Those that no other core caused. */
static inline uint64_t cs_own_misses_at(const cs_evidence *evidence, uint32_t site) {
    const cs_site_counts *counts = cs_counts_at(evidence, site);
    return counts->misses - counts->classes[CS_TRUE_SHARING - CS_COMPULSORY] -
           counts->classes[CS_FALSE_SHARING - CS_COMPULSORY];
}

static inline const cs_site_pattern *cs_pattern_at(const cs_evidence *evidence, uint32_t site) {
    return cs_pattern_of(evidence->simulation->patterns, site);
}

/* `count` times `part` over `whole`; 0 of nothing. */
static inline uint64_t cs_share_of(uint64_t count, uint64_t part, uint64_t whole) {
    return (uint64_t)((double)count * cs_ratio(part, whole) + 0.5);
}

static inline bool cs_is_mostly(const cs_case *found, uint64_t part) {
    return 4 * part >= 3 * found->misses;
}

/* Whether most lines between its lowest and its highest have misses. */
static inline bool cs_is_dense(const cs_evidence *evidence, const cs_case *found) {
    return 4 * found->lines > 3 * ((found->highest - found->lowest) / evidence->cache->line + 1);
}

/* clashes.c, walks.c */

bool cs_is_lock(const cs_evidence *evidence, uint32_t site);

void cs_gather_sharing(cs_evidence *evidence);
void cs_gather_locality(cs_evidence *evidence);

bool cs_is_same_loop(const cs_evidence *evidence, uint32_t one, uint32_t other);

/* The bytes from one of a site's references to the next in the source's loop, or 0 if they vary. */
uint64_t cs_step_of(const cs_evidence *evidence, uint32_t site);

/* A site of the same loop that goes along rows and never comes back, as in a transpose; or NULL. */
const cs_site *cs_find_row_walk(const cs_evidence *evidence, uint32_t site);

/* trials.c */

void cs_try_padding(cs_evidence *evidence);

/* names.c */

typedef enum {
    CS_NAME_SOURCE,
    CS_NAME_VARIABLE,
    CS_NAME_FIELD,
    CS_NAME_OBJECT, /* a variable, with its field if it has one */
    CS_NAME_ARRAY,  /* the same, if that field is an array within one struct */
} cs_naming;

/* Whether it has no name in the source, like "(frame of main)", and is no block of the heap. */
bool cs_is_nameless(const cs_variable *variable);

/* Whether a site's variable, or its code, is the user's to change. In a trace with libraries, that
 * is what the trace holds the source of. */
bool cs_is_own_data(const cs_evidence *evidence, uint32_t site);
bool cs_is_own_code(const cs_evidence *evidence, uint32_t site);

cs_string cs_name_of(const cs_evidence *evidence, uint32_t site, cs_naming naming);

/* Adds the few names that have most of a tally's weight, if the list lacks them. */
void cs_add_names(const cs_evidence *evidence, const cs_tally *tally, cs_naming naming,
                  cs_words *names);

/* Those of the victims, then those of the culprits. */
cs_words cs_names_in(const cs_evidence *evidence, const cs_case *found, cs_naming naming);

/* The arrays of a conflict, in the order in which they are to be set apart. */
cs_words cs_arrays_in(const cs_evidence *evidence, const cs_case *found);

/* The words from `first` on, as "`a`, `b` and `c`" if `quote` is a backtick. */
cs_string cs_join_names(const cs_words *names, size_t first, const char *quote);

/* " at a.c:3 and a.c:9", or nothing. */
cs_string cs_show_sources(const cs_evidence *evidence, const cs_case *found);

/* "`struct cell`", or "its struct" if that has no name. */
cs_string cs_show_struct(const cs_variable *variable);

/* "`data`, declared at sum.c:42," */
cs_string cs_introduce(const cs_evidence *evidence, uint32_t site, cs_naming naming);

/* sharing_advice.c, locality_advice.c */

/* A finding reads "DIAGNOSIS; CHANGE. HOW." */
typedef struct {
    const char *title;
    cs_string diagnosis, change, how;
} cs_advice;

cs_advice cs_advise_on_false_sharing(const cs_evidence *evidence, const cs_case *found);
cs_advice cs_advise_on_true_sharing(const cs_evidence *evidence, const cs_case *found);
void cs_advise_long_runs(const cs_variable *variable, cs_advice *advice);
cs_advice cs_advise_on_locality(const cs_evidence *evidence, const cs_case *found);
