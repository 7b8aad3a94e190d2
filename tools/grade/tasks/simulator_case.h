/* One case of a simulator task: its traces and machine, its command, and what is right for them. */
#pragma once

#include "grade/tasks/case_trace.h"
#include "grade/tasks/exit_status.h"
#include "grade/tasks/figure.h"
#include "grade/tasks/trace_coverage.h"

/* The keys that a case has from its task, unless it gives its own. */
#define GRADE_SIMULATOR_FIELDS                                                                     \
    GRADE_KEY("run"), GRADE_KEY("counters"), GRADE_KEY("expect"), GRADE_KEY("output"),             \
        GRADE_KEY("credit"), GRADE_KEY("status"), GRADE_KEY("interleave")

/* Start it as {0}. */
typedef struct {
    cs_config config;
    cs_dialect dialect;
    cs_text trace;
    cs_words core_traces; /* in place of that: the assignment's files, read for each run */
    bool is_timed;        /* the order of those */
    cs_words command;
    cs_words outputs; /* stdout, stderr or files; the figures are in the first that has anything */
    grade_status status;
    grade_figures figures;
    bool needs_all;       /* its figures, to earn anything */
    bool awaits_solution; /* for the right values of some figures */
    grade_coverage coverage;
} grade_case;

/* Fills the test's detail. */
bool grade_read_case(grade_test *test, cs_error *error);
void grade_case_free(void *detail);
