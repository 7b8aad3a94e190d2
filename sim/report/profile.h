/* A finished run of a recorded program, on a CPU or a GPU, as rows of sites and what they count. */
#pragma once

#include "report/gpu/report.h"

typedef enum {
    CS_VOLUME, /* how much the program asked for */
    CS_COST,   /* fewer is better */
    CS_CLASS,  /* a class of first-level miss */
    CS_DETAIL
} cs_metric_role;

enum { CS_MAX_METRICS = CS_MAX_CACHES + CS_MAX_TLBS + 14 };

/* One count of a row. */
typedef struct {
    cs_metric_role role;
    const char *key;
    char heading[48];
    char event[24];    /* its name in Callgrind's format; empty if that leaves it out */
    const char *brief; /* for a narrow column; NULL if the key will do */
    bool is_cache;     /* the key is then one of `misses_in` */
    bool has_classes;  /* it is the count that the classes part */
} cs_metric;

/* It must not outlast its run. */
typedef struct {
    const cs_simulation *simulation; /* one of these two is NULL */
    const cs_gpu_run *gpu;
    const cs_symbols *symbols;
    const cs_machine *machine;
    bool has_fetches; /* and libraries */
    cs_metric metrics[CS_MAX_METRICS];
    size_t metric_count;
} cs_profile;

#define CS_EACH_METRIC(metric, profile)                                                            \
    for (const cs_metric *(metric) = (profile)->metrics;                                           \
         (metric) < (profile)->metrics + (profile)->metric_count; (metric)++)

/* The simulation must have counted by site. */
cs_profile cs_profile_of(const cs_simulation *simulation, const cs_symbols *symbols);
cs_profile cs_gpu_profile_of(const cs_gpu_run *run);

/* The rows of --by. */
json_t *cs_profile_rows(const cs_profile *profile, cs_grouping grouping);

static inline const char *cs_brief_heading(const cs_metric *metric) {
    return metric->brief ? metric->brief : metric->key;
}

/* 0 if the row is NULL. */
uint64_t cs_metric_in(const json_t *row, const cs_metric *metric);
uint64_t cs_metric_sum(const json_t *rows, const cs_metric *metric);
void cs_set_metric(json_t **row, const cs_metric *metric, int64_t value);

/* What a row's share is of: first-level misses, or on a GPU sectors and passes. */
uint64_t cs_profile_weight(const cs_profile *profile, const json_t *row);
const char *cs_profile_weight_name(const cs_profile *profile);
