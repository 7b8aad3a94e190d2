/* Finding a task's files among all that a student handed in. */
#pragma once

#include "grade/marking.h"

/* Sets the attempt's listing, its folder and its files, or else its obstacle. */
void grade_find_files(grade_attempt *attempt);

/* The name that the task's `also` lets a listed file have in the sandbox, or NULL. */
const char *grade_name_as_extra(const grade_task *task, cs_span folder,
                                const grade_listed_file *file);

/* Reads one of the attempt's files. If it cannot be had, the attempt is withheld. */
bool grade_read_handed_in(grade_attempt *attempt, const grade_listed_file *file, size_t limit,
                          cs_text *contents, cs_error *why);

/* Reads the sheet of a task of questions into the attempt's answers. */
bool grade_read_sheet(grade_attempt *attempt, cs_error *why);
