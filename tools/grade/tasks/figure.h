/* What a student's simulator must print: each entry under `counters`, and its right value. */
#pragma once

#include "grade/tasks/expression.h"
#include "grade/tasks/final_contents.h"
#include "grade/tasks/output_pattern.h"

/* One member counts, by the figure's form. Start it as {0}. */
typedef struct {
    grade_number number;
    grade_contents contents;
    cs_text text;
} grade_value;

typedef enum { GRADE_AS_NUMBER, GRADE_AS_CONTENTS, GRADE_AS_TEXT } grade_figure_form;
typedef enum { GRADE_FROM_MACHINE, GRADE_FROM_SOLUTION, GRADE_FROM_CASE } grade_origin;

typedef struct {
    const cs_node *node;
    const char *name;
    cs_words patterns; /* the first that matches counts */
    grade_figure_form form;
    grade_origin origin;
    double weight; /* of all its copies together */
    bool is_per_core;
    grade_expression expression;
    double share_allowed, gap_allowed; /* its tolerance */
    int digits;                        /* the fewest decimals; -1 if it does not say */
    grade_listing listing;
    grade_value *right; /* one for each copy */
    unsigned copies;
} grade_figure;

typedef CS_ARRAY(grade_figure) grade_figures;

/* Whether any counter of the case needs its machine to be run. */
bool grade_needs_machine(const grade_test *test);

/* `config` is NULL if the case has no machine. */
bool grade_read_figures(const grade_test *test, const cs_config *config, grade_figures *figures,
                        cs_error *error);
void grade_figures_free(grade_figures *figures);

/* These fill an empty value: from a finished machine, and from the solution's output. The first is
 * false without memory, and the second if the figure is not there, or is only the start of a word.
 */
bool grade_value_of(const grade_figure *figure, unsigned copy, const cs_machine *machine,
                    grade_value *value);
bool grade_value_in(const grade_figure *figure, unsigned copy, const cs_text *output,
                    grade_value *value);
void grade_value_free(grade_value *value);
