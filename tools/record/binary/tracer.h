/* Turns the tool's messages into the blocks of a recorded trace. */
#pragma once

#include "record/request.h"

typedef struct binary_tracer binary_tracer;

/* What the messages have told of the run. */
typedef struct {
    cs_words programs; /* the first, and each that took its place */
    bool finished, is_full, met_function;
    bool has_region, ignored_region;
    bool has_more_than_region; /* of an earlier program */
    cs_string picks_function;  /* a file that has versions of --only-in's, or empty */
    unsigned forks, threads;
} run_facts;

/* NULL when memory runs out. */
binary_tracer *binary_tracer_new(trace_filter filter, record_result *result);
void binary_tracer_free(binary_tracer *trace);

bool binary_tracer_take(binary_tracer *trace, const uint64_t *words, size_t count, cs_error *error);
bool binary_tracer_finish(binary_tracer *trace, cs_error *error);

const run_facts *binary_tracer_facts(const binary_tracer *trace);
