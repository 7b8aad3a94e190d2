/* What quiz shares with the marking of answers. */
#pragma once

#include "grade/marking.h"
#include "grade/quiz/question.h"

/* A test's question as this student has it, or NULL. One that is drawn is put in `own`, which
 * starts as {0}, and must be freed. */
const grade_question *grade_question_for(const grade_test *test, const char *student, bool explains,
                                         grade_question *own, cs_error *error);

/* What starts a line of the answer sheet: "2.tag" for a cell, or "3.1" for a table's row. */
cs_string grade_line_key(const grade_test *test, const grade_question *question, size_t row,
                         size_t column);

/* A sheet's `paper:` line, which tells one draw of a task from another. Start it as {0}, and add
 * each question in turn; it stays so if none is drawn. */
void grade_add_to_stamp(grade_stamp *stamp, const grade_test *test, const grade_question *question);
cs_string grade_show_stamp(grade_stamp stamp);
