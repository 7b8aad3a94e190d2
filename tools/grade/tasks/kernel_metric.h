/* What a kernel is scored by, and the reading of it from a recorded trace. */
#pragma once

#include "grade/assignment.h"
#include "grade/tasks/expression.h"

enum { GRADE_MOST_REFERENCES = 10000000 };

/* An expression of a machine's counters. Start it as {0}. */
typedef struct {
    cs_config config;
    cs_text name;
    grade_expression expression;
    uint64_t free_stack; /* bytes: the stack is left out if the run touches no more of it */
} grade_metric;

/* Start it as {0}. */
typedef struct {
    double value;
    uint64_t references;
    uint64_t stack_bytes; /* that it touched, if the metric asks */
    cs_text worst;        /* a table of the lines of source that add most */
    cs_error fault;       /* empty, unless the trace cannot be scored */
} grade_reading;

bool grade_read_metric(const grade_test *test, grade_metric *metric, cs_error *error);

/* The table quotes only the student's own `files`. */
void grade_measure(const grade_metric *metric, const char *trace, const cs_words *files,
                   grade_reading *reading);

/* False, with nothing written, if the recording has none. */
bool grade_list_hazards(const char *trace, cs_text *out);
