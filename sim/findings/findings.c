/* Keeps the cases that matter, and ranks them. */
#include "findings/evidence.h"

/* A case matters if it has this many misses, and costs as much as one miss in so many references,
 * and as this part of all misses. */
enum { FEWEST_MISSES = 100, OF_REFERENCES = 1000, OF_MISSES = 50 };

/* A line that its own core evicted is near by on any real machine, but one that another core took
 * is not. These are the default latencies of a second level, a transfer and an upgrade. */
enum { MISS_COST = 10, TRANSFER_COST = 40, UPGRADE_COST = 20 };

enum { COOL_LINE = 4, HOT_LINE = 32 }; /* misses */

enum { SLIGHT_SHARING = 16 }; /* beside a latent case that is so many times as large */

static const struct {
    const char *kind, *name;
    cs_advice (*advise)(const cs_evidence *evidence, const cs_case *found);
} patterns[] = {
    [CS_ELEMENTS] = {"false_sharing", "elements", cs_advise_on_false_sharing},
    [CS_BLOCKS] = {"false_sharing", "blocks", cs_advise_on_false_sharing},
    [CS_FIELDS] = {"false_sharing", "fields", cs_advise_on_false_sharing},
    [CS_VARIABLES] = {"false_sharing", "variables", cs_advise_on_false_sharing},
    [CS_LOCK] = {"true_sharing", "lock", cs_advise_on_true_sharing},
    [CS_DATA] = {"true_sharing", "data", cs_advise_on_true_sharing},
    [CS_ROWS] = {"conflict", "rows", cs_advise_on_locality},
    [CS_ARRAYS] = {"conflict", "arrays", cs_advise_on_locality},
    [CS_COLUMNS] = {"stride", "columns", cs_advise_on_locality},
    [CS_FEW_BYTES] = {"unused_bytes", "few_bytes", cs_advise_on_locality},
    [CS_TURNS] = {"unused_bytes", "turns", cs_advise_on_locality},
};

static bool is_false_sharing(const cs_case *found) {
    return patterns[found->pattern].advise == cs_advise_on_false_sharing;
}

/* Latent sharing costs nothing yet, so it is not priced as transfers. */
static uint64_t cost_of(const cs_case *found) {
    return found->worst_line ? TRANSFER_COST * found->misses + UPGRADE_COST * found->upgrades
                             : MISS_COST * found->misses;
}

/* True sharing is mostly data on its way from thread to thread, as it must be. A hot spot that
 * several threads update is not, nor is one value that a thread keeps publishing. */
static bool is_avoidable(const cs_evidence *evidence, const cs_case *found) {
    uint32_t site = found->victims.items->site;
    const cs_item_field *field = &cs_site_at(evidence, site)->field;
    uint64_t bytes = *field->name ? field->bytes : cs_variable_at(evidence, site)->bytes;
    return found->misses >= HOT_LINE * cs_max(found->lines, 1) &&
           (2 * found->by_updates >= found->misses ||
            (found->lines <= 2 && bytes <= evidence->cache->line));
}

static bool matters(const cs_evidence *evidence, const cs_case *found) {
    if (found->misses < FEWEST_MISSES || cost_of(found) < MISS_COST * evidence->least ||
        !cs_is_own_data(evidence, found->victims.items->site)) {
        return false;
    }
    if (found->pattern == CS_LOCK || found->pattern == CS_DATA) {
        return found->misses >= evidence->least &&
               (found->pattern == CS_LOCK || is_avoidable(evidence, found));
    }
    if ((found->pattern == CS_FIELDS || found->pattern == CS_VARIABLES) && !found->shift &&
        cs_lock_round(evidence, found->victims.items->site) &&
        cs_lock_round(evidence, found->culprits.items->site)) {
        return false; /* one lock's data changes hands together */
    }
    /* Lines that change hands here and there, once or twice, have no pattern to mend. */
    return found->pattern != CS_ELEMENTS || found->misses >= COOL_LINE * found->lines ||
           cs_is_dense(evidence, found) || cs_is_mostly(found, found->by_misalignment);
}

static const cs_variable *variable_of(const cs_evidence *evidence, const cs_case *found) {
    return cs_variable_at(evidence, found->victims.items->site);
}

/* The cure for false sharing also mends the gaps that it leaves in a walk. What is shared already,
 * or would be more so at another shift, needs no warning. */
static bool covers(const cs_evidence *evidence, const cs_case *other, const cs_case *found) {
    const cs_variable *variable = variable_of(evidence, other);
    if (!found->shift) {
        return other < found && is_false_sharing(other) && !other->shift &&
               variable == variable_of(evidence, found) && matters(evidence, other);
    }
    return (variable == variable_of(evidence, found) ||
            variable == cs_variable_at(evidence, found->culprits.items->site)) &&
           (other->shift ? other < found
                         : other->worst_line && (matters(evidence, other) ||
                                                 SLIGHT_SHARING * other->misses >= found->misses));
}

static bool is_covered(const cs_evidence *evidence, const cs_case *found) {
    bool may_be = found->shift || found->pattern == CS_COLUMNS || found->pattern == CS_FEW_BYTES ||
                  found->pattern == CS_TURNS;
    for (size_t i = 0; may_be && i < evidence->cases.count; i++) {
        if (covers(evidence, &evidence->cases.items[i], found)) {
            return true;
        }
    }
    return false;
}

static int by_cost(const void *left, const void *right) {
    const cs_case *a = left;
    const cs_case *b = right;
    int order = cs_compare(cost_of(b), cost_of(a));
    order = order ? order : cs_compare(a->victims.items->site, b->victims.items->site);
    order = order ? order : cs_compare(a->shift, b->shift);
    return order ? order : cs_compare(a->pattern, b->pattern);
}

