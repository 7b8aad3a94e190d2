/* What the tasks that run a student's code have in common. */
#pragma once

#include "grade/marking.h"

#define GRADE_PROGRAM_FIELDS                                                                       \
    GRADE_KEY("kind"), {CS_FIELD("name", CS_WORDS, grade_task, name)}, GRADE_KEY("files"),         \
        GRADE_KEY("also"), GRADE_KEY("folder"), GRADE_KEY("provide"), GRADE_KEY("limits"),         \
        GRADE_KEY("machine"), GRADE_KEY("cases")

#define GRADE_CASE_FIELDS                                                                          \
    GRADE_KEY("name"), GRADE_KEY("points"), {CS_FIELD("hidden", CS_FLAG, grade_test, hidden)},     \
        GRADE_KEY("machine")

/* Reads those keys of a task. Its limits must hold their defaults. */
bool grade_read_program(grade_task *task, cs_error *error);

/* The task's own, or more. */
grade_limits grade_limits_for_building(const grade_task *task);

/* Opens the attempt's sandbox, puts the files in it, and builds them if the task says how. */
bool grade_prepare_program(grade_attempt *attempt, cs_error *error);

/* Runs a job in the attempt's sandbox. A tool that cannot be started is not the student's fault. */
bool grade_run_program(grade_attempt *attempt, const grade_job *job, grade_outcome *outcome,
                       cs_error *error);

/* "SUBJECT ran past the limit of 2 seconds of CPU time.", and what it printed. */
void grade_describe_ending(const char *subject, const grade_outcome *outcome,
                           const grade_limits *limits, cs_text *out);

/* Tells the lecturer of a run that crashed or was stopped. */
void grade_report_ending(grade_attempt *attempt, const grade_outcome *outcome,
                         const grade_limits *limits);

void grade_show_command(const cs_words *command, cs_text *out);
