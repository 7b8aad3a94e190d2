/* Rules fill in what they can. When none can, a free quantity is tried: if a law then leads from it
 * to something known, bisection finds the values that fit. */
#include "tutor/calc/solver.h"

#include "tutor/calc/formula.h"

#include <math.h>

/* A given may have been rounded to three figures. */
static const double ROUNDING = 0.005, NOISE = 1e-12;

int tutor_quantity_named(const tutor_topic *topic, const char *name, size_t length) {
    for (int i = 0; topic->quantities[i].name; i++) {
        const char *own = topic->quantities[i].name;
        if (strncmp(own, name, length) == 0 && !own[length]) {
            return i;
        }
    }
    return -1;
}

static unsigned index_of(const tutor_calculation *sum, const char *name, size_t length) {
    return (unsigned)tutor_quantity_named(sum->topic, name, length) % TUTOR_MOST_QUANTITIES;
}

static unsigned target_of(const tutor_calculation *sum, const tutor_rule *rule) {
    return index_of(sum, rule->name, strlen(rule->name));
}

static bool is_known(const tutor_result *result) {
    return result->standing != TUTOR_IS_FREE && result->standing != TUTOR_IS_BOUNDED;
}

double tutor_calculated(const tutor_calculation *calculation, const char *name) {
    int index = tutor_quantity_named(calculation->topic, name, strlen(name));
    return index >= 0 && is_known(&calculation->results[index]) ? calculation->results[index].value
                                                                : NAN;
}

bool tutor_rule_applies(const tutor_calculation *calculation, const tutor_rule *rule) {
    return !rule->variant || (calculation->variant && !strcmp(rule->variant, calculation->variant));
}

static double look_up(const void *context, const char *name, size_t length) {
    const tutor_calculation *sum = context;
    return sum->results[index_of(sum, name, length)].value;
}

/* A bit for each quantity on the rule's right side. */
static unsigned inputs_of(const tutor_calculation *sum, const tutor_rule *rule) {
    unsigned inputs = 0;
    size_t length = 0;
    for (const char *at = rule->formula; (at = tutor_next_name(at + length, &length));) {
        inputs |= 1U << index_of(sum, at, length);
    }
    return inputs;
}

static unsigned known_in(const tutor_calculation *sum) {
    unsigned known = 0;
    for (unsigned i = 0; i < TUTOR_MOST_QUANTITIES; i++) {
        known |= (unsigned)is_known(&sum->results[i]) << i;
    }
    return known;
}

static unsigned givens_behind(const tutor_calculation *sum, unsigned quantities) {
    unsigned givens = 0;
    for (; quantities; quantities &= quantities - 1) {
        givens |= sum->results[cs_lowest_bit(quantities)].givens;
    }
    return givens;
}

static bool is_ready(const tutor_calculation *sum, const tutor_rule *rule) {
    return tutor_rule_applies(sum, rule) && !(inputs_of(sum, rule) & ~known_in(sum));
}

static double tidy(double value) {
    return fabs(value - round(value)) < 10 * NOISE * fmax(1, fmin(fabs(value), 1e6))
               ? round(value) + 0
               : value;
}

static void settle(tutor_calculation *sum, unsigned index, tutor_result result) {
    sum->results[index] = result;
    sum->order[sum->found++] = index;
}

static void propagate(tutor_calculation *sum, bool is_trial) {
    for (const tutor_rule *rule = sum->topic->rules; rule->name;) {
        unsigned target = target_of(sum, rule);
        bool may_fill = sum->results[target].standing == TUTOR_IS_FREE && is_ready(sum, rule) &&
                        !(is_trial && rule->role == TUTOR_ONE_WAY);
        double value = may_fill ? tutor_evaluate(rule->formula, look_up, sum) : NAN;
        if (isnan(value)) {
            rule++;
            continue;
        }
        settle(sum, target,
               (tutor_result){.standing = TUTOR_IS_FOUND,
                              .value = value,
                              .rule = rule,
                              .givens = givens_behind(sum, inputs_of(sum, rule))});
        rule = sum->topic->rules;
    }
}

static tutor_calculation suppose(const tutor_calculation *sum, unsigned index, double value) {
    tutor_calculation trial = *sum;
    trial.results[index] = (tutor_result){.standing = TUTOR_IS_FOUND, .value = value};
    propagate(&trial, true);
    return trial;
}

typedef struct {
    const tutor_calculation *sum;
    const tutor_rule *rule;
    unsigned index;
} equation;

/* How far the rule's right side overshoots its left, as a share of the left. */
static double excess(const equation *task, double value) {
    tutor_calculation trial = suppose(task->sum, task->index, value);
    double wanted = trial.results[target_of(&trial, task->rule)].value;
    return (tutor_evaluate(task->rule->formula, look_up, &trial) - wanted) /
           (wanted > 0 ? wanted : 1);
}

