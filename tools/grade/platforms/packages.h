/* What apt must install for an assignment's programs to build and run. */
#pragma once

#include "grade/assignment.h"

/* Adds the packages that its commands and files imply, and each program whose package we do not
 * know to `unknown`. */
void grade_imply_packages(const grade_assignment *assignment, cs_words *packages,
                          cs_words *unknown);
