/* Questions as Moodle XML, with a cloze gap for each cell. */
#include "grade/platforms/results.h"
#include "grade/quiz/handouts.h"
#include "grade/text_cleanup.h"
#include "tutor/radix.h"

#include <math.h>

enum { MOST_MARK = 99999 }; /* that Moodle can store, for a question or a quiz */

static void add_escaped(const char *text, const char *specials, cs_text *out) {
    cs_auto_text clean = {0};
    grade_add_clean(&clean, text, strlen(text), SIZE_MAX);
    for (const char *at = cs_text_string(&clean); *at; at++) {
        if (strchr(specials, *at)) {
            cs_text_printf(out, "&#%d;", *at);
        } else {
            cs_text_append(out, at, 1);
        }
    }
}

/* A brace would open a gap. */
static void add_html(const char *before, const char *text, const char *after, cs_text *out) {
    cs_text_add(out, before);
    add_escaped(text, "&<>\"{}", out);
    cs_text_add(out, after);
}

/* To a short answer, * is any text. */
static void add_choice(const char *prefix, const char *text, cs_text *gap) {
    cs_text_printf(gap, "%s=%s", gap->length ? "~" : "", prefix);
    for (; *text; text++) {
        cs_text_add(gap, strchr("}#~*", *text) ? "\\" : "");
        cs_text_add(gap, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "");
        cs_text_append(gap, text, !strchr("&<", *text));
    }
}

static void add_spellings(const grade_answer *answer, cs_text *gap) {
    if (answer->form != GRADE_BITS) {
        add_choice("", answer->text, gap);
        for (const char *const *other = grade_synonyms(answer->text); *other; other++) {
            add_choice("", *other, gap);
        }
        return;
    }
    cs_string padded = tutor_show_digits(answer->bits, 16, answer->width);
    cs_string bare = tutor_show_digits(answer->bits, 16, 0);
    add_choice("", padded.text, gap);
    add_choice("0x", padded.text, gap);
    if (strcmp(padded.text, bare.text) != 0) {
        add_choice("", bare.text, gap);
        add_choice("0x", bare.text, gap);
    }
    add_choice(answer->width > 4 ? "" : "0b",
               tutor_show_digits(answer->bits, 2, answer->width).text, gap);
}

static void add_gap(const grade_cell *cell, double tolerance, unsigned weight, cs_text *out) {
    const grade_answer *first = cell->right;
    bool is_numerical = true;
    cs_auto_text gap = {0};
    for (unsigned i = 0; i < cell->count; i++) {
        is_numerical &= cell->right[i].form == GRADE_NUMBER;
    }
    for (const grade_answer *each = first; each < first + cell->count; each++) {
        double scale = each->is_percentage ? 100 : 1;
        if (is_numerical) {
            cs_text_printf(&gap, "%s=%.12g:%.6g", gap.length ? "~" : "", each->number * scale,
                           grade_margin(each, tolerance) * scale);
        } else {
            add_spellings(each, &gap);
        }
    }
    for (const char *at = cs_text_string(&cell->aliases), *end;
         !is_numerical && (end = strchr(at, '|')); at = end + 1) {
        add_choice("", cs_excerpt_of(at, (size_t)(end - at)).text, &gap);
    }
    cs_text_printf(out, "<td>{%u:%s:%s}", weight, is_numerical ? "NUMERICAL" : "SHORTANSWER",
                   cs_text_string(&gap));
    const char *unit = !is_numerical ? "" : first->is_percentage ? "%" : first->unit.name;
    add_html(*unit && !first->is_percentage ? " " : "", unit, "</td>", out);
    out->failed |= gap.failed;
}

static void add_body(const grade_question *question, unsigned weight, cs_text *html) {
    cs_auto_text text = {0};
    cs_text_add(&text, cs_text_string(&question->text));
    for (char *rest = text.bytes; rest && *rest;) {
        add_html("<p>", strsep(&rest, "\n"), "</p>\n", html);
    }
    cs_text_add(html, question->is_table ? "<table>\n<tr><th>reference</th>" : "<table>\n<tr>");
    for (size_t column = 0; column < question->columns; column++) {
        add_html("<th>", question->cells[column].name, "</th>", html);
    }
    for (size_t row = 0; row < question->row_count; row++) {
        cs_text_add(html, "</tr>\n<tr>");
        if (question->is_table) {
            add_html("<td>", question->rows[row].label.text, "</td>", html);
        }
        for (size_t column = 0; column < question->columns; column++) {
            add_gap(&question->cells[row * question->columns + column], question->tolerance, weight,
                    html);
        }
    }
    cs_text_add(html, "</tr>\n</table>");
}

