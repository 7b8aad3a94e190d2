/* A student's answer sheet: lines such as "2.tag: 0CE7" and "3.1 (R 0x40): 2 | miss". */
#pragma once

#include "base/text_buffer.h"

enum { GRADE_MOST_SHEET_BYTES = 1 << 18, GRADE_MOST_ENTRIES = 4096, GRADE_MOST_COLUMNS = 24 };

typedef struct {
    char key[48]; /* in lower case, with _ between words */
    const char *value;
    unsigned line;
    unsigned rival; /* a line that gives it another value, or 0 */
    bool used;
} grade_entry;

/* Start it as {0}. */
typedef struct {
    cs_text text;
    grade_entry *entries;
    size_t count;
    cs_text remarks; /* on the lines that could not be read */
} grade_answers;

/* `name` is for messages. Free the answers even on failure. */
bool grade_parse_answers(const char *bytes, size_t length, const char *name, grade_answers *answers,
                         cs_error *error);
void grade_answers_free(grade_answers *answers);

/* Marks it as used. NULL if the sheet gives it no value. */
const grade_entry *grade_find_entry(grade_answers *answers, const char *key);

/* Cuts a row into its cells, in place, and gives how many it has. Only `columns` are stored. */
size_t grade_split_row(char *row, size_t columns, const char **cells);
