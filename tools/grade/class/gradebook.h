/* Marking a folder of submissions, several at a time, into a gradebook. */
#pragma once

#include "grade/class/roster.h"
#include "grade/platforms/results.h"

typedef struct {
    const grade_assignment *assignment;
    const grade_hidden_paths *hidden;
    const char *folder;
    const char *feedback;       /* a folder for each student's report, or NULL */
    const grade_roster *roster; /* may be empty */
    size_t jobs;
    bool as_json;
} grade_class;

/* `is_full` says whether everyone has full marks. */
bool grade_mark_class(const grade_class *all, cs_text *gradebook, bool *is_full, cs_error *error);
