#include "grade/class/roster.h"

#include "base/csv.h"
#include "cli/console.h"
#include "grade/text_cleanup.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { MOST_FIELDS = 256, MOST_TITLE_ROWS = 10, ABSENT = -1 };
enum { NAME = GRADE_ALIASES, FIRST_NAME, LAST_NAME, ROLE, ROLES };

/* Headings are in lower case, with letters only, and the earlier wins. Questions are drawn by id,
 * so the order of these must never change. */
#define USUAL_IDS                                                                                  \
    "id", "sid", "studentid", "idnumber", "studentnumber", "uid", "username", "login", "netid",    \
        "email", "emailaddress"
static const char *const usual_ids[] = {USUAL_IDS, NULL};
static const char *const all_ids[] = {USUAL_IDS,    "orgdefinedid", "sisuserid",
                                      "sisloginid", "loginid",      NULL};

static const char *const *const headings[ROLES] = {
    [GRADE_ID_NUMBER] = (const char *const[]){"sisuserid", "orgdefinedid", "sid", "studentid",
                                              "idnumber", "studentnumber", NULL},
    [GRADE_LOGIN] =
        (const char *const[]){"sisloginid", "username", "login", "loginid", "netid", NULL},
    [GRADE_EMAIL] = (const char *const[]){"email", "emailaddress", NULL},
    [GRADE_CANVAS_ID] = (const char *const[]){"id", NULL},
    [GRADE_PARTICIPANT] = (const char *const[]){"identifier", NULL},
    [NAME] = (const char *const[]){"name", "fullname", "studentname", "student", NULL},
    [FIRST_NAME] = (const char *const[]){"firstname", "givenname", NULL},
    [LAST_NAME] = (const char *const[]){"lastname", "surname", "familyname", NULL},
    [ROLE] = (const char *const[]){"role", "roles", NULL},
};

typedef struct {
    cs_span rest;
    char separator;
    unsigned line, lines_taken;
    cs_span fields[MOST_FIELDS];
    int count; /* up to the last that is not empty; -1 if a quote is never closed */
} rows;

typedef struct {
    int width;
    int ids[CS_COUNT_OF(all_ids)]; /* a student's id is in the first of these that has one */
    int columns[ROLES];
    bool has_heading;
    bool has_hashes; /* Brightspace puts # before ids; elsewhere it starts a comment */
} layout;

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

static cs_string field_at(const rows *in, int column) {
    return column != ABSENT && column < in->count ? cs_csv_string(in->fields[column])
                                                  : cs_string_of("%s", "");
}

/* Where the field is among the words, whatever its blanks and dashes; or -1. */
static int rank_of(cs_span field, const char *const *words) {
    char letters[32] = "";
    size_t length = 0;
    for (const char *at = field.at; at < field.end && length + 1 < sizeof letters; at++) {
        letters[length] = *at;
        length += !strchr(" _-.", *at);
    }
    letters[length] = '\0';
    return cs_word_index(letters, words);
}

