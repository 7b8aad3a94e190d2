#include "grade/tasks/figure.h"

#include "grade/tasks/exit_status.h"

enum { MOST_DIGITS = 15 };

/* A case that must fail prints none of its task's figures. */
static const cs_node *counters_of(const grade_test *test) {
    return cs_node_get(grade_must_fail(test) ? test->node : grade_holder(test, "counters"),
                       "counters");
}

/* `counter` is NULL for the whole output. */
static grade_origin origin_of(const grade_test *test, const cs_node *counter) {
    const cs_node *given = cs_node_get(test->node, "expect");
    if (counter && cs_node_get(given, counter->key)) {
        return GRADE_FROM_CASE;
    }
    return cs_node_get(counter, "expect") || (given && given->type == CS_SCALAR) ||
                   cs_node_get(test->task->node, "expect")
               ? GRADE_FROM_SOLUTION
               : GRADE_FROM_MACHINE;
}

bool grade_needs_machine(const grade_test *test) {
    const cs_node *counters = counters_of(test);
    bool needs = false;
    for (const cs_node *node = counters ? counters->first : NULL; node && node->key;
         node = node->next) {
        needs |= origin_of(test, node) == GRADE_FROM_MACHINE;
    }
    return needs;
}

static bool check_expect(const grade_test *test, const cs_node *holder, cs_error *error) {
    const cs_node *node = cs_node_get(holder, "expect");
    if (node && holder == test->node && node->type == CS_MAP) {
        for (const cs_node *each = node->first; each; each = each->next) {
            if (!cs_node_get(counters_of(test), each->key)) {
                return CS_BLAME(each, error, "'%s' is none of this case's counters",
                                cs_excerpt_string(each->key).text);
            }
        }
        return true;
    }
    return !node ||
           ((strcmp(node->text, "solution") == 0 ||
             CS_BLAME(node, error, "expect must be 'solution', or in a case like {misses: 4}")) &&
            (*test->task->assignment->solution.text ||
             CS_BLAME(node, error, "there is no solution/ folder to take the figures from")));
}

static bool read_patterns(const cs_node *node, grade_figure *figure, cs_error *error) {
    const cs_node *given = node->type == CS_MAP ? grade_need(node, "pattern", error) : node;
    if (!given) {
        return false;
    }
    const cs_node *first = given->type == CS_LIST && given->first ? given->first : given;
    figure->is_per_core = grade_is_per_core(first->text);
    figure->form = strstr(first->text, GRADE_TEXT_PLACE) ? GRADE_AS_TEXT : figure->form;
    for (const cs_node *each = first; each; each = each == given ? NULL : each->next) {
        if (!grade_check_pattern(each->text, error)) {
            return grade_blame(each, error);
        }
        if (grade_is_per_core(each->text) != figure->is_per_core ||
            !strstr(each->text, figure->form == GRADE_AS_TEXT ? GRADE_TEXT_PLACE : GRADE_PLACE)) {
            return CS_BLAME(each, error, "a counter's patterns must agree in {core} and {text}");
        }
        if (figure->form == GRADE_AS_CONTENTS && !cs_ends_with(each->text, GRADE_PLACE)) {
            return CS_BLAME(each, error,
                            "a pattern for contents ends with {}, as in 'L1 ... set {set}: {}'");
        }
        cs_words_add(&figure->patterns, each->text);
    }
    return !figure->patterns.failed || CS_OUT_OF_MEMORY(error);
}

static bool read_precision(const cs_node *node, grade_figure *figure, cs_error *error) {
    const cs_node *tolerance = cs_node_get(node, "tolerance");
    grade_number allowed = {0};
    const char *rest = tolerance ? grade_read_number(tolerance->text, &allowed) : "";
    if (!rest || strcmp(rest + strspn(rest, " "), allowed.is_percent ? "%" : "") != 0) {
        return CS_BLAME(tolerance, error, "tolerance must be a percentage or a number: 10%%, or 2");
    }
    figure->share_allowed = allowed.is_percent ? allowed.value / 100 : 0;
    figure->gap_allowed = allowed.is_percent ? 0 : allowed.value;
    uint64_t digits = UINT64_MAX;
    bool ok = grade_read_whole(node, "digits", 0, MOST_DIGITS, &digits, error);
    figure->digits = digits > MOST_DIGITS ? -1 : (int)digits;
    return ok;
}

