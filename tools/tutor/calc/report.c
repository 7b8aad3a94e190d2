#include "tutor/calc/report.h"

#include "base/span.h"
#include "tutor/calc/case_table.h"
#include "tutor/calc/divergence.h"
#include "tutor/calc/readings.h"

#include <math.h>

cs_string tutor_show_result(const tutor_calculation *sum, unsigned index) {
    const tutor_result *result = &sum->results[index];
    tutor_measure measure = sum->topic->quantities[index].measure;
    cs_string shown = cs_string_of(
        "%s", result->standing ? tutor_show_measure(result->value, measure, &sum->scale).text : "");
    if (result->standing == TUTOR_IS_BOUNDED && isinf(result->most)) {
        cs_string_add(&shown, " or more");
    } else if (result->standing == TUTOR_IS_BOUNDED) {
        cs_string_add(&shown, " to %s",
                      tutor_show_measure(result->most, measure, &sum->scale).text);
    }
    return shown;
}

/* A time such as 23000000 ns is also shown as 23 ms. */
static cs_string show_for_people(const tutor_calculation *sum, unsigned index) {
    cs_string shown = tutor_show_result(sum, index);
    cs_string handy = tutor_show_in_handy_unit(sum->results[index].value,
                                               sum->topic->quantities[index].measure, &sum->scale);
    if (*handy.text && sum->results[index].standing != TUTOR_IS_BOUNDED) {
        cs_string_add(&shown, " (%s)", handy.text);
    }
    return shown;
}

/* A limit that sets none is not worth a row, nor is a term that the question lacks. */
static bool is_idle(const tutor_calculation *sum, unsigned index) {
    const tutor_result *result = &sum->results[index];
    return (isinf(result->value) && tutor_is_counted(sum->topic->quantities[index].measure)) ||
           (result->rule && strcmp(result->rule->formula, "0") == 0);
}

void tutor_add_result(const tutor_calculation *sum, unsigned index, const tutor_sheet *sheet,
                      cs_table *table) {
    tutor_sheet cell = *sheet;
    cell.blank &= sum->results[index].standing >= TUTOR_IS_FOUND;
    tutor_answer(
        &cell, table, "%s",
        (sheet->style == CS_AS_CSV ? tutor_show_result : show_for_people)(sum, index).text);
}

void tutor_write_results(const tutor_calculation *sum, const char *name, const tutor_sheet *sheet) {
    static const char *const standings[] = {"", "given", "assumed", "found", "found"};
    cs_table table = cs_table_new("Quantity|Value|How|Meaning");
    cs_table_end_row(&table);
    for (unsigned index = 0; sum->topic->quantities[index].name; index++) {
        if (sum->results[index].standing && !is_idle(sum, index)) {
            cs_table_cell(&table, sum->topic->quantities[index].name);
            tutor_add_result(sum, index, sheet, &table);
            cs_table_cell(&table, standings[sum->results[index].standing]);
            cs_table_cell(&table, sum->topic->quantities[index].meaning);
            cs_table_end_row(&table);
        }
    }
    tutor_sheet_table(sheet, name, NULL, &table);
}

/* "registers and threads" */
cs_string tutor_show_limit(const tutor_calculation *sum, const tutor_limit *limit) {
    const char *names[TUTOR_MOST_LIMITS + 1];
    cs_string shown = {""};
    tutor_name_limits(sum, limit, names);
    for (const char **name = names; *name; name++) {
        cs_string_add(&shown, "%s%s", name == names ? "" : name[1] ? ", " : " and ", *name);
    }
    return shown;
}

bool tutor_is_answer(const tutor_calculation *sum, unsigned index) {
    const tutor_result *result = &sum->results[index];
    bool was_solved_for = sum->topic->costs && result->rule &&
                          strcmp(result->rule->name, sum->topic->quantities[index].name) != 0;
    return result->standing >= TUTOR_IS_FOUND && !is_idle(sum, index) &&
           (!sum->topic->quantities[index].is_interim || result->is_mentioned || was_solved_for);
}

