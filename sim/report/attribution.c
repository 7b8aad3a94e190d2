/* --by: the references and misses of each variable, line of source, function, field or library. */
#include "report/report.h"

typedef struct {
    const cs_simulation *simulation;
    bool has_fetches;
} counted_run;

/* What no cache holds is skipped, and so is in no total. */
static bool is_used(const void *context, size_t site, cs_grouping grouping) {
    const counted_run *run = context;
    const uint64_t *references = run->simulation->attribution->sites.items[site].references;
    const cs_config *config = cs_machine_config(run->simulation->machine);
    unsigned side = references[CACHESIM_FETCH] ? CS_INSTRUCTION_SIDE : CS_DATA_SIDE;
    (void)grouping;
    return (references[CACHESIM_READ] || references[CACHESIM_WRITE] ||
            references[CACHESIM_FETCH]) &&
           (!run->has_fetches || config->first[side] != CS_MEMORY_BELOW);
}

static void add_site(const cs_config *config, cs_site_counts *sum, const cs_site_counts *part) {
    sum->misses += part->misses;
    cs_add_counts(sum->references, part->references, CS_REFERENCE_KINDS);
    cs_add_counts(sum->classes, part->classes, CS_CLASSES);
    cs_add_counts(sum->misses_in, part->misses_in, config->cache_count);
    cs_add_counts(sum->tlb_misses, part->tlb_misses, config->vm.tlb_count);
    sum->page_faults += part->page_faults;
}

static json_t *set_misses(const cs_simulation *simulation, const cs_site_counts *sum,
                          json_t **row) {
    const cs_config *config = cs_machine_config(simulation->machine);
    cs_json_set_count(row, "misses", sum->misses);
    for (unsigned i = 0; simulation->classifier && i < CS_CLASSES; i++) {
        cs_json_set_count(row, cs_cache_counters[CS_COMPULSORY + i].name, sum->classes[i]);
    }
    json_t *caches = json_object();
    for (unsigned index = 0; index < config->cache_count; index++) {
        cs_json_set_count(&caches, config->caches[index].name, sum->misses_in[index]);
    }
    for (unsigned index = 0; index < config->vm.tlb_count; index++) {
        cs_json_set_count(&caches, config->vm.tlbs[index].name, sum->tlb_misses[index]);
    }
    return CS_SET(row, {"misses_in", caches},
                  {config->vm.present ? "page_faults" : NULL, cs_json_count(sum->page_faults)});
}

/* A site either fetches or uses data, so its misses are all of one kind. */
static uint64_t add_counts(const void *context, const size_t *sites, size_t count, json_t **row) {
    const counted_run *run = context;
    const cs_config *config = cs_machine_config(run->simulation->machine);
    cs_site_counts sum = {0};
    cs_site_counts fetched = {0};
    for (const size_t *site = sites; site < sites + count; site++) {
        const cs_site_counts *part = &run->simulation->attribution->sites.items[*site];
        add_site(config, &sum, part);
        if (part->references[CACHESIM_FETCH]) {
            add_site(config, &fetched, part);
        }
    }
    uint64_t of_data = sum.references[CACHESIM_READ] + sum.references[CACHESIM_WRITE];
    uint64_t references = of_data + sum.references[CACHESIM_FETCH];
    CS_SET(row, {"reads", cs_json_count(sum.references[CACHESIM_READ])},
           {"writes", cs_json_count(sum.references[CACHESIM_WRITE])});
    set_misses(run->simulation, &sum, row);
    cs_json_set_count(row, "references", references);
    if (run->has_fetches) {
        CS_SET(row, {"data_references", cs_json_count(of_data)},
               {"fetches", cs_json_count(sum.references[CACHESIM_FETCH])},
               {"data_misses", cs_json_count(sum.misses - fetched.misses)},
               {"fetch_misses", cs_json_count(fetched.misses)},
               {"of_fetches", set_misses(run->simulation, &fetched, &(json_t *){json_object()})});
    }
    return references;
}

json_t *cs_by_json(const cs_simulation *simulation, const cs_symbols *symbols,
                   cs_grouping grouping) {
    counted_run run = {simulation, cs_is_binary_recording(symbols)};
    cs_site_counter counter = {&run, simulation->attribution->sites.count, is_used, add_counts,
                               true};
    return cs_rank_sites(symbols, grouping, &counter);
}
