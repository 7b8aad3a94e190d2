/* --by on a GPU: the requests of each group of sites, over all launches. */
#include "report/gpu/report.h"

enum { MOST_ROWS_SHOWN = 30 };

/* One member of each group, summed over the groups of global and local memory, or of shared. */
static uint64_t cached_sum(const json_t *row, unsigned at) {
    uint64_t sum = 0;
    for (unsigned i = CS_GPU_LOAD_REQUESTS; i < CS_GPU_SHARED_LOAD_REQUESTS;
         i += CS_CACHED_GROUP_SIZE) {
        sum += cs_count_at(row, cs_gpu_counter_names[i + at]);
    }
    return sum;
}

static uint64_t shared_sum(const json_t *row, unsigned at) {
    uint64_t sum = 0;
    for (unsigned i = CS_GPU_SHARED_LOAD_REQUESTS; i < CS_GPU_CONSTANT_REQUESTS;
         i += CS_SHARED_GROUP_SIZE) {
        sum += cs_count_at(row, cs_gpu_counter_names[i + at]);
    }
    return sum;
}

uint64_t cs_gpu_work_of(const json_t *row) {
    return cached_sum(row, CS_SECTORS_AT) + shared_sum(row, CS_PASSES_AT) +
           cs_count_at(row, "constant_passes");
}

static json_t *sample_json(const cs_gpu_run *run, const cs_site *site, const cs_gpu_site *counted) {
    static const char *const spaces[] = {[CS_GLOBAL] = "global",
                                         [CS_SHARED] = "shared",
                                         [CS_CONSTANT] = "constant",
                                         [CS_LOCAL] = "local"};
    static const char *const actions[] = {
        [CS_LOAD] = "load", [CS_STORE] = "store", [CS_ATOMIC] = "atomic"};
    const cs_pattern *sample = &counted->sample;
    bool has_passes = sample->space == CS_SHARED || sample->space == CS_CONSTANT;
    json_t *addresses = json_array();
    for (unsigned lane = 0; lane < CS_LANES; lane++) {
        cs_json_add(&addresses, sample->lanes >> lane & 1
                                    ? cs_json_address(sample->base + sample->offsets[lane])
                                    : json_null());
    }
    return CS_OBJECT({"variable", cs_json_string(run->symbols->variables[site->variable].name)},
                     {"kernel", cs_json_string(run->launches[counted->launch].launch.name)},
                     {"source", cs_json_string(cs_show_place(site->file, site->line).text)},
                     {"space", json_string(spaces[sample->space])},
                     {"action", json_string(actions[sample->action])},
                     {"size", cs_json_count(sample->size)},
                     {has_passes ? "passes" : "sectors", cs_json_count(counted->cost)},
                     {"addresses", addresses});
}

static bool is_used(const void *context, size_t site, cs_grouping grouping) {
    const cs_gpu_site *counted = &((const cs_gpu_run *)context)->memory.sites[site];
    return counted->sample.lanes ||
           (cs_groups_code(grouping) && counted->counts.of[CS_GPU_INSTRUCTIONS]);
}

static uint64_t add_counts(const void *context, const size_t *sites, size_t count, json_t **row) {
    const cs_gpu_run *run = context;
    const cs_site *places = run->symbols->sites;
    cs_gpu_counts sum = {0};
    json_t *samples = json_array();
    bool has_others = false; /* as when the instances of a template share its lines */
    for (const size_t *site = sites; site < sites + count; site++) {
        const cs_gpu_site *counted = &run->memory.sites[*site];
        cs_add_counts(sum.of, counted->counts.of, CS_GPU_COUNTERS);
        has_others |= strcmp(places[*site].function, places[*sites].function) != 0;
        if (counted->sample.lanes) {
            cs_json_add(&samples, sample_json(run, &places[*site], counted));
        }
    }
    CS_SET(row,
           {json_object_get(*row, "function") ? "other_functions" : NULL, json_boolean(has_others)},
           {"misses", cs_json_count(sum.of[CS_GPU_L1_MISSES])});
    cs_gpu_counts_json(&sum, row);
    const cs_cache_config *caches = cs_machine_config(run->memory.machine)->caches;
    cs_json_set(row, "misses_in",
                CS_OBJECT({caches[0].name, cs_json_count(sum.of[CS_GPU_L1_MISSES])},
                          {caches[1].name, cs_json_count(sum.of[CS_GPU_L2_MISSES])}));
    uint64_t requests = cached_sum(*row, CS_REQUESTS_AT) + shared_sum(*row, CS_REQUESTS_AT) +
                        sum.of[CS_GPU_CONSTANT_REQUESTS];
    CS_SET(row, {"requests", cs_json_count(requests)},
           {"sectors", cs_json_count(cached_sum(*row, CS_SECTORS_AT))},
           {"conflicts", cs_json_count(shared_sum(*row, CS_CONFLICTS_AT))});
    return cs_gpu_work_of(CS_SET(row, {"samples", samples}));
}