static int column_of(const rows *in, const char *const *words) {
    int best = ABSENT;
    int best_rank = MOST_FIELDS;
    for (int column = 0; column < in->count; column++) {
        int rank = rank_of(in->fields[column], words);
        if (rank >= 0 && rank < best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

static int column_named(const rows *in, const char *heading) {
    return column_of(in, (const char *const[]){heading, NULL});
}

/* It leaves `in` at the heading. */
static bool find_heading(cs_span text, rows *in, const char *const *ids) {
    for (const char *separator = ",;\t|"; *separator; separator++) {
        *in = (rows){text, *separator};
        for (unsigned row = 0; row < MOST_TITLE_ROWS && next_row(in); row++) {
            if (column_of(in, ids) != ABSENT) {
                return true;
            }
        }
    }
    return false;
}

/* Its importer too knows a file by how the heading starts. */
static bool is_canvas_heading(const rows *in) {
    return (column_named(in, "student") == 0 && column_named(in, "id") == 1) ||
           column_named(in, "sisloginid") != ABSENT;
}

static layout read_heading(cs_span text, rows *in) {
    layout table = {1, .has_heading =
                           find_heading(text, in, usual_ids) || find_heading(text, in, all_ids)};
    if (!table.has_heading) {
        *in = (rows){text, ','};
    }
    for (unsigned role = 0; role < ROLES; role++) {
        table.columns[role] = column_of(in, headings[role]);
    }
    for (size_t i = 0; i < CS_COUNT_OF(table.ids); i++) {
        table.ids[i] = all_ids[i] ? column_named(in, all_ids[i]) : table.has_heading ? ABSENT : 0;
    }
    table.columns[GRADE_CANVAS_ID] =
        is_canvas_heading(in) ? table.columns[GRADE_CANVAS_ID] : ABSENT;
    table.width = table.has_heading ? in->count : 1;
    table.has_hashes = column_named(in, "orgdefinedid") != ABSENT ||
                       column_named(in, "endoflineindicator") != ABSENT;
    return table;
}

bool grade_check_id(const char *id, cs_error *error) {
    bool ok = isalnum((unsigned char)*id) && strlen(id) < sizeof((grade_student){0}.id);
    for (const char *at = id; ok && *at; at++) {
        ok =
            isalnum((unsigned char)*at) || strchr("._@+-", *at) || (*at == '\'' && strchr(at, '@'));
    }
    bool is_rounded = ok && isdigit((unsigned char)*id) && strstr(id, "E+");
    return (ok && !is_rounded) ||
           CS_FAIL(error,
                   is_rounded ? "a spreadsheet has rounded the id '%s'; format its column as text"
                              : "the id '%s' must be up to 95 letters, digits and ._@+-",
                   cs_excerpt_string(id).text);
}

bool grade_is_same_id(const char *one, const char *other) {
    return strcasecmp(one + strspn(one, "0"), other + strspn(other, "0")) == 0;
}

/* The sum over every rotation of its letters, so that either name may come first. */
uint64_t grade_name_key(const char *name) {
    enum { LONGEST = sizeof((grade_student){0}.name) };
    char letters[2 * LONGEST];
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at && length < LONGEST; at++) {
        bool is_accented_capital = length && letters[length - 1] == '\xC3' && *at < 0x9F;
        if (isalnum(*at) || *at >= 0x80) {
            letters[length++] = (char)(is_accented_capital ? *at + ('a' - 'A') : tolower(*at));
        }
    }
    memcpy(letters + length, letters, length);
    uint64_t key = 0;
    for (size_t i = 0; i < length; i++) {
        key += cs_hash_bytes(letters + i, length);
    }
    return key;
}

const grade_student *grade_student_with_id(const grade_roster *roster, const char *id) {
    for (size_t i = 0; i < roster->count; i++) {
        if (strcasecmp(roster->students[i].id, id) == 0) {
            return &roster->students[i];
        }
    }
    return NULL;
}

static cs_string id_at(const rows *in, const layout *table, int column) {
    cs_string field = field_at(in, column);
    return table->has_hashes && *field.text == '#' ? cs_string_of("%s", field.text + 1) : field;
}

/* Each student falls back alone, so that one who joins without a number changes no other's id. */
static cs_string id_of(const rows *in, const layout *table) {
    cs_string id = {""};
    for (size_t i = 0; !*id.text && i < CS_COUNT_OF(table->ids); i++) {
        id = id_at(in, table, table->ids[i]);
    }
    return id;
}

static void read_student(const rows *in, const layout *table, grade_student *student) {
    const int *columns = table->columns;
    cs_auto_text name = {0};
    cs_string typed = columns[NAME] != ABSENT
                          ? field_at(in, columns[NAME])
                          : cs_string_of("%s %s", field_at(in, columns[FIRST_NAME]).text,
                                         field_at(in, columns[LAST_NAME]).text);
    const char *given = grade_trim(typed.text);
    grade_add_clean(&name, given, strlen(given), sizeof student->name - 1);
    (void)snprintf(student->name, sizeof student->name, "%s", cs_text_string(&name));
    student->name_key = grade_name_key(student->name);
    for (unsigned alias = 0; alias < GRADE_ALIASES; alias++) {
        typed = id_at(in, table, columns[alias]);
        /* Moodle's grading worksheet has "Participant 123", in the site's language. */
        given = alias == GRADE_PARTICIPANT && strrchr(typed.text, ' ')
                    ? strrchr(typed.text, ' ') + 1
                    : typed.text;
        (void)snprintf(student->aliases[alias], sizeof student->aliases[alias], "%.95s", given);
    }
}

static bool is_staff(const rows *in, const layout *table) {
    static const char *const staff[] = {
        "instructor", "teacher",  "ta",      "teachingassistant", "noneditingteacher", "reader",
        "grader",     "designer", "manager", "observer",          "lecturer",          NULL};
    return rank_of(cs_span_of(field_at(in, table->columns[ROLE]).text), staff) >= 0;
}

/* Canvas makes one for each course whose student view has been used. */
static bool is_test_student(const grade_student *student) {
    static const char *const names[] = {"Student, Test", "Test Student", NULL};
    return *student->aliases[GRADE_CANVAS_ID] && !*student->aliases[GRADE_ID_NUMBER] &&
           cs_word_index(student->name, names) >= 0;
}

static bool add_student(const rows *in, const layout *table, grade_roster *roster,
                        cs_error *error) {
    cs_string id = id_of(in, table);
    grade_student student = {0};
    if (in->count < 0) {
        return CS_FAIL(error, "a quotation mark is never closed");
    }
    read_student(in, table, &student);
    if (is_staff(in, table) || is_test_student(&student)) {
        roster->others++;
        return true;
    }
    if (!*id.text) {
        return CS_FAIL(error, "the row has no id");
    }
    if (!grade_check_id(id.text, error)) {
        return false;
    }
    if (grade_student_with_id(roster, id.text)) {
        return CS_FAIL(error, "the id '%s' is repeated", id.text);
    }
    if (roster->count == GRADE_MOST_STUDENTS) {
        return CS_FAIL(error, "there are more than the limit of 10,000 students");
    }
    (void)snprintf(student.id, sizeof student.id, "%.95s", id.text);
    roster->students[roster->count++] = student;
    return true;
}

static void add_fields(const rows *in, cs_words *fields) {
    for (int i = 0; i < in->count; i++) {
        cs_words_add(fields, field_at(in, i).text);
    }
}

/* Under its heading, Canvas says which marks are posted by hand, and then their points. */
static bool is_about_columns(const rows *in, const layout *table, grade_roster *roster) {
    const int *columns = table->columns;
    cs_string name = field_at(in, columns[columns[NAME] != ABSENT ? NAME : LAST_NAME]);
    if (columns[GRADE_CANVAS_ID] == ABSENT || roster->count || in->count < 0 ||
        *id_of(in, table).text) {
        return false;
    }
    bool has_points = strcasecmp(name.text, "Points Possible") == 0;
    if (has_points) {
        add_fields(in, &roster->maxima);
    }
    return has_points || !*name.text;
}

static bool read_rows(cs_span text, const char *path, grade_roster *roster, cs_error *error) {
    rows in;
    layout table = read_heading(text, &in);
    add_fields(&in, &roster->headings);
    while (next_row(&in)) {
        cs_string first = field_at(&in, 0);
        bool is_comment =
            *first.text == '#' && (!table.has_hashes || in.count == 1 || first.text[1] == ' ');
        if (in.count == 0 || is_comment || is_about_columns(&in, &table, roster)) {
            continue;
        }
        if (in.count > table.width) {
            return CS_FAIL(error, "%s:%u: %s", path, in.line,
                           table.has_heading
                               ? "the row has more fields than the heading; put quotes round "
                                 "a name that has a comma"
                               : "give one id on each line, or a heading such as 'id,name'");
        }
        if (!add_student(&in, &table, roster, error)) {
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
    bool ok = cs_text_read_file(&file, path, GRADE_MOST_ROSTER_BYTES, error) &&
              grade_parse_roster(cs_text_string(&file), file.length, path, roster, error);
    if (ok && roster->others) {
        cli_note("%s: left out %zu row%s of staff or test students", path, roster->others,
                 cs_plural(roster->others));
    }
    return ok;
}

void grade_roster_free(grade_roster *roster) {
    free(roster->students);
    cs_words_free(&roster->headings);
    cs_words_free(&roster->maxima);
    *roster = (grade_roster){0};
}
