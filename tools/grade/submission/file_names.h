/* What the name of a student's file or folder says of it. */
#pragma once

#include "grade/assignment.h"

/* Whether the text has these bytes, in any case, with no letter or digit on either side. */
bool grade_has_piece(const char *text, const char *piece, size_t length);

/* my-answers.txt is like answers.txt; x.h is unlike x.c. */
bool grade_is_like(const char *name, const char *wanted);

/* As systems rename a copy: Answers.txt, answers (1).txt, answers-2.txt or answers.txt.txt. */
bool grade_is_copy_name(const char *name, const char *wanted);

bool grade_has_same_ending(const char *name, const char *wanted);
bool grade_is_text_name(const char *name);
bool grade_is_document_name(const char *name); /* a report or a picture, which nothing can mark */
bool grade_is_archive_name(const char *name);

/* Without its ending, which for a compressed tar has two parts. */
size_t grade_stem_length(const char *name);

/* Whether some task asks for a file of this name, or provides one. */
bool grade_is_named(const grade_assignment *assignment, const char *name);

/* Whether one of the task's `also` matches. */
bool grade_is_allowed(const grade_task *task, const char *name);

/* The length of the path up to the end of the first part that tools made and students did not,
 * such as .git or venv; or 0. One that the assignment mentions does not count. */
size_t grade_stray_length(const grade_assignment *assignment, const char *path);

/* Less its .gz or the like. */
cs_string grade_unpacked_name(const char *name);
