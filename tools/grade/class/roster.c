#include "grade/class/roster.h"

#include "base/csv.h"
#include "base/word_list.h"
#include "grade/text_cleanup.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { MOST_FIELDS = 256, MOST_TITLE_ROWS = 10, ABSENT = -1 };
enum { ID, NAME, FIRST_NAME, LAST_NAME, ROLES };

/* In lower case, with letters only. The earlier heading wins. */
static const char *const *const headings[ROLES] = {
    (const char *const[]){"id", "sid", "studentid", "idnumber", "studentnumber", "uid", "username",
                          "login", "netid", "email", "emailaddress", NULL},
    (const char *const[]){"name", "fullname", "studentname", "student", NULL},
    (const char *const[]){"firstname", "givenname", NULL},
    (const char *const[]){"lastname", "surname", "familyname", NULL},
};

typedef struct {
    cs_span rest;
    char separator;
    unsigned line, lines_taken;
    cs_span fields[MOST_FIELDS];
    int count; /* up to the last that is not empty; -1 if a quote is never closed */
} rows;

static bool next_row(rows *in) {
    const char *start = in->rest.at;
    in->line = in->lines_taken + 1;
    in->count = cs_csv_row(&in->rest, in->separator, false, in->fields, MOST_FIELDS);
    in->count = in->count < MOST_FIELDS ? in->count : MOST_FIELDS;
    while (in->count > 0 && !cs_span_length(in->fields[in->count - 1])) {
        in->count--;
    }
    in->lines_taken += (unsigned)cs_span_count((cs_span){start, in->rest.at}, '\n');
    return in->rest.at > start;
}

static int column_of(const rows *in, unsigned role) {
    int best = ABSENT;
    int best_rank = MOST_FIELDS;
    for (int column = 0; column < in->count; column++) {
        char letters[32] = "";
        size_t length = 0;
        for (const char *at = in->fields[column].at;
             at < in->fields[column].end && length + 1 < sizeof letters; at++) {
            letters[length] = *at;
            length += !strchr(" _-.", *at);
        }
        letters[length] = '\0';
        int rank = cs_word_index(letters, headings[role]);
        if (rank >= 0 && rank < best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

/* It leaves `in` at the heading. */
static bool find_heading(cs_span text, rows *in, char separator) {
    *in = (rows){text, separator};
    for (unsigned row = 0; row < MOST_TITLE_ROWS && next_row(in); row++) {
        if (column_of(in, ID) != ABSENT) {
            return true;
        }
    }
    return false;
}

bool grade_check_id(const char *id, cs_error *error) {
    bool ok = isalnum((unsigned char)*id) && strlen(id) < sizeof((grade_student){0}.id);
    for (const char *at = id; ok && *at; at++) {
        ok = isalnum((unsigned char)*at) || strchr("._@+-", *at);
    }
    bool is_rounded = ok && isdigit((unsigned char)*id) && strstr(id, "E+");
    return (ok && !is_rounded) ||
           CS_FAIL(error,
                   is_rounded ? "a spreadsheet has rounded the id '%s'; format its column as text"
                              : "the id '%s' must be up to 95 letters, digits and ._@+-",
                   cs_excerpt_string(id).text);
}

static cs_string field_at(const rows *in, int column) {
    return column != ABSENT && column < in->count ? cs_csv_string(in->fields[column])
                                                  : cs_string_of("%s", "");
}

static bool add_student(const rows *in, const int *columns, grade_roster *roster, cs_error *error) {
    cs_string typed = field_at(in, columns[ID]);
    const char *id = typed.text;
    if (in->count < 0) {
        return CS_FAIL(error, "a quotation mark is never closed");
    }
    if (!grade_check_id(id, error)) {
        return false;
    }
    for (size_t i = 0; i < roster->count; i++) {
        if (strcasecmp(roster->students[i].id, id) == 0) {
            return CS_FAIL(error, "the id '%s' is repeated", id);
        }
    }
    if (roster->count == GRADE_MOST_STUDENTS) {
        return CS_FAIL(error, "there are more than the limit of 10,000 students");
    }
    grade_student *student = &roster->students[roster->count++];
    cs_auto_text name = {0};
    (void)snprintf(student->id, sizeof student->id, "%.95s", id);
    typed = columns[NAME] != ABSENT ? field_at(in, columns[NAME])
                                    : cs_string_of("%s %s", field_at(in, columns[FIRST_NAME]).text,
                                                   field_at(in, columns[LAST_NAME]).text);
    const char *given = grade_trim(typed.text);
    grade_add_clean(&name, given, strlen(given), sizeof student->name - 1);
    (void)snprintf(student->name, sizeof student->name, "%s", cs_text_string(&name));
    return true;
}

static bool read_rows(cs_span text, const char *path, grade_roster *roster, cs_error *error) {
    int columns[ROLES] = {0, ABSENT, ABSENT, ABSENT};
    const char *separator = ",;\t|";
    rows in;
    while (*separator && !find_heading(text, &in, *separator)) {
        separator++;
    }
    for (unsigned role = 0; *separator && role < ROLES; role++) {
        columns[role] = column_of(&in, role);
    }
    int width = *separator ? in.count : 1;
    if (!*separator) {
        in = (rows){text, ','};
    }
    while (next_row(&in)) {
        if (in.count == 0 || *field_at(&in, 0).text == '#') {
            continue;
        }
        if (in.count > width) {
            return CS_FAIL(error, "%s:%u: %s", path, in.line,
                           *separator
                               ? "the row has more fields than the heading; put quotes round "
                                 "a name that has a comma"
                               : "give one id on each line, or a heading such as 'id,name'");
        }
        if (!add_student(&in, columns, roster, error)) {
            return CS_REWORD(error, "%s:%u: %s", path, in.line, error->message);
        }
    }
    return roster->count || CS_FAIL(error, "%s: there is no student in it", path);
}

bool grade_parse_roster(const char *bytes, size_t length, const char *path, grade_roster *roster,
                        cs_error *error) {
    cs_auto_text text = {0};
    roster->students = calloc(cs_min(length / 2 + 1, GRADE_MOST_STUDENTS), sizeof(grade_student));
    return (cs_decode_text(bytes, length, &text) ||
            CS_FAIL(error, "%s: this is not text; save the roster as CSV", path)) &&
           ((roster->students && !text.failed) || CS_OUT_OF_MEMORY(error)) &&
           read_rows((cs_span){text.bytes, text.bytes + text.length}, path, roster, error);
}

bool grade_read_roster(const char *path, grade_roster *roster, cs_error *error) {
    cs_auto_text file = {0};
    return cs_text_read_file(&file, path, GRADE_MOST_ROSTER_BYTES, error) &&
           grade_parse_roster(cs_text_string(&file), file.length, path, roster, error);
}

void grade_roster_free(grade_roster *roster) {
    free(roster->students);
    *roster = (grade_roster){0};
}
