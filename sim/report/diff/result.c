/* Pairs the rows of two runs, and ranks them by how much they changed. */
#include "report/diff/diff.h"

const cs_metric cs_cycles_metric = {CS_COST, "cycles", "cycles"};

static const char *const version_names[] = {"old", "new"};

const json_t *cs_version_of(const json_t *row, unsigned version) {
    const json_t *side = json_object_get(row, version_names[version]);
    return json_is_object(side) ? side : NULL;
}

uint64_t cs_count_in(const json_t *row, unsigned version, const cs_metric *metric) {
    return cs_metric_in(cs_version_of(row, version), metric);
}

int64_t cs_change_in(const json_t *row, const cs_metric *metric) {
    return (int64_t)(cs_count_in(row, CS_NEW, metric) - cs_count_in(row, CS_OLD, metric));
}

static const cs_metric *first_cost(const cs_profile *profile) {
    CS_EACH_METRIC (metric, profile) {
        if (metric->role == CS_COST) {
            return metric;
        }
    }
    return profile->metrics;
}

bool cs_is_notable(const cs_diff *diff, const cs_metric *metric, int64_t change) {
    const cs_metric *whole = metric->role == CS_CLASS ? first_cost(diff->profile) : metric;
    uint64_t total =
        cs_max(cs_count_in(diff->tree, CS_OLD, whole), cs_count_in(diff->tree, CS_NEW, whole));
    return change && (uint64_t)llabs(change) >= (total + 99) / 100;
}

const cs_metric *cs_leading_cost(const cs_diff *diff, const json_t *rows) {
    CS_EACH_METRIC (metric, diff->profile) {
        CS_EACH (row, metric->role == CS_COST ? rows : NULL) {
            if (cs_is_notable(diff, metric, cs_change_in(row, metric))) {
                return metric;
            }
        }
    }
    return first_cost(diff->profile);
}

static json_t *totals_json(const cs_diff *diff, const cs_profile *profile, const json_t *lines) {
    const cs_config *config = cs_machine_config(profile->machine);
    json_t *totals = json_object();
    CS_EACH_METRIC (metric, diff->profile) {
        uint64_t total = cs_metric_sum(lines, metric);
        /* No line causes the misses of a flush at the end, but a run counts them. */
        for (unsigned i = 0; !profile->gpu && i < config->cache_count; i++) {
            if (metric->is_cache && strcmp(metric->key, config->caches[i].name) == 0) {
                total = cs_cache_total(profile->machine, i, CS_MISSES);
            }
        }
        cs_set_metric(&totals, metric, (int64_t)total);
    }
    if (!profile->gpu) {
        cs_json_set_count(&totals, "cycles", cs_core_total(profile->machine, CS_CYCLES));
    }
    return totals;
}

static void add_change(const cs_profile *profile, json_t **row) {
    json_t *change = json_object();
    CS_EACH_METRIC (metric, profile) {
        cs_set_metric(&change, metric, cs_change_in(*row, metric));
    }
    if (cs_json_at(*row, "new.cycles")) {
        cs_set_metric(&change, &cs_cycles_metric, cs_change_in(*row, &cs_cycles_metric));
    }
    cs_json_set(row, "change", change);
}

static json_t *side_json(json_t *row, cs_grouping grouping, cs_sources *sources) {
    json_t *side = row ? json_incref(row) : json_null();
    json_object_del(side, "samples");
    if (row && grouping == CS_BY_SOURCE) {
        cs_span text = cs_span_trim(cs_source_line(cs_source_of(sources, cs_string_at(row, "file")),
                                                   cs_count_at(row, "line")));
        cs_json_set(&side, "text", cs_json_text_or_null(cs_show_source_line(text).text));
    }
    return side;
}

typedef struct {
    json_t *row;
    uint64_t cost_change, volume_change;
    size_t place;
} ranked_row;

static int compare_ranks(const void *left, const void *right) {
    const ranked_row *a = left;
    const ranked_row *b = right;
    int order = cs_compare(b->cost_change, a->cost_change);
    order = order ? order : cs_compare(b->volume_change, a->volume_change);
    return order ? order : cs_compare(a->place, b->place);
}

