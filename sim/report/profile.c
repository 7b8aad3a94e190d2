#include "report/profile.h"

#include <stdio.h>

static void add_metrics(cs_profile *profile, const cs_metric *metrics, size_t count) {
    memcpy(profile->metrics + profile->metric_count, metrics, count * sizeof *metrics);
    profile->metric_count += count;
}

/* KCachegrind knows L1m, L2m and LLm as the misses of a level, reads and writes together. */
static void add_caches(cs_profile *profile) {
    const cs_config *config = cs_machine_config(profile->machine);
    unsigned depth = 1;
    for (int index = config->first[CS_DATA_SIDE]; index != CS_MEMORY_BELOW; depth++) {
        const cs_cache_config *cache = &config->caches[index];
        cs_metric metric = {CS_COST, cache->name, .event = "LLm", .is_cache = true};
        index = cache->below[CS_DATA_SIDE];
        (void)snprintf(metric.heading, sizeof metric.heading, "%s misses", cache->name);
        if (depth == 1 || index != CS_MEMORY_BELOW) {
            (void)snprintf(metric.event, sizeof metric.event, "L%um", depth);
        }
        metric.has_classes = depth == 1;
        add_metrics(profile, &metric, depth > 1 || !profile->has_fetches);
    }
}

static void add_side(cs_profile *profile, unsigned side, cs_metric metric) {
    const cs_config *config = cs_machine_config(profile->machine);
    if (config->first[side] == CS_MEMORY_BELOW) {
        return;
    }
    const char *name = config->caches[config->first[side]].name;
    if (config->first[CS_DATA_SIDE] == config->first[CS_INSTRUCTION_SIDE]) {
        (void)snprintf(metric.heading, sizeof metric.heading, "%s %s misses", name, metric.brief);
    } else {
        (void)snprintf(metric.heading, sizeof metric.heading, "%s misses", name);
        metric.brief = name;
    }
    add_metrics(profile, &metric, 1);
}

/* Whether one cache takes both or not, the misses of data and of fetches stay apart. */
static void add_first_level(cs_profile *profile) {
    static const cs_metric volumes[] = {
        {CS_DETAIL, "references", "references"},
        {CS_VOLUME, "data_references", "data references", "", "refs"},
        {CS_VOLUME, "fetches", "fetches", "Ir"}};
    add_metrics(profile, volumes, CS_COUNT_OF(volumes));
    add_side(profile, CS_DATA_SIDE, (cs_metric){CS_COST, "data_misses", "", "D1m", "data"});
    add_side(profile, CS_INSTRUCTION_SIDE,
             (cs_metric){CS_COST, "fetch_misses", "", "I1mr", "fetch"});
    add_metrics(profile,
                &(cs_metric){CS_DETAIL, "misses", "first-level misses", "L1m", .has_classes = true},
                1);
}

static void add_tlbs(cs_profile *profile) {
    const cs_virtual_config *vm = &cs_machine_config(profile->machine)->vm;
    for (unsigned index = 0; index < vm->tlb_count; index++) {
        cs_metric metric = {CS_COST, vm->tlbs[index].name, .is_cache = true};
        (void)snprintf(metric.heading, sizeof metric.heading, "%s misses", metric.key);
        (void)snprintf(metric.event, sizeof metric.event, "TLB%um", index + 1);
        add_metrics(profile, &metric,
                    profile->has_fetches || cs_tlb_sees_data(vm, &vm->tlbs[index]));
    }
}

static const cs_metric directions[] = {{CS_DETAIL, "reads", "reads", "Dr"},
                                       {CS_DETAIL, "writes", "writes", "Dw"}};

cs_profile cs_profile_of(const cs_simulation *simulation, const cs_symbols *symbols) {
    static const cs_metric classes[] = {
        {CS_CLASS, "compulsory", "compulsory misses", "Compulsory"},
        {CS_CLASS, "capacity", "capacity misses", "Capacity"},
        {CS_CLASS, "conflict", "conflict misses", "Conflict"},
        {CS_CLASS, "true_sharing", "true sharing misses", "TrueSharing"},
        {CS_CLASS, "false_sharing", "false sharing misses", "FalseSharing"}};
    cs_profile profile = {simulation, NULL, symbols, simulation->machine,
                          cs_is_binary_recording(symbols)};
    if (profile.has_fetches) {
        add_first_level(&profile);
    } else {
        add_metrics(&profile, &(cs_metric){CS_VOLUME, "references", "references", "", "refs"}, 1);
    }
    add_caches(&profile);
    add_tlbs(&profile);
    add_metrics(&profile, directions, CS_COUNT_OF(directions));
    add_metrics(&profile, classes, simulation->classifier ? CS_COUNT_OF(classes) : 0);
    return profile;
}

cs_profile cs_gpu_profile_of(const cs_gpu_run *run) {
    static const cs_metric requests[] = {{CS_VOLUME, "requests", "requests", "Requests"},
                                         {CS_COST, "sectors", "sectors", "Sectors"},
                                         {CS_COST, "conflicts", "bank conflicts", "Conflicts"}};
    static const cs_metric code[] = {
        {CS_COST, "divergent_branches", "divergent branches", "Divergent", "divergent"},
        {CS_DETAIL, "instructions", "warp instructions", "Ir"}};
    cs_profile profile = {NULL, run, run->symbols, run->memory.machine};
    add_metrics(&profile, requests, CS_COUNT_OF(requests));
    add_caches(&profile);
    add_metrics(&profile, code, CS_COUNT_OF(code));
    add_metrics(&profile, directions, CS_COUNT_OF(directions));
    return profile;
}

json_t *cs_profile_rows(const cs_profile *profile, cs_grouping grouping) {
    return profile->gpu ? cs_gpu_by_json(profile->gpu, grouping)
                        : cs_by_json(profile->simulation, profile->symbols, grouping);
}

uint64_t cs_metric_in(const json_t *row, const cs_metric *metric) {
    const json_t *holder = metric->is_cache ? json_object_get(row, "misses_in") : row;
    return (uint64_t)json_integer_value(json_object_get(holder, metric->key));
}

uint64_t cs_metric_sum(const json_t *rows, const cs_metric *metric) {
    uint64_t sum = 0;
    CS_EACH (row, rows) {
        sum += cs_metric_in(row, metric);
    }
    return sum;
}

void cs_set_metric(json_t **row, const cs_metric *metric, int64_t value) {
    if (!metric->is_cache) {
        cs_json_set(row, metric->key, json_integer(value));
        return;
    }
    json_t *caches = json_object_get(*row, "misses_in");
    caches = caches ? json_incref(caches) : json_object();
    cs_json_set(&caches, metric->key, json_integer(value));
    cs_json_set(row, "misses_in", caches);
}

uint64_t cs_profile_weight(const cs_profile *profile, const json_t *row) {
    return profile->gpu ? cs_gpu_work_of(row) : cs_count_at(row, "misses");
}

const char *cs_profile_weight_name(const cs_profile *profile) {
    return profile->gpu ? "sectors and passes" : "first-level misses";
}
