/* A task of questions, which a student answers in a text file. */
#include "grade/tasks/answers_task.h"

#include "base/span.h"
#include "grade/class/roster.h"
#include "grade/submission/find_files.h"

#include <inttypes.h>
#include <strings.h>

enum { TELL_MISTAKES, TELL_ANSWERS, TELL_MARKS, MOST_ROWS_TOLD = 8 };

static bool read_task(grade_task *task, cs_error *error) {
    static const char *const feedbacks[] = {"mistakes", "answers", "marks", NULL};
    static const cs_field fields[] = {
        GRADE_KEY("kind"),
        {CS_FIELD("name", CS_WORDS, grade_task, name)},
        GRADE_KEY("file"),
        {CS_FIELD("feedback", CS_CHOICE, grade_task, feedback), .choices = feedbacks},
        GRADE_KEY("questions"),
        {0}};
    const char *file = "answers.txt";
    if (!cs_read_fields(task->node, fields, task, error) ||
        !grade_read_text(task->node, "file", &file, error)) {
        return false;
    }
    for (const grade_task *other = task->assignment->tasks; other < task; other++) {
        if (strcmp(other->files.words[0], file) == 0) {
            return CS_BLAME(task->node, error, "'%s' has the file %s too; give this task another",
                            other->name, file);
        }
    }
    cs_words_add(&task->files, file);
    return (!task->files.failed || CS_OUT_OF_MEMORY(error)) &&
           (!strchr(file, '/') || CS_BLAME(task->node, error, "file must be in no folder"));
}

static cs_random seed_of(const grade_test *test, const char *student) {
    return GRADE_SEED(test->task->assignment->secret, test->task->name,
                      cs_show_count(test->number).text, student);
}

/* One that is drawn is tried out here, so that its faults show at once. */
static bool read_test(grade_test *test, cs_error *error) {
    if (cs_node_get(test->node, "draw") && !*test->task->assignment->secret) {
        return CS_BLAME(test->node, error, "to draw questions, give the assignment a secret");
    }
    return grade_pose(test->node, seed_of(test, ""), true, test->detail, error);
}

static void free_detail(void *detail) {
    grade_question_free(detail);
}

const grade_question *grade_question_for(const grade_test *test, const char *student, bool explains,
                                         grade_question *own, cs_error *error) {
    if (!cs_node_get(test->node, "draw")) {
        return test->detail;
    }
    return grade_pose(test->node, seed_of(test, student), explains, own, error) ? own : NULL;
}

cs_string grade_line_key(const grade_test *test, const grade_question *question, size_t row,
                         size_t column) {
    return cs_string_of("%zu.%s", test->number,
                        question->is_table ? cs_show_count(row + 1).text
                                           : question->cells[column].name);
}

/* With the secret in it, the stamp is no way to check a guess. */
void grade_add_to_stamp(grade_stamp *stamp, const grade_test *test,
                        const grade_question *question) {
    if (!cs_node_get(test->node, "draw")) {
        return;
    }
    stamp->state ^= seed_of(test, "paper").state;
    for (size_t i = 0; i < question->row_count * question->columns; i++) {
        stamp->state = cs_random_next(stamp) ^ GRADE_SEED(question->cells[i].right->text).state;
    }
}

cs_string grade_show_stamp(grade_stamp stamp) {
    return cs_string_of("%08" PRIX64, cs_random_next(&stamp) >> 32);
}

/* A sheet's word for whose it is counts only if nothing else says, or it is one of their ids. */
static void identify(grade_attempt *attempt) {
    const cs_words *known = &attempt->submission->identities;
    const grade_entry *claim = grade_find_entry(&attempt->answers, "student");
    const char *claimed = NULL;
    for (size_t i = 0; claim && i < known->count; i++) {
        bool is_exact = strcasecmp(known->words[i], claim->value) == 0;
        claimed = is_exact                                                      ? claim->value
                  : !claimed && grade_is_same_id(known->words[i], claim->value) ? known->words[i]
                                                                                : claimed;
    }
    attempt->student = claimed        ? claimed
                       : known->count ? known->words[0]
                       : claim        ? claim->value
                                      : NULL;
    attempt->is_anothers = claim && known->count && !claimed;
    if (claim && attempt->is_anothers) {
        grade_report(attempt, "marked as %s of %s, though the sheet says %s",
                     attempt->task->assignment->is_personal ? "the questions" : "the work",
                     cs_excerpt_string(attempt->student).text,
                     cs_excerpt_string(claim->value).text);
    } else if (claim && attempt->task->assignment->is_personal) {
        cs_text_printf(attempt->remarks, "These are marked as the questions of %s.\n",
                       cs_excerpt_string(attempt->student).text);
    }
}