/* The point between `inside` and `outside` that is last to keep sign * excess within the noise. */
static double edge(const equation *task, double sign, double inside, double outside) {
    if (sign * excess(task, outside) <= NOISE) {
        return outside;
    }
    for (unsigned round = 0; round < 160; round++) {
        double middle = (inside + outside) / 2;
        *(sign * excess(task, middle) <= NOISE ? &inside : &outside) = middle;
    }
    return inside;
}

static cs_string name_quantities(const tutor_calculation *sum, unsigned quantities,
                                 bool with_values) {
    cs_string list = {{0}};
    while (quantities) {
        unsigned index = cs_lowest_bit(quantities);
        const tutor_quantity *quantity = &sum->topic->quantities[index];
        const tutor_result *result = &sum->results[index];
        quantities &= quantities - 1;
        cs_string_add(&list, "--%s", quantity->name);
        if (with_values) {
            cs_string_add(&list, " %s%s",
                          tutor_show_measure(result->value, quantity->measure, &sum->scale).text,
                          result->standing == TUTOR_IS_ASSUMED ? " (assumed; '?' asks for it)"
                                                               : "");
        }
        cs_string_add(&list, "%s", cs_bit_count(quantities) > 1 ? ", " : quantities ? " and " : "");
    }
    return list;
}

static bool solve_for(tutor_calculation *sum, const equation *task, unsigned givens,
                      cs_error *error) {
    const tutor_quantity *quantity = &sum->topic->quantities[task->index];
    double least = tutor_least(quantity->measure);
    double most = tutor_most(quantity->measure);
    double start = isnan(excess(task, least)) ? least + NOISE : least;
    double sign = excess(task, most) >= excess(task, start) ? 1 : -1;
    double low = edge(task, -sign, most, start);
    double high = edge(task, sign, start, most);
    bool is_counted = tutor_is_counted(quantity->measure);
    low = is_counted ? ceil(low) : low;
    high = is_counted ? floor(high) : high;
    bool is_range = is_counted ? high > low : high - low > 1e-6 * fmax(high, 1e-2);
    if (!(fabs(excess(task, low)) < 1e-6) || (is_counted && high < low)) {
        return CS_FAIL(error, "no value of %s fits %s; change one of them", quantity->name,
                       name_quantities(sum, givens, true).text);
    }
    /* Ten figures drop the error of the search. */
    double middle = is_range ? low : (low + high) / 2;
    double grain = middle > 1e-9 ? pow(10, 10 - ceil(log10(middle))) : 1;
    settle(
        sum, task->index,
        (tutor_result){.standing = is_range ? TUTOR_IS_BOUNDED : TUTOR_IS_FOUND,
                       .value = is_counted ? low : round(middle * grain) / grain,
                       .most = high < tutor_most(quantity->measure) || high == 1 ? high : INFINITY,
                       .rule = task->rule,
                       .givens = givens});
    return true;
}

/* Solves for one free quantity, if a law allows it. */
static bool search(tutor_calculation *sum, bool *progress, cs_error *error) {
    unsigned known = known_in(sum);
    unsigned bounded = 0;
    for (unsigned index = 0; index < TUTOR_MOST_QUANTITIES; index++) {
        bounded |= sum->results[index].standing == TUTOR_IS_BOUNDED;
    }
    *progress = false;
    for (unsigned index = 0; !bounded && sum->topic->quantities[index].name; index++) {
        tutor_calculation trial =
            suppose(sum, index, 0.75 + tutor_least(sum->topic->quantities[index].measure));
        for (const tutor_rule *rule = sum->topic->rules; !(known >> index & 1) && rule->name;
             rule++) {
            unsigned target = target_of(sum, rule);
            if (rule->role <= TUTOR_DEFINITION && known >> target & 1 && !is_ready(sum, rule) &&
                is_ready(&trial, rule)) {
                *progress = true;
                return solve_for(sum, &(equation){sum, rule, index},
                                 givens_behind(&trial, inputs_of(sum, rule) | 1U << target), error);
            }
        }
    }
    return true;
}

