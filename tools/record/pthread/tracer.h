/* Turns the runtime's events into the blocks of a recorded trace. */
#pragma once

#include "record/names/program.h"
#include "record/request.h"

typedef struct tracer tracer;

/* NULL when memory runs out. */
tracer *tracer_new(const program *built, const channel *shared, trace_filter filter,
                   record_result *result);
void tracer_free(tracer *trace);

bool tracer_take(tracer *trace, const event *events, size_t count, cs_error *error);
bool tracer_finish(tracer *trace, cs_error *error);

/* Whether a reference past the limit has come. */
bool tracer_is_full(const tracer *trace);

/* Who waits for what, or "". */
const char *tracer_deadlock(const tracer *trace);
