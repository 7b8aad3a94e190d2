#include "grade/platforms/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

cs_string grade_show_points(double points) {
    return cs_string_of("%.12g", round(points * 1e6) / 1e6);
}

json_t *grade_json_points(double points) {
    double rounded = round(points * 1e6) / 1e6;
    return rounded == floor(rounded) ? json_integer((json_int_t)rounded) : json_real(rounded);
}

static cs_string show_heading(const char *name, double score, double points) {
    return cs_string_of("%s: %s of %s", name, grade_show_points(score).text,
                        grade_show_points(points).text);
}

/* Nothing that a student wrote starts a line, or has the arrow of VPL's tags. */
static void add_lines(const char *prefix, const char *text, cs_text *out) {
    for (const char *at = text; *at; at++) {
        bool is_blank = *at == '\n' && *prefix == ' ';
        cs_text_add(out, (at == text || at[-1] == '\n') && !is_blank ? prefix : "");
        cs_text_append(out, at, 1);
        cs_text_add(out, cs_starts_with(at, ":=>>") ? " " : *at != '\n' && !at[1] ? "\n" : "");
    }
}

static void add_report(const grade_results *results, const char *title, const char *body,
                       cs_text *out) {
    const grade_assignment *assignment = results->assignment;
    for (size_t i = 0; i < assignment->test_count; i++) {
        const grade_test *test = &assignment->tests[i];
        add_lines(title, show_heading(test->name, results->marks[i].score, test->points).text, out);
        add_lines(body, cs_text_string(&results->marks[i].feedback), out);
    }
    add_lines(title, results->remarks.length ? "Remarks" : "", out);
    add_lines(body, cs_text_string(&results->remarks), out);
}

void grade_write_text(const grade_results *results, cs_text *out) {
    const grade_assignment *assignment = results->assignment;
    add_report(results, "", "    ", out);
    cs_text_printf(out, "\n%s\n",
                   show_heading(assignment->name, results->score, assignment->points).text);
}

static json_t *scored(const char *name, double score, double points) {
    return json_pack("{so so so}", "name", cs_json_string(name), "score", grade_json_points(score),
                     "max_score", grade_json_points(points));
}

static json_t *text_json(const cs_text *text) {
    return cs_json_string(cs_text_string(text));
}

void grade_write_json(const grade_results *results, cs_text *out) {
    const grade_assignment *assignment = results->assignment;
    json_t *document = cs_json_document();
    json_t *tests = json_array();
    for (size_t i = 0; i < assignment->test_count; i++) {
        const grade_test *test = &assignment->tests[i];
        const grade_mark *mark = &results->marks[i];
        json_t *entry = scored(test->name, mark->score, test->points);
        CS_SET(
            &entry, {"task", cs_json_string(test->task->name)},
            {"hidden", json_boolean(test->hidden)},
            {"value", mark->has_value && !test->hidden ? cs_json_count(mark->value) : json_null()},
            {"feedback", text_json(&mark->feedback)});
        cs_json_add(&tests, entry);
    }
    CS_SET(&document, {"name", cs_json_string(assignment->name)},
           {"score", grade_json_points(results->score)},
           {"max_score", grade_json_points(assignment->points)}, {"tests", tests},
           {"remarks", text_json(&results->remarks)});
    cs_json_write(document, out);
}

static void write_gradescope(const grade_results *results, cs_text *out) {
    json_t *tests = json_array();
    json_t *board = json_array();
    for (size_t i = 0; i < results->assignment->test_count; i++) {
        const grade_test *test = &results->assignment->tests[i];
        const grade_mark *mark = &results->marks[i];
        json_t *entry = scored(test->name, mark->score, test->points);
        CS_SET(&entry, {"status", json_string(mark->share >= 1 ? "passed" : "failed")},
               {"output", text_json(&mark->feedback)},
               {"visibility", json_string(test->hidden ? "after_published" : "visible")});
        cs_json_add(&tests, entry);
        if (test->ranked && mark->has_value) {
            cs_json_add(&board, json_pack("{so so ss}", "name", cs_json_string(test->name), "value",
                                          cs_json_count(mark->value), "order",
                                          test->more_is_better ? "desc" : "asc"));
        }
    }
    cs_json_write(json_pack("{so so ss ss ss so so}", "score", grade_json_points(results->score),
                            "output", text_json(&results->remarks), "output_format", "text",
                            "test_output_format", "text", "test_name_format", "text", "tests",
                            tests, "leaderboard", board),
                  out);
}

static void write_prairielearn(const grade_results *results, cs_text *out) {
    const grade_assignment *assignment = results->assignment;
    json_t *document = json_pack("{sb}", "gradable", results->is_gradable);
    json_t *list = json_array();
    for (size_t i = 0; i < assignment->test_count; i++) {
        const grade_test *test = &assignment->tests[i];
        const grade_mark *mark = &results->marks[i];
        if (results->is_gradable) {
            cs_json_add(&list, json_pack("{so so so so}", "name", cs_json_string(test->name),
                                         "points", grade_json_points(mark->score), "max_points",
                                         grade_json_points(test->points), "output",
                                         text_json(&mark->feedback)));
        } else if (mark->has_obstacle) {
            cs_json_add(&list, text_json(&mark->feedback));
        }
    }
    if (results->is_gradable) {
        CS_SET(&document, {"score", json_real(fmin(results->score / assignment->points, 1))},
               {"output", text_json(&results->remarks)});
    }
    cs_json_set(&document, results->is_gradable ? "tests" : "format_errors", list);
    cs_json_write(document, out);
}

/* Autolab puts quotes round any word that a colon follows, even in a string. */
static void add_autolab_name(const char *name, cs_text *out) {
    for (; *name; name++) {
        strchr(":\"\\", *name) ? cs_text_printf(out, "\\u%04x", *name)
                               : cs_text_append(out, name, 1);
    }
}

static void write_autolab(const grade_results *results, cs_text *out) {
    const grade_assignment *assignment = results->assignment;
    grade_write_text(results, out);
    cs_text_add(out, "{\"scores\": {");
    for (size_t i = 0; i < assignment->task_count; i++) {
        cs_text_add(out, i ? ", \"" : "\"");
        add_autolab_name(assignment->tasks[i].name, out);
        cs_text_printf(out, "\": %s",
                       grade_show_points(grade_task_score(results, &assignment->tasks[i])).text);
    }
    cs_text_printf(out, "}, \"scoreboard\": [%s", grade_show_points(results->score).text);
    for (size_t i = 0; i < assignment->test_count; i++) {
        if (assignment->tests[i].ranked) {
            results->marks[i].has_value ? cs_text_printf(out, ", %" PRIu64, results->marks[i].value)
                                        : cs_text_add(out, ", \"-\"");
        }
    }
    cs_text_add(out, "]}\n");
}

/* A comment that starts with - is a title, and one that starts with > is shown as it is. */
static void write_vpl(const grade_results *results, cs_text *out) {
    const char *scale = getenv("VPL_GRADEMAX");
    double points = results->assignment->points;
    double most = scale ? strtod(scale, NULL) : 0;
    add_report(results, "Comment :=>>-", "Comment :=>>>", out);
    cs_text_printf(out, "Grade :=>>%s\n",
                   grade_show_points(results->score * (most > 0 ? most / points : 1)).text);
}

const char *const grade_platform_names[] = {"gradescope", "prairielearn", "autolab", "vpl", NULL};
const grade_platform grade_platforms[] = {
    {write_gradescope, 570}, {write_prairielearn, 25}, {write_autolab, 165}, {write_vpl, 220}};
