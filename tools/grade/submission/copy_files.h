/* Which of a submission's files reach its sandbox. */
#pragma once

#include "grade/marking.h"

/* The provided files, those that are asked for, and those that `also` allows. A submission that
 * cannot be used gets an obstacle. */
bool grade_copy_files(grade_attempt *attempt, cs_error *error);
