/* One student's questions, written out as a sheet, a key, a form to fill in, or for Moodle. */
#pragma once

#include "grade/class/roster.h"
#include "grade/tasks/answers_task.h"
#include "report/table.h"

/* Start it as {0}. */
typedef struct {
    const grade_assignment *assignment;
    const grade_student *student;                      /* whose id may be empty */
    const grade_question *questions[GRADE_MOST_TESTS]; /* NULL for a test that is a program's */
    grade_question own[GRADE_MOST_TESTS];
} grade_handout;

/* Free the handout even on failure. */
bool grade_make_handout(const grade_assignment *assignment, const grade_student *student,
                        grade_handout *handout, cs_error *error);
void grade_handout_free(grade_handout *handout);

/* A whole document, in Markdown or LaTeX. */
void grade_write_handout(const grade_handout *handout, cs_table_style style, bool is_key,
                         cs_text *out);

/* The file that a task asks for. */
void grade_write_form(const grade_handout *handout, const grade_task *task, bool is_key,
                      cs_text *out);

/* moodle.c: a category for each question, which holds each student's version of it. */
bool grade_write_moodle(const grade_assignment *assignment, const grade_roster *roster,
                        cs_text *out, cs_error *error);

/* Whether a file is one that grade_write_form wrote. */
bool grade_is_form(const char *path);
