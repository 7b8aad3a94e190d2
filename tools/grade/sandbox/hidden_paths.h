/* Deciding what students' programs must be kept from. */
#pragma once

#include "grade/assignment.h"

/* Adds a file or a folder, if it is there. `path` may be NULL. */
void grade_keep_secret(grade_hidden_paths *hidden, const char *path);

/* Adds the assignment and every copy of cachesim that it can find, and tries the sandbox out.
 * `results` is the file that will be written, or NULL. */
bool grade_find_hidden_paths(grade_hidden_paths *hidden, const grade_assignment *assignment,
                             const char *results, cs_error *error);

/* The file that we are running from; empty if the system does not say. */
grade_path grade_own_path(void);