void tutor_add_working(const tutor_calculation *sum, const char *label, const tutor_sheet *sheet,
                       cs_table *table) {
    for (unsigned place = 0; place < sum->found; place++) {
        cs_text rule = {0};
        cs_text numbers = {0};
        if (is_idle(sum, sum->order[place])) {
            continue;
        }
        tutor_show_working(sum, place, &rule, &numbers);
        cs_table_printf(table, "%s%s", label, sum->topic->quantities[sum->order[place]].name);
        tutor_answer_text(sheet, table, &rule);
        tutor_answer_text(sheet, table, &numbers);
        tutor_add_result(sum, sum->order[place], sheet, table);
        cs_table_end_row(table);
    }
}

/* "torus, 64" */
cs_string tutor_name_case(const tutor_cases *cases, const tutor_calculation *sum) {
    if (cases->are_designs) {
        return cs_string_of("%td", sum - cases->items + 1);
    }
    cs_string name = cs_string_of("%s", tutor_names_variants(sum->topic) ? sum->variant : "");
    for (tutor_set left = cases->listed; left; left &= left - 1) {
        cs_string_add(&name, "%s%s", *name.text ? ", " : "",
                      tutor_show_result(sum, tutor_first_of(left)).text);
    }
    return name;
}

static void write_working(const tutor_cases *cases, const tutor_sheet *sheet) {
    cs_table table = cs_table_new("Working|Rule|Numbers|Result");
    cs_table_end_row(&table);
    for (const tutor_calculation *sum = cases->items; sum < cases->items + cases->count; sum++) {
        cs_string label = tutor_name_case(cases, sum);
        cs_string_add(&label, "%s", tutor_has_cases(cases) ? ": " : " ");
        tutor_add_working(sum, cases->count > 1 ? label.text : "", sheet, &table);
    }
    tutor_sheet_working(sheet, &table);
}

static void add_readings(const tutor_calculation *sum, const char *label, cs_text *lines) {
    tutor_reading readings[TUTOR_MOST_READINGS];
    size_t count = tutor_other_readings(sum, readings);
    for (const tutor_reading *each = readings; each < readings + count; each++) {
        const tutor_quantity *quantity = &sum->topic->quantities[each->index];
        cs_text_printf(lines, "%sor %s %s with %s\n", label, quantity->name,
                       tutor_show_measure(each->value, quantity->measure, &sum->scale).text,
                       each->flags.text);
    }
}

/* Those of a long list would bury its table. */
static void write_readings(const tutor_cases *cases, const tutor_sheet *sheet) {
    enum { MOST_CASES = 4 };
    cs_text lines = {0};
    if (tutor_tells_gaps(sheet)) {
        tutor_add_all_gaps(cases, "Note\t", &lines);
    }
    for (size_t i = 0; cases->count <= MOST_CASES && i < cases->count && !sheet->blank; i++) {
        add_readings(&cases->items[i], cs_string_of("Case %zu\t", i + 1).text, &lines);
    }
    tutor_sheet_notes(sheet, "readings", &lines);
}

/* What other readings quote comes first, and what follows by definition, as a miss rate does from
 * a hit rate, last. */
static void write_answer(const tutor_calculation *sum, const tutor_sheet *sheet) {
    tutor_reading readings[TUTOR_MOST_READINGS];
    bool has_readings = tutor_other_readings(sum, readings);
    cs_text lines = {0};
    for (unsigned turn = 0; turn <= 2; turn++) {
        for (unsigned index = 0; sum->topic->quantities[index].name; index++) {
            const tutor_rule *rule = sum->results[index].rule;
            unsigned own = has_readings && index == readings->index ? 0
                           : rule && rule->role == TUTOR_DEFINITION ? 2
                                                                    : 1;
            if (tutor_is_answer(sum, index) && own == turn) {
                tutor_add_figure(&lines, sum->topic->quantities[index].name,
                                 show_for_people(sum, index).text);
            }
        }
    }
    tutor_end_figures(&lines);
    add_readings(sum, "", &lines);
    tutor_add_gaps(sum, "", &lines);
    tutor_sheet_lead(sheet, &lines);
}

/* What each design costs, if they can be compared. */
static void write_verdict(const tutor_cases *cases, const tutor_sheet *sheet) {
    int cost = cases->are_designs ? tutor_cost_of(cases) : -1;
    if (cost < 0) {
        return;
    }
    cs_text lines = {0};
    for (const tutor_calculation *sum = cases->items; sum < cases->items + cases->count; sum++) {
        cs_string ratio = tutor_show_real(tutor_times_as_fast(cases, sum));
        cs_text_printf(&lines, "case %s has %s %s", tutor_name_case(cases, sum).text,
                       sum->topic->quantities[cost].name,
                       show_for_people(sum, (unsigned)cost).text);
        if (strcmp(ratio.text, "1") != 0) {
            cs_text_printf(&lines, ": %s times as fast as the slowest", ratio.text);
        }
        cs_text_add(&lines, "\n");
    }
    tutor_sheet_lead(sheet, &lines);
}

