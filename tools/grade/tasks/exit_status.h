/* How a case's program must end: the key `status`. */
#pragma once

#include "grade/assignment.h"

enum { GRADE_ANY_STATUS = -1, GRADE_ANY_FAILURE = -2, GRADE_ANY_ENDING = -3 };

typedef struct {
    int code;           /* to exit with, or one of those */
    bool needs_message; /* on standard error */
} grade_status;

bool grade_read_status(const cs_node *map, grade_status *status, cs_error *error);

/* Whether the case itself asks for a failure, whatever its task does. */
bool grade_must_fail(const grade_test *test);

/* `out` is told what was wanted, if it is not that. */
bool grade_ends_rightly(grade_status status, const grade_outcome *outcome, cs_text *out);
