/* Whose each folder of Gradescope's "Export Submissions" is. */
#pragma once

#include "grade/class/roster.h"

#define GRADE_GRADESCOPE_METADATA "submission_metadata.yml"

/* Called for each member of a group. The student has a name and aliases, but no id. */
typedef bool grade_submitter_visitor(void *context, const char *entry, const grade_student *student,
                                     cs_error *error);

/* `name` is for messages. */
bool grade_read_submitters(const char *path, const char *name, grade_submitter_visitor *visit,
                           void *context, cs_error *error);