json_t *cs_gpu_by_json(const cs_gpu_run *run, cs_grouping grouping) {
    return cs_rank_sites(run->symbols, grouping,
                         &(cs_site_counter){run, run->memory.site_count, is_used, add_counts});
}

static void add_names(const json_t *row, cs_table *table) {
    cs_site_cells(row, json_is_true(json_object_get(row, "other_functions")) ? " etc." : "", table);
}

void cs_gpu_by_csv(const json_t *rows, cs_grouping grouping, cs_text *out) {
    cs_table table = {0};
    cs_site_headings(grouping, &table);
    cs_gpu_counts_cells(NULL, &table);
    CS_EACH (row, rows) {
        add_names(row, &table);
        cs_gpu_counts_cells(row, &table);
    }
    cs_table_write(&table, CS_AS_CSV, out);
}

/* Hit rates are only modelled, so people see the rows with most sectors and passes first. */
void cs_gpu_by_text(const json_t *rows, cs_grouping grouping, cs_text *out) {
    const json_t *shown[MOST_ROWS_SHOWN + 1];
    size_t count = 0;
    CS_EACH (row, rows) {
        if (cs_gpu_work_of(row) || cs_count_at(row, "divergent_branches")) {
            size_t at = cs_min(count++, MOST_ROWS_SHOWN);
            for (; at > 0 && cs_gpu_work_of(shown[at - 1]) < cs_gpu_work_of(row); at--) {
                shown[at] = shown[at - 1];
            }
            shown[at] = row;
        }
    }
    cs_table table = {0};
    cs_site_headings(grouping, &table);
    cs_table_cells(&table, "global|sectors|efficiency|L1 misses|shared|conflicts|constant");
    if (cs_groups_code(grouping)) {
        cs_table_cell(&table, "divergent");
    }
    cs_table_cell(&table, "L2 misses");
    for (const json_t **row = shown; row < shown + cs_min(count, MOST_ROWS_SHOWN); row++) {
        add_names(*row, &table);
        cs_table_count(&table, cached_sum(*row, CS_REQUESTS_AT));
        cs_table_count(&table, cached_sum(*row, CS_SECTORS_AT));
        cs_table_cell(
            &table,
            cs_show_percent(cached_sum(*row, CS_BYTES_AT), cached_sum(*row, CS_MOVED_AT)).text);
        cs_table_cell(&table, CS_SHOWN(*row, "misses"));
        cs_table_count(&table, shared_sum(*row, CS_REQUESTS_AT));
        cs_table_count(&table, shared_sum(*row, CS_CONFLICTS_AT));
        cs_table_cell(&table, CS_SHOWN(*row, "constant_requests"));
        if (cs_groups_code(grouping)) {
            cs_table_cell(&table, CS_SHOWN(*row, "divergent_branches"));
        }
        cs_table_cell(&table, CS_SHOWN(*row, "l2_misses"));
    }
    cs_table_paragraph(&table, out);
    cs_tell_of_more(MOST_ROWS_SHOWN, count, out);
    cs_text_add(out, "The columns global (with local), shared and constant count requests.\n");
}