static bool check_results(tutor_calculation *sum, cs_error *error) {
    for (unsigned place = 0; place < sum->found; place++) {
        const tutor_quantity *quantity = &sum->topic->quantities[sum->order[place]];
        tutor_result *result = &sum->results[sum->order[place]];
        result->value = tidy(result->value);
        const char *need = tutor_misfit(result->value, quantity->measure);
        if (need) {
            return CS_FAIL(error, "with %s, %s would be %s, but it must be %s",
                           name_quantities(sum, result->givens, true).text, quantity->name,
                           tutor_show_real(result->value).text, need);
        }
    }
    for (const tutor_rule *rule = sum->topic->rules; rule->name; rule++) {
        unsigned target = target_of(sum, rule);
        tutor_measure measure = sum->topic->quantities[target].measure;
        const tutor_result *result = &sum->results[target];
        if (rule->role == TUTOR_ONE_WAY || !is_known(result) || !is_ready(sum, rule)) {
            continue;
        }
        double value = tutor_evaluate(rule->formula, look_up, sum);
        if (fabs(value - result->value) >
            1e-9 + (tutor_is_counted(measure) ? 0 : ROUNDING * value)) {
            unsigned givens = givens_behind(sum, inputs_of(sum, rule) | 1U << target);
            return CS_FAIL(error, "the givens %s contradict: %s = %s gives %s; drop or change one",
                           name_quantities(sum, givens, true).text, rule->name, rule->formula,
                           tutor_show_measure(value, measure, &sum->scale).text);
        }
    }
    return true;
}

static bool check_enough(const tutor_calculation *sum, cs_error *error) {
    const tutor_rule *first = NULL;
    unsigned used = 0;
    bool answers = false;
    for (const tutor_rule *rule = sum->topic->rules; rule->name; rule++) {
        if (tutor_rule_applies(sum, rule)) {
            used |= inputs_of(sum, rule) | 1U << target_of(sum, rule);
            first = !first && rule->role == TUTOR_LAW && inputs_of(sum, rule) ? rule : first;
        }
    }
    for (unsigned index = 0; sum->topic->quantities[index].name; index++) {
        const tutor_result *result = &sum->results[index];
        answers |= result->rule && result->rule->role != TUTOR_DEFINITION &&
                   result->rule->role != TUTOR_TIE && result->givens;
        if (result->is_mentioned && !(used >> index & 1)) {
            return CS_FAIL(error, "--%s does not apply to %s", sum->topic->quantities[index].name,
                           sum->variant);
        }
    }
    return answers || !first ||
           CS_FAIL(error,
                   "too few givens: %s = %s, so leave out only one of those; 'cachesim calc "
                   "%s --list' explains each",
                   first->name, first->formula, sum->topic->name);
}

static void choose_variant(tutor_calculation *sum) {
    const tutor_variant *variants = sum->topic->variants;
    for (const tutor_variant *each = variants; each && each->name && each->signs[0]; each++) {
        for (size_t i = 0; i < CS_COUNT_OF(each->signs) && each->signs[i]; i++) {
            if (each == variants ||
                sum->results[index_of(sum, each->signs[i], strlen(each->signs[i]))].is_mentioned) {
                sum->variant = each->name;
            }
        }
    }
}

bool tutor_calculate(tutor_calculation *calculation, cs_error *error) {
    choose_variant(calculation);
    for (unsigned index = 0; calculation->topic->quantities[index].name; index++) {
        const tutor_quantity *quantity = &calculation->topic->quantities[index];
        tutor_result *result = &calculation->results[index];
        if (quantity->otherwise && !result->is_mentioned &&
            tutor_read_measure(quantity->otherwise, quantity->measure, &calculation->scale,
                               &result->value, error)) {
            result->standing = TUTOR_IS_ASSUMED;
            result->givens = 1U << index;
        }
    }
    bool ok = true;
    for (bool progress = true; ok && progress;) {
        propagate(calculation, false);
        ok = check_results(calculation, error) && search(calculation, &progress, error);
    }
    return ok && check_enough(calculation, error);
}

void tutor_show_working(const tutor_calculation *calculation, unsigned place, cs_text *rule,
                        cs_text *numbers) {
    unsigned index = calculation->order[place];
    const tutor_rule *used = calculation->results[index].rule;
    unsigned target = target_of(calculation, used);
    unsigned shown = known_in(calculation);
    for (unsigned later = place; later < calculation->found; later++) {
        shown &= ~(1U << calculation->order[later]);
    }
    if (target != index) {
        cs_text_printf(rule, "solve %s = ", used->name);
        cs_text_printf(numbers, "%s = ", tutor_show_real(calculation->results[target].value).text);
    }
    cs_text_add(rule, used->formula);
    const char *at = used->formula;
    size_t length;
    for (const char *name; (name = tutor_next_name(at, &length)); at = name + length) {
        unsigned input = index_of(calculation, name, length);
        cs_text_append(numbers, at, (size_t)(name - at));
        cs_text_add(numbers, shown >> input & 1
                                 ? tutor_show_real(calculation->results[input].value).text
                                 : calculation->topic->quantities[input].name);
    }
    cs_text_add(numbers, at);
}
