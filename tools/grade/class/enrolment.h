/* Giving each student, and each hand-in that is no student's, a row of the gradebook. */
#pragma once

#include "grade/class/gradebook.h"

/* The hand-ins must outlast the gradebook. */
bool grade_enrol(grade_gradebook *book, const grade_handins *handins, cs_error *error);
