/* The students of a class, from a list, a spreadsheet's CSV, or a learning system's export. */
#pragma once

#include "base/text_buffer.h"
#include "base/word_list.h"

enum { GRADE_MOST_STUDENTS = 10000, GRADE_MOST_ROSTER_BYTES = 1 << 23 };

/* What else a student may be known by. The last two are Canvas's and Moodle's own numbers. */
typedef enum {
    GRADE_ID_NUMBER,
    GRADE_LOGIN,
    GRADE_EMAIL,
    GRADE_CANVAS_ID,
    GRADE_PARTICIPANT,
    GRADE_ALIASES
} grade_alias;

typedef struct {
    char id[96], name[160];
    char aliases[GRADE_ALIASES][96]; /* each may be empty */
    uint64_t name_key;
} grade_student;

/* Start it as {0}. */
typedef struct {
    grade_student *students;
    size_t count;
    size_t others;             /* staff and test students, who are left out */
    cs_words headings, maxima; /* its columns, and their points where Canvas gives them */
} grade_roster;

/* `path` is for messages. Free the roster even on failure. */
bool grade_parse_roster(const char *bytes, size_t length, const char *path, grade_roster *roster,
                        cs_error *error);
bool grade_read_roster(const char *path, grade_roster *roster, cs_error *error);
void grade_roster_free(grade_roster *roster);

/* An id names files, so it has only letters and digits, and ._@+- after the first; and an
 * address may have apostrophes. */
bool grade_check_id(const char *id, cs_error *error);

/* Case does not matter, nor do the zeros that a spreadsheet drops. */
bool grade_is_same_id(const char *one, const char *other);

/* The same for "Ana Alpha", "Alpha, Ana" and Canvas's "alphaana". 0 if it has no letter. */
uint64_t grade_name_key(const char *name);

/* The student with just this id, in any case; or NULL. */
const grade_student *grade_student_with_id(const grade_roster *roster, const char *id);