static json_t *rows_json(const cs_profile *profile, cs_grouping grouping, const cs_row_pairs *pairs,
                         cs_sources sources[CS_VERSIONS]) {
    ranked_row *ranks = calloc(pairs->count + 1, sizeof *ranks);
    if (!ranks) {
        return NULL;
    }
    for (size_t i = 0; i < pairs->count; i++) {
        json_t *const *sides = pairs->items[i].rows;
        json_t *row =
            CS_OBJECT({"name", json_incref(json_object_get(sides[sides[CS_NEW] != NULL], "name"))},
                      {"old", side_json(sides[CS_OLD], grouping, &sources[CS_OLD])},
                      {"new", side_json(sides[CS_NEW], grouping, &sources[CS_NEW])});
        add_change(profile, &row);
        ranks[i] = (ranked_row){row, .place = i};
        CS_EACH_METRIC (metric, profile) {
            uint64_t size = (uint64_t)llabs(cs_change_in(row, metric));
            ranks[i].cost_change += metric->role == CS_COST ? size : 0;
            ranks[i].volume_change += metric->role == CS_VOLUME ? size : 0;
        }
    }
    qsort(ranks, pairs->count, sizeof *ranks, compare_ranks);
    json_t *list = json_array();
    for (size_t i = 0; i < pairs->count; i++) {
        cs_json_add(&list, ranks[i].row);
    }
    free(ranks);
    return list;
}

/* How much of two programs is the same, from 0 to 1: the part of their rows that have a match, and
 * the part of their references that those make, each in the program where it is larger. */
typedef struct {
    double rows, references;
} overlap;

static overlap overlap_of(const cs_row_pairs *pairs) {
    overlap most = {0};
    for (unsigned version = 0; version < CS_VERSIONS; version++) {
        uint64_t rows[2] = {0};
        uint64_t references[2] = {0};
        for (const cs_row_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
            const json_t *row = pair->is_own ? pair->rows[version] : NULL;
            uint64_t made = cs_count_at(row, "reads") + cs_count_at(row, "writes");
            rows[pair->is_same] += made > 0;
            references[pair->is_same] += made;
        }
        double of_rows = cs_ratio(rows[true], rows[true] + rows[false]);
        double of_references = cs_ratio(references[true], references[true] + references[false]);
        most.rows = of_rows > most.rows ? of_rows : most.rows;
        most.references = of_references > most.references ? of_references : most.references;
    }
    return most;
}

/* Any two programs share a few lines, such as a join, and a few names, such as argv. Two versions
 * of one keep most of their lines, or else their busy variables or lines. */
static bool are_one_program(overlap lines, overlap variables, double source) {
    return source > 0.5 || lines.rows > 0.5 || lines.references > 0.5 || variables.references > 0.5;
}

cs_diff cs_diff_of(const cs_profile profiles[CS_VERSIONS], const cs_groupings *groupings) {
    bool only_new_fetches = profiles[CS_NEW].has_fetches && !profiles[CS_OLD].has_fetches;
    cs_diff diff = {cs_json_document(), &profiles[only_new_fetches ? CS_OLD : CS_NEW], *groupings,
                    profiles[CS_OLD].has_fetches || profiles[CS_NEW].has_fetches};
    cs_sources sources[] = {{profiles[CS_OLD].symbols}, {profiles[CS_NEW].symbols}};
    double source = cs_source_in_common(sources);
    overlap overlaps[CS_GROUPINGS] = {0};
    json_t *tables = json_object();
    for (cs_grouping each = CS_BY_VARIABLE; each <= CS_BY_LIBRARY; each++) {
        if (each > CS_BY_SOURCE && !cs_has_grouping(groupings, each)) {
            continue;
        }
        json_t *rows[] = {cs_profile_rows(&profiles[CS_OLD], each),
                          cs_profile_rows(&profiles[CS_NEW], each)};
        cs_row_pairs pairs = {0};
        bool ok = cs_match_rows(each, rows, sources, &pairs);
        overlaps[each] = overlap_of(&pairs);
        if (!ok || cs_has_grouping(groupings, each)) {
            cs_json_set(&tables, cs_grouping_names[each],
                        ok ? rows_json(diff.profile, each, &pairs, sources) : NULL);
        }
        for (unsigned version = 0; version < CS_VERSIONS; version++) {
            if (each == CS_BY_SOURCE) {
                cs_json_set(&diff.tree, version_names[version],
                            totals_json(&diff, &profiles[version], rows[version]));
            }
            json_decref(rows[version]);
        }
        free(pairs.items);
    }
    cs_sources_free(&sources[CS_OLD]);
    cs_sources_free(&sources[CS_NEW]);
    add_change(diff.profile, &diff.tree);
    CS_SET(&diff.tree, {"groupings", tables},
           {"config", cs_json_config(cs_machine_config(diff.profile->machine))});
    /* With no source to tell them by, most lines are the loader's, which all programs share. */
    for (const cs_profile *each = profiles; each < profiles + CS_VERSIONS; each++) {
        if (each->has_fetches && !each->symbols->text_count) {
            overlaps[CS_BY_SOURCE].rows = 0;
        }
    }
    diff.is_one_program = are_one_program(overlaps[CS_BY_SOURCE], overlaps[CS_BY_VARIABLE], source);
    return diff;
}
