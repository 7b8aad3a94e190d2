/* The zip that Gradescope builds an autograder from. */
#pragma once

#include "grade/assignment.h"

bool grade_write_bundle(const grade_assignment *assignment, const char *path, cs_error *error);
