/* The page of a run on a CPU. */
#include "findings/findings.h"
#include "page/page.h"
#include "report/short_names.h"

enum { MOST_CORE_GROUPS = 16, MOST_CONTENDED_LINES = 12, LONGEST_LABEL = 36 };

static uint64_t misses_of(const cs_period_counts *period) {
    uint64_t misses = 0;
    for (unsigned band = 0; band < CS_SET_BANDS; band++) {
        misses += period->misses[band];
    }
    return misses;
}

static bool add_rates(json_t *series, const cs_timeline *timeline, unsigned index) {
    bool ok = series != NULL;
    for (uint64_t i = 0; ok && i < cs_periods_used(timeline); i++) {
        const cs_period_counts *period = &timeline->periods[index][i];
        uint64_t end = cs_min((i + 1) << timeline->period_shift, timeline->references);
        uint64_t misses = misses_of(period);
        cs_string when =
            cs_string_of("%s to %s", cs_show_count((i << timeline->period_shift) + 1).text,
                         cs_show_count(end).text);
        cs_string rate =
            cs_string_of("%s (%s of %s)", cs_show_percent(misses, period->accesses).text,
                         cs_show_count(misses).text, cs_show_count(period->accesses).text);
        ok = !period->accesses ||
             page_add_point(series, (double)end, 100 * (double)misses / (double)period->accesses,
                            when.text, rate.text);
    }
    return ok;
}

/* A lower cache misses far more of what reaches it, so each has a chart and scale of its own. */
static bool add_rate_charts(json_t *charts, const cs_simulation *simulation) {
    const cs_config *config = cs_machine_config(simulation->machine);
    uint64_t length = UINT64_C(1) << simulation->timeline->period_shift;
    bool ok = true;
    for (unsigned index = 0; ok && index < config->cache_count; index++) {
        cs_string title = cs_string_of("%s miss rate over time", config->caches[index].name);
        cs_string meaning = cs_string_of("misses per access, in periods of %s",
                                         cs_show_counted(length, "reference").text);
        if (cs_cache_total(simulation->machine, index, CS_MISSES) ||
            cs_cache_total(simulation->machine, index, CS_HITS)) {
            json_t *chart = page_add_chart(charts, "miss-rate", title.text,
                                           (page_axis){"references", PAGE_LINEAR},
                                           (page_axis){meaning.text, PAGE_PERCENT});
            ok = add_rates(page_add_series(chart, ""), simulation->timeline, index) &&
                 json_object_set_new(chart, "cache", cs_json_string(config->caches[index].name)) ==
                     0;
        }
    }
    return ok;
}

static json_t *heat_json(const cs_timeline *timeline, const cs_cache_config *cache,
                         unsigned index) {
    unsigned sets_in_band = cs_sets_in_band(cache);
    json_t *bands = json_array();
    for (unsigned band = 0; band * sets_in_band < cache->sets; band++) {
        json_t *misses = json_array();
        for (unsigned i = 0; i < cs_periods_used(timeline); i++) {
            cs_json_add(&misses, cs_json_count(timeline->periods[index][i].misses[band]));
        }
        cs_json_add(&bands, misses);
    }
    return json_pack("{so si si so}", "cache", cs_json_string(cache->name), "sets", cache->sets,
                     "sets_in_band", sets_in_band, "misses", bands);
}

static json_t *interactions_json(const cs_timeline *timeline, cs_interaction kind, unsigned cores,
                                 unsigned group) {
    uint64_t sums[MOST_CORE_GROUPS][MOST_CORE_GROUPS] = {{0}};
    for (unsigned from = 0; from < cores; from++) {
        for (unsigned to = 0; to < cores; to++) {
            sums[from / group][to / group] += timeline->interactions[kind][from][to];
        }
    }
    json_t *matrix = json_array();
    for (unsigned from = 0; from * group < cores; from++) {
        json_t *row = json_array();
        for (unsigned to = 0; to * group < cores; to++) {
            cs_json_add(&row, cs_json_count(sums[from][to]));
        }
        cs_json_add(&matrix, row);
    }
    return matrix;
}

