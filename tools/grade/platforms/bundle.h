/* The zip that Gradescope builds an autograder from. */
#ifndef GRADE_PLATFORMS_BUNDLE_H
#define GRADE_PLATFORMS_BUNDLE_H

#include "grade/assignment.h"

bool grade_write_bundle(const grade_assignment *assignment, const char *path, cs_error *error);

#endif
