/* The results of a sweep. They are kept as the object that --json prints, and every other form is
 * made from that, so merged shards print exactly as one sweep does. cachesim-sweep(1) lists it. */
#pragma once

#include "config/sweep/plan.h"
#include "report/json.h"
#include "run/many_machines.h"

/* The key in a run's "set" that tells several configs apart. */
#define CS_CONFIG_KEY "config"

/* results.c */
/* What sets a machine apart: {"L1.size": 1024, ...} */
json_t *cs_plan_setting(const cs_plan *plan, size_t machine);

json_t *cs_results_new(void);

/* Adds a machine that has run, or was skipped. Takes `setting`. False when memory runs out. */
bool cs_results_add(json_t *results, const char *trace, json_t *setting, const cs_member *member,
                    const cs_stream *stream);

/* Adds later results. False when memory runs out. */
bool cs_results_extend(json_t *results, const json_t *later);

/* Whether no run failed --check. */
bool cs_results_passed(const json_t *results);

/* "L1.size=1024 L1.ways=32: the reason" */
void cs_describe_skipped(const json_t *skipped, cs_text *out);

/* text.c: a row for each run and cache, or a column for each config */
void cs_results_text(const json_t *results, cs_text *out);

/* "gcc.gz: 1,000 references after a warm-up of 200, up to the limit" */
void cs_describe_extent(const json_t *run, cs_text *out);

/* csv.c */
void cs_results_csv(const json_t *results, cs_text *out);