static bool read_given(const cs_node *node, grade_figure *figure, cs_error *error) {
    if (figure->form == GRADE_AS_CONTENTS) {
        return CS_BLAME(node, error, "to give contents here, mark them with {text}");
    }
    if (figure->is_per_core && (node->type != CS_LIST || cs_node_count(node) != figure->copies)) {
        return CS_BLAME(node, error, "this needs a list, with a value for each of the %u cores",
                        figure->copies);
    }
    node = figure->is_per_core ? node->first : node;
    for (grade_value *right = figure->right; right < figure->right + figure->copies;
         right++, node = node->next) {
        const char *rest = grade_read_number(node->text, &right->number);
        cs_text_add(&right->text, node->text);
        if (figure->form == GRADE_AS_TEXT ? !*node->text : !rest || rest[strspn(rest, " %")]) {
            return CS_BLAME(node, error, "this needs %s",
                            figure->form == GRADE_AS_TEXT ? "some text" : "a number");
        }
    }
    return true;
}

static bool read_meaning(const grade_test *test, const cs_config *config, const char *counter,
                         grade_figure *figure, cs_error *error) {
    const cs_node *node = figure->node;
    bool is_shared = false;
    if (figure->form == GRADE_AS_CONTENTS) {
        if (!grade_read_listing(test, config, node, counter, &figure->listing, error)) {
            return false;
        }
        int cache = figure->listing.cache;
        is_shared = config && cache >= 0 && config->caches[cache].shared;
        if (config && cache >= 0 && !is_shared && config->cores > 1 && !figure->is_per_core) {
            return CS_BLAME(node, error, "each core has its own contents, so this needs {core}");
        }
    } else if (figure->origin == GRADE_FROM_MACHINE) {
        if (figure->form == GRADE_AS_TEXT) {
            return CS_BLAME(node, error, "{text} needs an 'expect' that says what is right");
        }
        if (!grade_read_expression(test, config, node, counter, &figure->expression, error)) {
            return false;
        }
        is_shared = figure->expression.is_shared;
    }
    return !(is_shared && figure->is_per_core) ||
           CS_BLAME(node, error, "the cores share this counter, so it has no {core}");
}

static bool make_copies(const cs_config *config, grade_figure *figure, cs_error *error) {
    unsigned copies = !figure->is_per_core ? 1 : config ? config->cores : 0;
    if (!copies) {
        return CS_BLAME(figure->node, error, "{core} needs a machine that gives its cores");
    }
    figure->right = calloc(copies, sizeof *figure->right);
    figure->copies = figure->right && figure->listing.cache >= 0 ? copies : 0;
    return figure->right || CS_OUT_OF_MEMORY(error);
}

static bool read_figure(const grade_test *test, const cs_config *config, grade_figure *figure,
                        cs_error *error) {
#define FIELDS GRADE_KEY("pattern"), GRADE_KEY("weight"), GRADE_KEY("counter"), GRADE_KEY("expect")
    static const cs_field fields[][8] = {
        [GRADE_AS_NUMBER] = {FIELDS, GRADE_KEY("tolerance"), GRADE_KEY("digits")},
        [GRADE_AS_CONTENTS] = {FIELDS, GRADE_LISTING_FIELDS},
        [GRADE_AS_TEXT] = {FIELDS}};
#undef FIELDS
    const cs_node *node = figure->node;
    const char *counter = node->key;
    if (!grade_read_text(node, "counter", &counter, error)) {
        return false;
    }
    if (node->type == CS_MAP &&
        cs_span_count(cs_span_of(counter), '(') > cs_span_count(cs_span_of(counter), ')')) {
        return CS_BLAME(
            node, error,
            "a bracket is never closed; put quotes round an expression that has a comma");
    }
    figure->form = grade_is_listing(counter) ? GRADE_AS_CONTENTS : GRADE_AS_NUMBER;
    figure->origin = origin_of(test, node);
    return read_patterns(node, figure, error) &&
           (node->type != CS_MAP || cs_read_fields(node, fields[figure->form], NULL, error)) &&
           check_expect(test, node, error) &&
           grade_read_real(node, "weight", &figure->weight, error) &&
           (figure->weight > 0 || CS_BLAME(node, error, "weight must be more than 0")) &&
           read_precision(node, figure, error) &&
           read_meaning(test, config, counter, figure, error) &&
           make_copies(config, figure, error) &&
           (figure->origin != GRADE_FROM_CASE ||
            read_given(cs_node_get(cs_node_get(test->node, "expect"), node->key), figure, error));
}

