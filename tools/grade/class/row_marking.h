/* Marking the rows of a gradebook in workers. */
#pragma once

#include "grade/class/class.h"
#include "grade/class/gradebook.h"

/* Sets the claim of each hand-in whose owner may depend on it. */
void grade_read_claims(const grade_class *all, const grade_staging *staging,
                       grade_handins *handins);

/* Sets each row's scores and feedback. It fails only for a fault in the assignment. */
bool grade_mark_rows(const grade_class *all, const grade_staging *staging, grade_gradebook *book,
                     cs_error *error);
