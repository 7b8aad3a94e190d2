/* Marking a class's download, several submissions at a time, into a gradebook. */
#pragma once

#include "grade/assignment.h"
#include "grade/class/roster.h"

typedef struct {
    const grade_assignment *assignment;
    grade_hidden_paths *hidden; /* what is unpacked is added to it */
    const char *download;       /* a folder or an archive */
    const char *output;         /* or NULL */
    const char *feedback;       /* a folder for each student's report, or NULL */
    const grade_roster *roster; /* may be empty */
    size_t jobs;
    bool as_json;
    int system; /* that will import it, among grade_import_names; or -1 */
} grade_class;

/* The gradebook goes to the output, or else to `printed`. What goes wrong with one submission is a
 * note on its row. `is_full` says whether everyone has full marks. */
bool grade_mark_class(const grade_class *all, cs_text *printed, bool *is_full, cs_error *error);
