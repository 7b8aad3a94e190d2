#include "grade/class/import_files.h"

#include "grade/platforms/results.h"

#include <math.h>
#include <strings.h>

enum { CANVAS, MOODLE, BRIGHTSPACE, PLAIN_ID = GRADE_ALIASES, NONE };

const char *const grade_import_names[] = {"canvas", "moodle", "brightspace", NULL};

#define POINTS_GRADE " Points Grade"

static const char *value_of(const grade_student *student, unsigned alias) {
    return alias == PLAIN_ID ? student->id : student->aliases[alias];
}

static size_t count_with(const grade_roster *roster, unsigned alias) {
    size_t count = 0;
    for (size_t i = 0; i < roster->count; i++) {
        count += *value_of(&roster->students[i], alias) != '\0';
    }
    return count;
}

/* Of a roster whose heading does not say what its ids are. */
static bool has_plain_id(const grade_student *student) {
    bool is_plain = true;
    for (unsigned alias = 0; alias < GRADE_ALIASES; alias++) {
        is_plain &= strcmp(student->id, student->aliases[alias]) != 0;
    }
    return is_plain;
}

/* Moodle gives the mark on a row with no id to the student of the row before, so the column must be
 * one that all have. Its addresses are unique unless a site says otherwise; its numbers need not
 * be. */
static unsigned moodle_key(const grade_roster *roster) {
    static const unsigned keys[] = {GRADE_LOGIN, GRADE_EMAIL, GRADE_ID_NUMBER};
    bool are_plain = true;
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        if (count_with(roster, keys[i]) == roster->count) {
            return keys[i];
        }
    }
    for (size_t i = 0; i < roster->count; i++) {
        are_plain &= has_plain_id(&roster->students[i]);
    }
    return are_plain ? PLAIN_ID : NONE;
}

bool grade_check_import(int system, const grade_roster *roster, const char *path, cs_error *error) {
    if (system == MOODLE && moodle_key(roster) == NONE) {
        return CS_FAIL(error,
                       "%s: Moodle needs a column of usernames, email addresses or ID numbers that "
                       "has no gaps",
                       path);
    }
    for (size_t i = 0; system == BRIGHTSPACE && i < roster->count; i++) {
        const grade_student *student = &roster->students[i];
        if (!*student->aliases[GRADE_ID_NUMBER] && !*student->aliases[GRADE_LOGIN]) {
            return CS_FAIL(error,
                           "%s: Brightspace needs a column headed OrgDefinedId or Username, and %s "
                           "has neither",
                           path, student->id);
        }
    }
    return true;
}

/* Of two hand-ins that earn different marks, a person must choose. */
static bool is_in_doubt(const grade_gradebook *book, const grade_row *row) {
    bool is_in_doubt = !grade_is_marked(row);
    for (const grade_row *other = book->rows + book->roster->count;
         other < book->rows + book->count; other++) {
        is_in_doubt |= other->first == row &&
                       (!grade_is_marked(other) || other->scores.score != row->scores.score);
    }
    return is_in_doubt;
}

