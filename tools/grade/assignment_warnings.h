/* What a lecturer should hear about an assignment that is valid, but unwise. Each adds lines. */
#pragma once

#include "grade/assignment.h"

void grade_warn_of_secret(const grade_assignment *assignment, cs_text *out);
void grade_warn_of_compilers(const grade_assignment *assignment, cs_text *out);

/* Of what a bundle installs unasked, and of tools whose packages it does not know. */
void grade_warn_of_packages(const grade_assignment *assignment, cs_text *out);