static void add_element(const char *before, const char *text, const char *after, cs_text *out) {
    cs_text_add(out, before);
    add_escaped(text, "&<>", out);
    cs_text_add(out, after);
}

/* Of each gap, if the question is to be worth `mark`; 0 if no whole number will do. */
static unsigned weight_of(const grade_question *question, double mark) {
    double weight = mark / (double)(question->row_count * question->columns);
    return mark <= MOST_MARK && fabs(weight - round(weight)) < 1e-9 ? (unsigned)round(weight) : 0;
}

static size_t versions_of(const grade_test *test, const grade_roster *roster) {
    return test->task->kind->runs_code ? 0 : cs_node_get(test->node, "draw") ? roster->count : 1;
}

/* Moodle's mark for a cloze question is the sum of its gaps' weights, which must be whole. So each
 * question's points are multiplied by the least number that makes them so, or by 1 if none does.
 * One that Moodle picks at random takes its mark from the quiz instead. */
static bool find_scale(const grade_assignment *assignment, const grade_roster *roster,
                       unsigned *scale, cs_error *error) {
    *scale = 1;
    for (const grade_test *test = assignment->tests;
         test < assignment->tests + assignment->test_count; test++) {
        if (versions_of(test, roster) != 1 || test->points == 0) {
            continue;
        }
        grade_question own = {0};
        const grade_question *question =
            grade_question_for(test, roster->count ? roster->students->id : "", false, &own, error);
        for (unsigned step = *scale;
             question && *scale <= MOST_MARK && !weight_of(question, test->points * *scale);) {
            *scale += step;
        }
        grade_question_free(&own);
        if (!question) {
            return false;
        }
    }
    *scale = *scale <= MOST_MARK && assignment->points * *scale <= MOST_MARK ? *scale : 1;
    return true;
}

static bool add_version(const grade_test *test, const char *student, double mark, cs_text *out,
                        cs_error *error) {
    grade_question own = {0};
    const grade_question *question = grade_question_for(test, student, false, &own, error);
    if (question) {
        cs_auto_text html = {0};
        add_body(question, (unsigned)cs_max(weight_of(question, mark), 1), &html);
        add_element("<question type=\"cloze\">\n<name><text>", test->name, *student ? ", " : "",
                    out);
        add_element("", student, "</text></name>\n", out);
        add_element("<questiontext format=\"html\"><text>", cs_text_string(&html),
                    "</text></questiontext>\n", out);
        cs_text_printf(out, "<defaultgrade>%s</defaultgrade>\n</question>\n",
                       grade_show_points(test->points).text);
        out->failed |= html.failed;
    }
    grade_question_free(&own);
    return question;
}

/* In a category's path, a name's own slash is doubled. */
static void add_category(const char *name, cs_text *path) {
    cs_text_add(path, "/");
    for (; *name; name++) {
        cs_text_repeat(path, *name, *name == '/' ? 2 : 1);
    }
}

bool grade_write_moodle(const grade_assignment *assignment, const grade_roster *roster,
                        cs_text *out, cs_error *error) {
    unsigned scale;
    bool ok = find_scale(assignment, roster, &scale, error);
    cs_text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<quiz>\n");
    for (const grade_test *test = assignment->tests;
         ok && test < assignment->tests + assignment->test_count; test++) {
        if (test->task->kind->runs_code) {
            continue;
        }
        bool is_drawn = cs_node_get(test->node, "draw");
        cs_auto_text path = {0};
        add_category(assignment->name, &path);
        add_category(test->name, &path);
        cs_text_printf(&path, " (mark %s)", grade_show_points(test->points * scale).text);
        add_element("<question type=\"category\"><category><text>$course$/top",
                    cs_text_string(&path), "</text></category></question>\n", out);
        for (size_t i = 0; ok && i < versions_of(test, roster); i++) {
            ok = add_version(test, is_drawn ? roster->students[i].id : "", test->points * scale,
                             out, error);
        }
    }
    cs_text_add(out, "</quiz>\n");
    return ok;
}
