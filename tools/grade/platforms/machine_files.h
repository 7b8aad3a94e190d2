/* The config and protocol files that an assignment's machines are read from. */
#pragma once

#include "grade/assignment.h"

/* Adds the name of each within the assignment's folder. Fails on one that would not be found if
 * that folder were moved to another system. */
bool grade_list_machine_files(const grade_assignment *assignment, cs_words *names, cs_error *error);
