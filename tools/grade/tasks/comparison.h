/* Judging what a student's simulator printed. */
#pragma once

#include "grade/tasks/figure.h"

typedef struct {
    double right, all; /* by weight */
    size_t wrong, missing;
    size_t first_wrong; /* of the figures */
} grade_comparison;

/* `machine` has the right values, or is NULL for those that the figures hold. `out` gets a line for
 * each difference, and may be NULL. */
grade_comparison grade_compare(grade_figures figures, const cs_machine *machine,
                               const cs_text *output, cs_text *out);
