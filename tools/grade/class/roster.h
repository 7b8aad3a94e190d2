/* The students of a class, from a list or from a spreadsheet's CSV. */
#pragma once

#include "base/text_buffer.h"

enum { GRADE_MOST_STUDENTS = 10000, GRADE_MOST_ROSTER_BYTES = 1 << 23 };

typedef struct {
    char id[96], name[160];
} grade_student;

/* Start it as {0}. */
typedef struct {
    grade_student *students;
    size_t count;
} grade_roster;

/* `path` is for messages. Free the roster even on failure. */
bool grade_parse_roster(const char *bytes, size_t length, const char *path, grade_roster *roster,
                        cs_error *error);
bool grade_read_roster(const char *path, grade_roster *roster, cs_error *error);
void grade_roster_free(grade_roster *roster);

/* An id names files, so it has only letters and digits, and ._@+- after the first. */
bool grade_check_id(const char *id, cs_error *error);