static bool add_whole_output(const grade_test *test, grade_figures *figures, cs_error *error) {
    if (!CS_APPEND(figures->items, figures->count,
                   (grade_figure){test->node, "the output", .form = GRADE_AS_TEXT,
                                  .origin = GRADE_FROM_SOLUTION, .weight = 1})) {
        return CS_OUT_OF_MEMORY(error);
    }
    cs_words_add(&figures->items->patterns, GRADE_TEXT_PLACE);
    return (!figures->items->patterns.failed || CS_OUT_OF_MEMORY(error)) &&
           make_copies(NULL, figures->items, error);
}

bool grade_read_figures(const grade_test *test, const cs_config *config, grade_figures *figures,
                        cs_error *error) {
    const cs_node *counters = counters_of(test);
    if (!check_expect(test, test->task->node, error) || !check_expect(test, test->node, error)) {
        return false;
    }
    if (!counters && origin_of(test, NULL) == GRADE_FROM_SOLUTION && !grade_must_fail(test)) {
        return add_whole_output(test, figures, error);
    }
    if (!counters) {
        return cs_node_get(grade_holder(test, "status"), "status") ||
               grade_need(test->task->node, "counters", error);
    }
    bool ok = (counters->type == CS_MAP && counters->first) ||
              CS_BLAME(counters, error, "counters needs entries such as \"hits: 'hits {}'\"");
    for (const cs_node *node = counters->first; ok && node; node = node->next) {
        ok = (CS_APPEND(figures->items, figures->count,
                        (grade_figure){node, node->key, .weight = 1}) ||
              CS_OUT_OF_MEMORY(error)) &&
             read_figure(test, config, &figures->items[figures->count - 1], error);
    }
    unsigned copies = 0;
    for (size_t i = 0; i < figures->count; i++) {
        copies += figures->items[i].copies;
    }
    return ok && (copies || CS_BLAME(test->node, error, "this machine has none of the counters"));
}

void grade_value_free(grade_value *value) {
    free(value->contents.items);
    cs_text_free(&value->text);
    *value = (grade_value){0};
}

void grade_figures_free(grade_figures *figures) {
    for (size_t i = 0; i < figures->count; i++) {
        grade_figure *figure = &figures->items[i];
        for (unsigned copy = 0; copy < figure->copies; copy++) {
            grade_value_free(&figure->right[copy]);
        }
        free(figure->right);
        cs_words_free(&figure->patterns);
    }
    free(figures->items);
}

bool grade_value_of(const grade_figure *figure, unsigned copy, const cs_machine *machine,
                    grade_value *value) {
    if (figure->form == GRADE_AS_CONTENTS) {
        return grade_contents_of(&figure->listing, machine, copy, &value->contents);
    }
    int core = figure->is_per_core ? (int)copy : CS_ALL_CORES;
    value->number = (grade_number){grade_evaluate_on(&figure->expression, machine, core),
                                   MOST_DIGITS, !figure->expression.has_fractions};
    return true;
}

bool grade_value_in(const grade_figure *figure, unsigned copy, const cs_text *output,
                    grade_value *value) {
    for (size_t i = 0; i < figure->patterns.count; i++) {
        const char *pattern = figure->patterns.words[i];
        grade_printed printed;
        cs_span text;
        if (figure->form == GRADE_AS_NUMBER &&
            grade_find_number(pattern, copy, false, output, &printed)) {
            value->number = printed.number;
            return !printed.is_cut;
        }
        if (figure->form == GRADE_AS_TEXT && grade_find_text(pattern, copy, output, &text)) {
            cs_text_append(&value->text, text.at, cs_span_length(text));
            return !value->text.failed &&
                   cs_text_string(&value->text)[strspn(cs_text_string(&value->text), " \t\r\n")];
        }
        if (figure->form == GRADE_AS_CONTENTS &&
            grade_contents_in(&figure->listing, pattern, copy, output, &value->contents)) {
            return true;
        }
        grade_value_free(value);
    }
    return false;
}