/* The roster's column for this assignment, as in "Lab (123)" or "Lab Points Grade <...>"; or -1. */
static int column_for(const grade_gradebook *book) {
    const cs_words *headings = &book->roster->headings;
    size_t length = strlen(book->assignment->name);
    int found = -1;
    size_t count = 0;
    for (size_t i = 0; i < headings->count; i++) {
        const char *rest = headings->words[i];
        if (strncasecmp(rest, book->assignment->name, length) != 0) {
            continue;
        }
        rest += length;
        if (cs_starts_with(rest, POINTS_GRADE) ||
            (cs_starts_with(rest, " (") &&
             !strcmp(rest + 2 + strspn(rest + 2, "0123456789"), ")"))) {
            found = (int)i;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

/* Canvas takes any number under ID for one of its own, so no other may go there. */
static void add_canvas_ids(const grade_student *student, cs_table *table) {
    const char *number = student->aliases[GRADE_ID_NUMBER];
    const char *login = student->aliases[GRADE_LOGIN];
    const char *plain = has_plain_id(student) ? student->id : "";
    bool is_from_canvas = *student->aliases[GRADE_CANVAS_ID];
    cs_table_cell(table, student->name);
    cs_table_cell(table, student->aliases[GRADE_CANVAS_ID]);
    cs_table_cell(table, *number ? number : plain);
    cs_table_cell(table, *login || is_from_canvas ? login
                         : *plain                 ? plain
                                                  : student->aliases[GRADE_EMAIL]);
    cs_table_cell(table, "");
}

static cs_table start_table(int system, const grade_gradebook *book) {
    static const char *const moodle_headings[] = {[GRADE_ID_NUMBER] = "ID number",
                                                  [GRADE_LOGIN] = "Username",
                                                  [GRADE_EMAIL] = "Email address",
                                                  [PLAIN_ID] = "ID"};
    const grade_assignment *assignment = book->assignment;
    const grade_roster *roster = book->roster;
    int column = column_for(book);
    cs_table table = {0};
    if (system == CANVAS) {
        bool is_known = column >= 0 && cs_ends_with(roster->headings.words[column], ")");
        cs_table_cells(&table, "Student|ID|SIS User ID|SIS Login ID|Section");
        cs_table_cell(&table, is_known ? roster->headings.words[column] : assignment->name);
        cs_table_end_row(&table);
        cs_table_cells(&table, "Points Possible||||");
        cs_table_cell(&table, grade_show_points(assignment->points).text);
    } else if (system == MOODLE) {
        cs_table_cell(&table, moodle_headings[moodle_key(roster)]);
        cs_table_cell(&table, assignment->name);
    } else {
        cs_table_cells(&table, !count_with(roster, GRADE_ID_NUMBER) ? "Username"
                               : !count_with(roster, GRADE_LOGIN)   ? "OrgDefinedId"
                                                                    : "OrgDefinedId|Username");
        cs_table_printf(&table, "%s" POINTS_GRADE, assignment->name);
        cs_table_cell(&table, "End-of-Line Indicator");
    }
    return table;
}

void grade_write_import(int system, const grade_gradebook *book, cs_text *out) {
    const grade_roster *roster = book->roster;
    bool has_column[PLAIN_ID + 1] = {false};
    if (system == MOODLE) {
        has_column[moodle_key(roster)] = true;
    } else if (system == BRIGHTSPACE) {
        has_column[GRADE_ID_NUMBER] = count_with(roster, GRADE_ID_NUMBER);
        has_column[GRADE_LOGIN] = count_with(roster, GRADE_LOGIN);
    }
    cs_table table = start_table(system, book);
    for (const grade_row *row = book->rows; row < book->rows + roster->count; row++) {
        if (!row->handin || is_in_doubt(book, row)) {
            continue;
        }
        cs_table_end_row(&table);
        if (system == CANVAS) {
            add_canvas_ids(row->student, &table);
        }
        for (unsigned alias = 0; alias <= PLAIN_ID; alias++) {
            if (has_column[alias]) {
                const char *id = value_of(row->student, alias);
                cs_table_printf(&table, "%s%s", system == BRIGHTSPACE && *id ? "#" : "", id);
            }
        }
        cs_table_cell(&table, grade_show_points(row->scores.score).text);
        if (system == BRIGHTSPACE) {
            cs_table_cell(&table, "#");
        }
    }
    cs_table_write(&table, CS_AS_CSV, out);
}

static void compare_points(const grade_gradebook *book, cs_text *notes) {
    const grade_roster *roster = book->roster;
    int column = column_for(book);
    const char *heading = column < 0 ? "" : roster->headings.words[column];
    const char *given =
        strstr(heading, "MaxPoints:") ? strstr(heading, "MaxPoints:") + strlen("MaxPoints:")
        : column >= 0 && (size_t)column < roster->maxima.count ? roster->maxima.words[column]
                                                               : "";
    cs_string number = cs_string_of("%s", given);
    if (strchr(number.text, ',')) {
        *strchr(number.text, ',') = '.';
    }
    double points = strtod(number.text, NULL);
    if (points > 0 && fabs(points - book->assignment->points) >= 0.01) {
        cs_text_printf(notes, "the roster has '%s' out of %s, but these marks are out of %s\n",
                       cs_excerpt_string(heading).text, grade_show_points(points).text,
                       grade_show_points(book->assignment->points).text);
    }
}

static void list_ids(const char *who, const cs_words *ids, cs_text *notes) {
    if (ids->count) {
        cs_text_printf(notes, "the gradebook leaves out %zu %s:", ids->count, who);
        for (size_t i = 0; i < cs_min(ids->count, GRADE_MOST_LISTED); i++) {
            cs_text_printf(notes, "%s %s", i ? "," : "", cs_excerpt_string(ids->words[i]).text);
        }
        cs_text_add(notes, ids->count > GRADE_MOST_LISTED ? ", ...\n" : "\n");
    }
}

void grade_comment_on_import(const grade_gradebook *book, cs_text *notes) {
    cs_auto_words absent = {0};
    cs_auto_words doubtful = {0};
    for (const grade_row *row = book->rows; row < book->rows + book->count; row++) {
        if (row->student ? is_in_doubt(book, row) : !row->first) {
            cs_words_add(&doubtful, row->id);
        } else if (!row->handin) {
            cs_words_add(&absent, row->id);
        }
    }
    compare_points(book, notes);
    list_ids("who handed in nothing", &absent, notes);
    list_ids("whose notes need a person", &doubtful, notes);
}