static json_t *timeline_json(const cs_timeline *timeline, const cs_machine *machine) {
    static const char *const names[CS_INTERACTIONS] = {"supplied", "invalidated", "updated"};
    unsigned group = (cs_machine_cores(machine) + MOST_CORE_GROUPS - 1) / MOST_CORE_GROUPS;
    json_t *heat = json_array();
    for (unsigned index = 0; index < cs_machine_config(machine)->cache_count; index++) {
        cs_json_add(&heat, heat_json(timeline, &cs_machine_config(machine)->caches[index], index));
    }
    page_fit(heat, 500 * PAGE_KB);
    json_t *object = CS_OBJECT({"period", cs_json_count(UINT64_C(1) << timeline->period_shift)},
                               {"cores_in_group", cs_json_count(group)}, {"heat", heat});
    for (cs_interaction kind = 0; kind < CS_INTERACTIONS; kind++) {
        cs_json_set(&object, names[kind],
                    interactions_json(timeline, kind, cs_machine_cores(machine), group));
    }
    return object;
}

/* A page has one table for data and fetches, and room only for its worst rows. */
static json_t *rows_by(const cs_simulation *simulation, const cs_symbols *symbols,
                       cs_grouping grouping) {
    json_auto_t *rows = cs_by_json(simulation, symbols, grouping);
    if (!cs_is_binary_recording(symbols)) {
        return json_incref(rows);
    }
    bool ok = true;
    CS_EACH (row, rows) {
        const char *key = grouping == CS_BY_SOURCE ? "function" : "name";
        const char *name = cs_string_at(row, key);
        json_object_del(row, "of_fetches");
        ok &= strlen(name) <= LONGEST_LABEL ||
              json_object_set_new(row, "label",
                                  cs_json_string(cs_shorten_name(name, LONGEST_LABEL).text)) == 0;
    }
    return ok ? cs_rank_rows(rows, "misses") : NULL;
}

static void add_code(json_t **data, json_t *by_function, json_t *by_library) {
    CS_SET(data, {"function_count", cs_json_count(json_array_size(by_function))},
           {"library_count", cs_json_count(json_array_size(by_library))});
    page_fit(by_function, 50 * PAGE_KB);
    page_fit(by_library, 20 * PAGE_KB);
    CS_SET(data, {"by_function", by_function}, {"by_library", by_library});
}

bool page_write_run(const cli_args *args, const cs_simulation *simulation, const cs_stream *stream,
                    const cs_symbols *symbols, cs_error *error) {
    cs_result result = cs_result_of(simulation, stream);
    cs_add_findings(&result, simulation, symbols);
    if (simulation->contention && simulation->classifier) {
        cs_add_sharing(&result, simulation->contention, symbols, MOST_CONTENDED_LINES);
    }
    json_t *charts = json_array();
    cs_text about = {0};
    cs_text notes = {.failed = !add_rate_charts(charts, simulation)};
    cs_describe_machine(result.config, result.cores, &about);
    cs_trace_notes(stream, &notes);
    cs_fetch_notes(result.config, stream, &notes);
    cs_run_notes(simulation->machine, &notes);
    json_t *data = CS_SET(&result.tree, {"about", cs_json_take_text(&about)},
                          {"notes", cs_json_take_text(&notes)},
                          {"protocol", cs_json_string(result.config->protocol.name)},
                          {"warmup", cs_json_count(result.window.warmup)},
                          {"limited", json_boolean(cs_window_is_full(&result.window))},
                          {"timeline", timeline_json(simulation->timeline, simulation->machine)},
                          {"sharing_verdict", cs_json_take_text(&result.sharing_advice)},
                          {"sharing_line", cs_json_count(result.sharing_line)});
    page_fit(json_object_get(data, "sharing"), 300 * PAGE_KB);
    page_fit(json_object_get(data, "findings"), 50 * PAGE_KB);
    page_fit_run(data);
    if (symbols && symbols->site_count && simulation->attribution) {
        page_add_program(&data, symbols, rows_by(simulation, symbols, CS_BY_SOURCE),
                         rows_by(simulation, symbols, CS_BY_VARIABLE));
    }
    if (cs_is_binary_recording(symbols) && simulation->attribution) {
        add_code(&data, rows_by(simulation, symbols, CS_BY_FUNCTION),
                 rows_by(simulation, symbols, CS_BY_LIBRARY));
    }
    return page_deliver(args, (page_parts){"run", data, charts, "miss-rate", 700 * PAGE_KB}, error);
}