static void write_limits(const tutor_calculation *sum, const tutor_sheet *sheet) {
    cs_text lines = {0};
    for (const tutor_limit *limit = sum->topic->limits; limit && limit->name; limit++) {
        cs_string shown = tutor_show_limit(sum, limit);
        if (*shown.text && !sheet->blank) {
            cs_text_printf(&lines, "%s\t%s\n", limit->name, shown.text);
        }
    }
    tutor_sheet_notes(sheet, "limits", &lines);
}

static void write_notes(const tutor_cases *cases, const tutor_sheet *sheet) {
    const tutor_calculation *sum = cases->items;
    const tutor_topic *topic = sum->topic;
    cs_text notes = {0};
    bool has_code = tutor_holds(sum, "code");
    if (has_code && !isnan(tutor_calculated(sum, "size-x"))) {
        cs_text_add(&notes, "Note\ta thread past the --size does not run the code\n");
    }
    if (topic->remark && !has_code &&
        (!tutor_names_variants(topic) || sum[cases->count - 1].variant != sum->variant ||
         strstr(topic->remark, sum->variant))) {
        CS_EACH_LINE (line, topic->remark) {
            cs_text_printf(&notes, "%s\t%.*s\n", notes.length ? "" : "Note",
                           CS_SPAN_ARGUMENTS(line));
        }
    }
    for (const tutor_choice *choice = topic->choices; choice && choice->name; choice++) {
        unsigned word = tutor_word_chosen(sum, choice);
        const char *third = choice->words[word == 2 ? 1 : 2];
        if (choice->notes[word] && tutor_holds(sum, choice->condition) &&
            !tutor_cases_differ_in(cases, choice)) {
            cs_text_printf(&notes, "Note\t%s\n\t(--%s %s%s%s changes that)\n", choice->notes[word],
                           choice->name, choice->words[!word], third ? " or " : "",
                           third ? third : "");
        }
    }
    int cost = tutor_cost_of(cases);
    if (cost >= 0) {
        cs_text_printf(&notes, "Note\ttimes-as-fast compares each case's %s with the slowest's\n",
                       topic->quantities[cost].name);
    }
    for (unsigned index = 0; topic->costs && topic->quantities[index].name; index++) {
        if (sum->results[index].standing == TUTOR_IS_ASSUMED) {
            cs_text_printf(&notes, "Note\t--%s is taken to be %s\n", topic->quantities[index].name,
                           tutor_show_result(sum, index).text);
        }
    }
    cs_string lacks = tutor_what_goal_lacks(sum);
    if (*lacks.text) {
        cs_text_printf(&notes, "Note\t%s would need %s\n", topic->goal, lacks.text);
    }
    tutor_sheet_notes(sheet, "conventions", &notes);
}

void tutor_calc_sheet(const tutor_cases *cases, const tutor_sheet *sheet) {
    bool is_one = cases->count == 1 && !cases->listed;
    if (is_one) {
        write_answer(cases->items, sheet);
        write_limits(cases->items, sheet);
        if (tutor_holds(cases->items, "code")) {
            tutor_write_warps(cases->items, sheet);
        }
    } else {
        write_verdict(cases, sheet);
        (tutor_has_cases(cases) ? tutor_write_cases : tutor_write_variants)(cases, sheet);
        write_readings(cases, sheet);
    }
    /* The results mostly repeat the question and the answer, so a screen has them last. */
    bool has_results_last = sheet->screen.rows && (is_one || tutor_has_cases(cases));
    if (has_results_last) {
        write_notes(cases, sheet);
    } else if (is_one) {
        tutor_write_results(cases->items, "results", sheet);
    }
    if (sheet->only || ((is_one || tutor_has_cases(cases)) && !sheet->blank)) {
        write_working(cases, sheet);
    }
    if (!has_results_last) {
        write_notes(cases, sheet);
    } else if (is_one) {
        tutor_write_results(cases->items, "results", sheet);
    }
}
