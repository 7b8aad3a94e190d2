/* Many machines on one reading of a stream. Each ends exactly as cs_run_stream would leave it. */
#pragma once

#include "run/one_machine.h"

/* Start it as {.config = ...}. Free the simulation afterwards, even on failure. */
typedef struct {
    cs_config config;
    cs_simulation simulation;
    cs_error failure; /* why this machine has no result; if set from the start, it is not run */
    bool stacked;     /* LRU stacks stood in for it to the end */
} cs_member;

typedef struct {
    cs_member *members;
    size_t count;
    cs_run_options options;
    size_t jobs;
    cs_progress progress;
} cs_many_machines;

static inline bool cs_member_failed(const cs_member *member) {
    return *member->failure.message != '\0';
}

/* Whether the stream must be rereadable: for opt, a directory without cores, or clocks. */
bool cs_many_read_twice(const cs_many_machines *many);

/* Fails for a fault of the trace or the computer. One machine's fault is its `failure`. */
bool cs_run_many(const cs_many_machines *many, cs_stream *stream, cs_error *error);