static bool begin(grade_attempt *attempt, cs_error *error) {
    (void)error;
    cs_error why;
    if (grade_read_sheet(attempt, &why)) {
        cs_text_add(attempt->remarks, cs_text_string(&attempt->answers.remarks));
        identify(attempt);
    } else {
        cs_text_printf(&attempt->obstacle, "%s\n", why.message);
        grade_report(attempt, "%s", why.message);
    }
    return true;
}

/* What can be said only after the last question. */
static void review_sheet(grade_attempt *attempt) {
    const char *name = attempt->task->files.words[0];
    const grade_entry *stamp = grade_find_entry(&attempt->answers, "paper");
    if (!attempt->has_answer && (attempt->student || !attempt->stamp.state)) {
        grade_report(attempt, "%s has no answer to any question", name);
        attempt->is_doubtful |= attempt->has_rival;
    } else if (attempt->answers.remarks.length) {
        grade_report(attempt, "%s has lines that cannot be read", name);
    }
    if (stamp && attempt->student && !attempt->is_anothers &&
        strcasecmp(stamp->value, grade_show_stamp(attempt->stamp).text) != 0) {
        grade_report(attempt,
                     "%s was drawn from other questions, so its marks do not hold: the secret or "
                     "the questions have changed since, or it is another student's",
                     name);
    }
}

typedef struct {
    grade_attempt *attempt;
    const grade_question *question;
    size_t right, right_at_first, wrong;
    cs_text told;
} tally;

static void judge(tally *sum, const char *place, const grade_cell *cell, const char *given) {
    if (grade_is_right(cell, given, sum->question->tolerance)) {
        sum->right++;
        sum->right_at_first += !sum->wrong;
        return;
    }
    sum->wrong++;
    cs_text_printf(&sum->told, "%s%s%s", place, sum->question->is_table ? " " : "",
                   sum->question->is_table ? cell->name : "");
    if (*given) {
        cs_text_printf(&sum->told, ": '%s' is wrong", cs_excerpt_string(given).text);
    } else {
        cs_text_add(&sum->told, ": no answer");
    }
    if (sum->attempt->task->feedback == TELL_ANSWERS) {
        cs_text_printf(&sum->told, "; it is %s", cell->right->text);
    }
    cs_text_add(&sum->told, "\n");
}

static bool is_none(const grade_cell *cell) {
    return strcmp(cell->right->text, "-") == 0;
}

/* "0 | hit | no" leaves out the cells that have nothing to say, if it is right when read so. */
static void spread_row(const grade_question *question, const grade_cell *cells, size_t found,
                       const char **given) {
    const char *spread[GRADE_MOST_COLUMNS];
    size_t used = 0;
    for (size_t i = 0; i < question->columns; i++) {
        spread[i] = is_none(&cells[i]) ? "-" : given[used++];
        if (!grade_is_right(&cells[i], spread[i], question->tolerance)) {
            return;
        }
    }
    if (used == found) {
        memcpy(given, spread, question->columns * sizeof *given);
    }
}

/* A blank means "none" only in a row that is otherwise done, and that has its hit or miss right. */
static void fill_blanks(const grade_question *question, const grade_cell *cells,
                        const char **given) {
    bool has_blank = false;
    bool has_right = false;
    for (size_t i = 0; i < question->columns; i++) {
        has_blank |= !*given[i];
    }
    for (size_t i = 0; has_blank && i < question->columns; i++) {
        bool is_right = grade_is_right(&cells[i], given[i], question->tolerance);
        if (!is_none(&cells[i]) &&
            (!*given[i] || (!is_right && !strcmp(cells[i].name, "result")))) {
            return;
        }
        has_right |= is_right;
    }
    for (size_t i = 0; has_right && i < question->columns; i++) {
        given[i] = *given[i] ? given[i] : "-";
    }
}

