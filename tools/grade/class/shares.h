/* Parting the machine among submissions that are marked at once, so that none can starve another.
 */
#pragma once

#include "grade/assignment.h"

/* At most `wanted`, and no more than the scratch disk holds when each passes its limit. */
size_t grade_room_for_jobs(const grade_assignment *assignment, size_t wanted);

/* Keeps this process, and all that it starts, to its own share of the processors. */
void grade_take_processors(size_t job, size_t jobs);
