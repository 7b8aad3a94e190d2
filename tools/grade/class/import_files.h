/* Gradebooks that Canvas, Moodle and Brightspace import. An empty cell would erase a mark there, so
 * a student who has none has no row. */
#pragma once

#include "grade/class/gradebook.h"

extern const char *const grade_import_names[];

/* Fails if the roster lacks what the system knows its students by. */
bool grade_check_import(int system, const grade_roster *roster, const char *path, cs_error *error);

void grade_write_import(int system, const grade_gradebook *book, cs_text *out);

/* Says who is left out, and whether the system has other points for the assignment. */
void grade_comment_on_import(const grade_gradebook *book, cs_text *notes);
