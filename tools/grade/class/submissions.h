/* Finding the files of a submission, and its student, when they are not named as was asked. */
#pragma once

#include "grade/class/roster.h"
#include "grade/marking.h"

/* Sets the attempt's folder and the names of its files, or else its obstacle. */
void grade_find_files(grade_attempt *attempt);

/* Where the submission has one of its task's files. */
grade_path grade_handed_in(const grade_attempt *attempt, const char *name);

/* Reads the sheet of a task of questions into the attempt's answers. */
bool grade_read_sheet(grade_attempt *attempt, cs_error *why);

/* Case does not matter, nor do the zeros that a spreadsheet drops. */
bool grade_is_same_id(const char *one, const char *other);

/* Whose is the submission at `path`, whose `name` is no id of the roster? The id is empty if that
 * is not obvious. The roster may be empty. */
grade_student grade_find_owner(const grade_assignment *assignment, const grade_roster *roster,
                               const char *path, const char *name);