static json_t *names_json(const cs_evidence *evidence, const cs_case *found, cs_naming naming) {
    cs_auto_words names = cs_names_in(evidence, found, naming);
    json_t *list = names.failed ? NULL : json_array();
    for (size_t i = 0; i < names.count; i++) {
        cs_json_add(&list, cs_json_string(names.words[i]));
    }
    return list;
}

static cs_string show_cost(const cs_evidence *evidence, const cs_case *found, bool is_estimate) {
    cs_string misses = cs_show_count(found->misses);
    if (found->shift) {
        return cs_string_of("no misses now, but up to %s", misses.text);
    }
    cs_string cost = cs_string_of("%s%s misses (%.0f%% of all)", is_estimate ? "about " : "",
                                  misses.text, 100 * cs_ratio(found->misses, evidence->misses));
    if (found->upgrades) {
        cs_string_add(&cost, ", %s", cs_show_counted(found->upgrades, "upgrade").text);
    }
    return cost;
}

static json_t *finding_json(const cs_evidence *evidence, const cs_case *found) {
    cs_advice advice = patterns[found->pattern].advise(evidence, found);
    const cs_site *site = cs_site_at(evidence, found->victims.items->site);
    const cs_variable *variable = variable_of(evidence, found);
    bool is_estimate = !found->worst_line;
    cs_text text = {0};
    cs_text change = {0};
    cs_text_printf(&text, "%s; %s.", advice.diagnosis.text, advice.change.text);
    cs_text_printf(&change, "%s. %s.", advice.change.text, advice.how.text);
    return CS_OBJECT(
        {"kind",
         cs_json_string(found->shift ? "latent_false_sharing" : patterns[found->pattern].kind)},
        {"pattern", cs_json_string(patterns[found->pattern].name)},
        {"variable", cs_json_string(variable->name)},
        {"field", cs_json_text_or_null(site->field.name)},
        {"declared", cs_json_text_or_null(cs_show_place(variable->file, variable->line).text)},
        {"objects", names_json(evidence, found, CS_NAME_OBJECT)},
        {"sources", names_json(evidence, found, CS_NAME_SOURCE)},
        {"misses", cs_json_count(found->misses)}, {"upgrades", cs_json_count(found->upgrades)},
        {"estimated", json_boolean(is_estimate)}, {"advice", cs_json_take_text(&change)},
        {"title", cs_json_string(advice.title)},
        {"cost", cs_json_string(show_cost(evidence, found, is_estimate).text)},
        {"text", cs_json_take_text(&text)},
        {"how", cs_json_string(cs_string_of("%s.", advice.how.text).text)});
}

/* A sentence for each way in which a binary recording may hide a fault. */
static json_t *blind_spots_json(const cs_evidence *evidence, bool has_threads) {
    uint64_t others = 0;
    for (uint32_t site = 0; site < evidence->site_count; site++) {
        uint64_t misses = cs_data_misses_at(evidence, site);
        others += misses && !cs_is_own_data(evidence, site) ? misses : 0;
    }
    json_t *list = json_array();
    if (others >= FEWEST_MISSES && 2 * others > evidence->misses) {
        cs_json_add(&list, cs_json_string(cs_string_of("Not searched: %.0f%% of the data misses, "
                                                       "in the stack or in data with no source.",
                                                       100 * cs_ratio(others, evidence->misses))
                                              .text));
    }
    if (has_threads) {
        cs_json_add(
            &list, cs_json_string(
                       "Valgrind's long turns hide sharing; to find it, record without --binary."));
    }
    return list;
}

void cs_add_findings(cs_result *result, const cs_simulation *simulation,
                     const cs_symbols *symbols) {
    if (!simulation->patterns || !symbols || symbols->has_launches) {
        return;
    }
    cs_evidence evidence = {simulation,
                            symbols,
                            cs_first_cache(result->config),
                            cs_min(symbols->site_count, simulation->attribution->sites.count),
                            .has_libraries = cs_is_binary_recording(symbols),
                            .places = cs_map_new(sizeof(size_t))};
    uint64_t of_data = 0;
    for (uint32_t site = 0; site < evidence.site_count; site++) {
        evidence.misses += cs_data_misses_at(&evidence, site);
        of_data += cs_references_at(&evidence, site);
    }
    uint64_t references =
        evidence.has_libraries ? of_data : cs_count_at(result->tree, "references");
    evidence.least =
        cs_max(cs_max(FEWEST_MISSES, evidence.misses / OF_MISSES), references / OF_REFERENCES);
    cs_gather_sharing(&evidence);
    cs_gather_locality(&evidence);
    cs_join_cases(&evidence);
    cs_try_padding(&evidence);
    json_t *list = evidence.failed ? NULL : json_array();
    if (list && evidence.cases.count) {
        qsort(evidence.cases.items, evidence.cases.count, sizeof(cs_case), by_cost);
    }
    for (size_t i = 0; list && i < evidence.cases.count; i++) {
        const cs_case *found = &evidence.cases.items[i];
        if (matters(&evidence, found) && !is_covered(&evidence, found)) {
            cs_json_add(&list, finding_json(&evidence, found));
        }
    }
    cs_json_set(&result->tree, "findings", list);
    if (evidence.has_libraries) {
        result->understates_sharing = cs_patterns_saw_threads(simulation->patterns);
        cs_json_set(&result->tree, "findings_leave_out",
                    blind_spots_json(&evidence, result->understates_sharing));
    }
    cs_evidence_free(&evidence);
}
