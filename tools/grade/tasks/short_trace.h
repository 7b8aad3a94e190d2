/* Feedback for a simulator that counts wrongly: the shortest trace on which it still does. */
#pragma once

#include "grade/marking.h"
#include "grade/tasks/simulator_case.h"

/* Adds a trace on which this figure is still wrong, and our steps for it, for the first two cases
 * of a task that allow it. It takes none of the submission's time. */
bool grade_show_short_trace(grade_attempt *attempt, const grade_case *own, size_t figure,
                            cs_text *out, cs_error *error);
