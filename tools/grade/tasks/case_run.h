/* One run of a simulator on one case, and what it printed. */
#pragma once

#include "grade/marking.h"
#include "grade/tasks/simulator_case.h"

/* Start it as {0}. */
typedef struct {
    grade_outcome outcome;
    cs_text file; /* that the case names as its output */
    const char *file_name;
    const cs_text *printed; /* where its figures are; NULL if that file was not written */
} grade_run;

/* `trace` is the case's own, or a part of it. Free the run even on failure. */
bool grade_run_case(grade_attempt *attempt, const grade_case *own, const cs_text *trace,
                    grade_run *run, cs_error *error);
void grade_run_free(grade_run *run);
