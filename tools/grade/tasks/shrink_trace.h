/* Cuts lines from a trace for as long as it still shows a fault. */
#pragma once

#include "base/text_buffer.h"

typedef enum { GRADE_FAULT_GONE, GRADE_FAULT_SHOWS, GRADE_GIVE_UP } grade_trial_outcome;
typedef grade_trial_outcome grade_trial(void *context, const cs_text *trace);

/* Every line of the trace ends with a line feed, and its first `kept` lines are never cut. Unless
 * the trial gives up, no one line of what is left can be spared. */
void grade_shrink(cs_text *trace, size_t kept, grade_trial *trial, void *context);