/* One line of the sheet: a cell, or a table's row. */
static void judge_line(tally *sum, const grade_test *test, size_t row, size_t column) {
    const grade_question *question = sum->question;
    size_t count = question->is_table ? question->columns : 1;
    cs_string key = grade_line_key(test, question, row, column);
    const grade_entry *entry = grade_find_entry(&sum->attempt->answers, key.text);
    const char *given[GRADE_MOST_COLUMNS];
    cs_string line = cs_string_of("%s", entry ? entry->value : "");
    cs_string place = cs_string_of(question->is_table ? "%s (%s)" : "%s%s", key.text,
                                   question->rows[row].label.text);
    const grade_cell *cells = &question->cells[row * question->columns + column];
    bool has_every_bar = cs_span_count(cs_span_of(line.text), '|') + 1 >= count;
    size_t found = grade_split_row(line.text, count, given);
    sum->attempt->has_answer |= found > 0;
    if (entry && entry->rival) {
        cs_text_printf(&sum->told, "%s: lines %u and %u give different answers\n", place.text,
                       entry->line, entry->rival);
        sum->wrong += count;
    } else if (found > count) {
        cs_text_printf(&sum->told, "%s: line %u has %zu answers, for %zu cell%s\n", place.text,
                       entry ? entry->line : 0, found, count, cs_plural(count));
        sum->wrong += count;
    } else if (found == 0 && count > 1) {
        cs_text_printf(&sum->told, "%s: no answer\n", place.text);
        sum->wrong += count;
    } else {
        if (found < count && !has_every_bar) {
            spread_row(question, cells, found, given);
        }
        if (question->is_table) {
            fill_blanks(question, cells, given);
        }
        for (size_t i = 0; i < count; i++) {
            judge(sum, place.text, &cells[i], given[i]);
        }
    }
}

static void judge_question(tally *sum, const grade_test *test, grade_mark *mark) {
    const grade_question *question = sum->question;
    size_t wrong_rows = 0;
    for (size_t row = 0; row < question->row_count; row++) {
        for (size_t column = 0; column < (question->is_table ? 1 : question->columns); column++) {
            judge_line(sum, test, row, column);
        }
        if (sum->told.length && wrong_rows++ < MOST_ROWS_TOLD &&
            test->task->feedback != TELL_MARKS) {
            cs_text_add(&mark->feedback, sum->told.bytes);
            cs_text_add(&mark->feedback, test->task->feedback == TELL_ANSWERS
                                             ? cs_text_string(&question->rows[row].why)
                                             : "");
        }
        cs_text_truncate(&sum->told, 0);
    }
    if (wrong_rows > MOST_ROWS_TOLD && test->task->feedback != TELL_MARKS) {
        cs_text_printf(&mark->feedback, "and %zu more of the steps\n", wrong_rows - MOST_ROWS_TOLD);
    }
    size_t earned = question->credit == GRADE_BY_CELL         ? sum->right
                    : question->credit == GRADE_UNTIL_MISTAKE ? sum->right_at_first
                    : sum->wrong                              ? 0
                                                              : sum->right;
    mark->share = (double)earned / (double)(sum->right + sum->wrong);
    if (earned < sum->right) {
        cs_text_add(&mark->feedback, question->credit == GRADE_UNTIL_MISTAKE
                                         ? "Credit stops at the first mistake.\n"
                                         : "Credit needs every answer to be right.\n");
    }
}

static bool mark_question(grade_attempt *attempt, const grade_test *test, grade_mark *mark,
                          cs_error *error) {
    grade_question own = {0};
    tally sum = {attempt, grade_question_for(test, attempt->student ? attempt->student : "",
                                             test->task->feedback == TELL_ANSWERS, &own, error)};
    if (sum.question == &own && !attempt->student) {
        cs_text_add(&mark->feedback, "Whose questions are these? Add a line 'student: YOUR-ID'.\n");
    } else if (sum.question) {
        judge_question(&sum, test, mark);
    }
    if (sum.question) {
        grade_add_to_stamp(&attempt->stamp, test, sum.question);
    }
    if (test->number == test->task->test_count) {
        review_sheet(attempt);
    }
    cs_text_free(&sum.told);
    grade_question_free(&own);
    return sum.question;
}

const grade_kind grade_answers_kind = {
    .name = "answers",
    .list = "questions",
    .detail_bytes = sizeof(grade_question),
    .read_task = read_task,
    .read_test = read_test,
    .free_detail = free_detail,
    .begin = begin,
    .mark = mark_question,
};
