#include "grade/tasks/comparison.h"

#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>

enum { MOST_TOLD = 12, USUAL_DIGITS = 2, STREAM_DIGITS = 6 /* that %g and cout print */ };

/* The decimals that a number is held to: those that it has, but no more than the right one is known
 * to. However few it has, they are the figure's digits, or else two significant ones or two. With
 * no point at all, it was more likely divided in integers than rounded. */
static int decimals_of(const grade_figure *figure, grade_number yours, grade_number ours,
                       int shift) {
    int usual = ours.value < 1 ? USUAL_DIGITS : ours.value < 10;
    if (yours.is_whole && !yours.is_percent && ours.value > 0) {
        usual = STREAM_DIGITS - 1 - (int)floor(log10(ours.value));
    }
    int decimals = (int)fmin(fmax(yours.decimals, usual), ours.decimals);
    return figure->digits < 0
               ? decimals
               : (int)fmax(fmin(yours.decimals, ours.decimals), figure->digits - shift);
}

/* Ours is first multiplied by 10 to the `shift`, as a rate is to make a percentage. */
static cs_string differ(const grade_figure *figure, grade_number yours, grade_number ours,
                        int shift) {
    double scale = pow(10, shift);
    ours.value *= scale;
    ours.decimals -= shift;
    int decimals = ours.is_whole ? 0 : decimals_of(figure, yours, ours, shift);
    /* A program may have worked in single precision. */
    double rounding =
        ours.is_whole ? 0 : pow(10, -decimals) / 2 + 2 * FLT_EPSILON * fabs(ours.value);
    double allowed = figure->share_allowed * fabs(ours.value) + figure->gap_allowed * scale;
    cs_string difference = {""};
    if (fabs(yours.value - ours.value) > fmax(rounding, allowed * (1 + FLT_EPSILON))) {
        cs_string_add(&difference, "yours is %.*f, and ours is %.*f", (int)fmax(yours.decimals, 0),
                      yours.value, (int)fmax(decimals, 0), ours.value);
    }
    if (*difference.text && allowed > 0) {
        cs_string_add(&difference, ", give or take %.10g", allowed);
    }
    return difference;
}

/* This and the next are false if the output has nothing like the pattern, and leave `difference`
 * empty if what it has is right. */
static bool compare_number(const grade_figure *figure, const char *pattern, unsigned core,
                           const cs_text *output, grade_number right, cs_string *difference) {
    bool is_exact = right.is_whole && figure->share_allowed == 0 && figure->gap_allowed == 0;
    bool is_ours = figure->origin == GRADE_FROM_MACHINE;
    grade_printed printed;
    if (!grade_find_number(pattern, core, is_ours && is_exact, output, &printed)) {
        return false;
    }
    int shift = 2 * (printed.number.is_percent - right.is_percent);
    /* Two programs may print one percentage, with the sign after it in one and before it in the
     * other. */
    bool are_percentages = printed.number.has_percent_label && right.has_percent_label;
    bool is_rate = is_ours ? !right.is_whole && !figure->expression.has_hundred : !are_percentages;
    *difference = differ(figure, printed.number, right, is_rate ? shift : 0);
    if (*difference->text) {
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

/* False unless blanks are passed that part two digits. */
static bool skip_gap(cs_span *line, bool follows_digit) {
    const char *start = line->at;
    cs_skip_blanks(line);
    return follows_digit && line->at > start && line->at < line->end &&
           isdigit((unsigned char)*line->at);
}

/* But for case, and blanks other than those between numbers. */
static bool are_alike(cs_span one, cs_span other) {
    for (bool follows_digit = false;
         skip_gap(&one, follows_digit) == skip_gap(&other, follows_digit); one.at++, other.at++) {
        if (one.at == one.end || other.at == other.end ||
            tolower((unsigned char)*one.at) != tolower((unsigned char)*other.at)) {
            return one.at == one.end && other.at == other.end;
        }
        follows_digit = isdigit((unsigned char)*one.at);
    }
    return false;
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
        if (!are_alike(lines[0], lines[1])) {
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
