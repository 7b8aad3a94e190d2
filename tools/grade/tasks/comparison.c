#include "grade/tasks/comparison.h"

#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>

enum { MOST_TOLD = 12, USUAL_DIGITS = 2 };

/* The fewest decimals that a program is held to, however few it prints: by default two, or as many
 * as make two significant digits if that is fewer. */
static int least_decimals(const grade_figure *figure, double right) {
    if (figure->digits >= 0) {
        return figure->digits;
    }
    return right < 1 ? USUAL_DIGITS : right < 10;
}

/* These three are false if the output has nothing like the pattern, and leave `difference` empty if
 * what it has is right. */
static bool compare_number(const grade_figure *figure, const char *pattern, unsigned core,
                           const cs_text *output, grade_number right, cs_string *difference) {
    bool is_exact = right.is_whole && figure->share_allowed == 0 && figure->gap_allowed == 0;
    bool is_ours = figure->origin == GRADE_FROM_MACHINE;
    grade_printed printed;
    if (!grade_find_number(pattern, core, is_ours && is_exact, output, &printed)) {
        return false;
    }
    grade_number yours = printed.number;
    double scale =
        is_ours && yours.is_percent && !right.is_whole && !figure->expression.has_hundred ? 100 : 1;
    double ours = right.value * scale;
    int decimals = (int)fmin(fmax(yours.decimals, least_decimals(figure, ours)), right.decimals);
    decimals = right.is_whole ? 0 : decimals;
    /* A program may have worked in single precision. */
    double rounding = right.is_whole ? 0 : pow(10, -decimals) / 2 + 2 * FLT_EPSILON * fabs(ours);
    double allowed = figure->share_allowed * fabs(ours) + figure->gap_allowed * scale;
    if (fabs(yours.value - ours) > fmax(rounding, allowed * (1 + FLT_EPSILON))) {
        cs_string_add(difference, "yours is %.*f, and ours is %.*f", (int)fmax(yours.decimals, 0),
                      yours.value, (int)fmax(decimals, 0), ours);
        if (allowed > 0) {
            cs_string_add(difference, ", give or take %.10g", allowed);
        }
        cs_string_add(difference, "; yours was read from '%s'", printed.line.text);
    }
    return true;
}

static cs_span next_line_with_text(cs_span *text) {
    while (text->at < text->end && isspace((unsigned char)*text->at)) {
        text->at++;
    }
    return text->at < text->end ? cs_without_returns(cs_take_line(text)) : *text;
}

/* Where two lines first differ in more than case and blanks; both are left empty if they do not. */
static void pass_alike(cs_span *one, cs_span *other) {
    for (;; one->at++, other->at++) {
        cs_skip_blanks(one);
        cs_skip_blanks(other);
        if (one->at == one->end || other->at == other->end ||
            tolower((unsigned char)*one->at) != tolower((unsigned char)*other->at)) {
            return;
        }
    }
}

static bool compare_text(const char *pattern, unsigned core, const cs_text *output,
                         const cs_text *right, cs_string *difference) {
    cs_span yours;
    cs_span ours = cs_span_of(cs_text_string(right));
    if (!output->length || !grade_find_text(pattern, core, output, &yours)) {
        return false;
    }
    while (!*difference->text && (yours.at < yours.end || ours.at < ours.end)) {
        cs_span lines[] = {next_line_with_text(&yours), next_line_with_text(&ours)};
        cs_span rests[] = {lines[0], lines[1]};
        pass_alike(&rests[0], &rests[1]);
        if (cs_span_length(rests[0]) || cs_span_length(rests[1])) {
            cs_string_add(difference, "yours has '%s' where ours has '%s'",
                          cs_excerpt_of(lines[0].at, cs_span_length(lines[0])).text,
                          cs_excerpt_of(lines[1].at, cs_span_length(lines[1])).text);
        }
    }
    return true;
}

static bool compare_figure(const grade_figure *figure, unsigned core, const cs_text *output,
                           const grade_value *right, cs_string *difference) {
    bool is_found = false;
    for (size_t i = 0; !is_found && i < figure->patterns.count; i++) {
        const char *pattern = figure->patterns.words[i];
        if (figure->form == GRADE_AS_NUMBER) {
            is_found = compare_number(figure, pattern, core, output, right->number, difference);
        } else if (figure->form == GRADE_AS_TEXT) {
            is_found = compare_text(pattern, core, output, &right->text, difference);
        } else {
            is_found = grade_compare_contents(&figure->listing, pattern, core, output,
                                              right->contents, difference);
        }
    }
    if (!is_found) {
        cs_string_add(difference, "nothing in your output is like '%s'", figure->patterns.words[0]);
    }
    return is_found;
}

grade_comparison grade_compare(grade_figures figures, const cs_machine *machine,
                               const cs_text *output, cs_text *out) {
    grade_comparison sum = {0};
    for (size_t i = 0; i < figures.count; i++) {
        const grade_figure *figure = &figures.items[i];
        for (unsigned core = 0; core < figure->copies; core++) {
            grade_value fresh = {0};
            cs_string difference = {""};
            bool is_found = (!machine || grade_value_of(figure, core, machine, &fresh)) &&
                            compare_figure(figure, core, output,
                                           machine ? &fresh : &figure->right[core], &difference);
            grade_value_free(&fresh);
            sum.all += figure->weight / figure->copies;
            if (is_found && !*difference.text) {
                sum.right += figure->weight / figure->copies;
                continue;
            }
            sum.first_wrong = is_found && !sum.wrong ? i : sum.first_wrong;
            *(is_found ? &sum.wrong : &sum.missing) += 1;
            if (out && sum.wrong + sum.missing <= MOST_TOLD) {
                cs_text_printf(
                    out, "%s%s%s: %s\n", figure->name, figure->is_per_core ? " of core " : "",
                    figure->is_per_core ? cs_show_count(core).text : "", difference.text);
            }
        }
    }
    if (out && sum.wrong + sum.missing > MOST_TOLD) {
        cs_text_printf(out, "and %zu more\n", sum.wrong + sum.missing - MOST_TOLD);
    }
    return sum;
}
