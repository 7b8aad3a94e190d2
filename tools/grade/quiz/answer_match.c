#include "grade/quiz/answer_match.h"

#include "base/array.h"
#include "base/word_list.h"
#include "tutor/radix.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define DECIMAL "0123456789"

static const double usual_tolerance = 0.01, rounding = 1e-9;

void grade_cell_free(grade_cell *cell) {
    free(cell->right);
    cs_text_free(&cell->aliases);
    cs_text_free(&cell->asides);
    cs_text_free(&cell->earlier);
}

void grade_add_words(cs_text *list, const char *words) {
    cs_text_add(list, words);
    cs_text_add(list, *words ? "|" : "");
}

/* Each state's letters, and then its names. */
static const char *const states[][3] = {{"M", "modified"},
                                        {"O", "owned", "owner"},
                                        {"E", "exclusive", "exclusive clean"},
                                        {"S", "shared"},
                                        {"I", "invalid", "invalidated"},
                                        {"F", "forward", "forwarding"},
                                        {"V", "valid"},
                                        {"D", "dirty"},
                                        {"Sc", "shared clean"},
                                        {"Sm", "shared modified"}};

void grade_add_state(cs_text *list, const char *state) {
    grade_add_words(list, state);
    for (size_t i = 0; i < CS_COUNT_OF(states); i++) {
        bool is_it = strcasecmp(state, states[i][0]) == 0 || strcasecmp(state, states[i][1]) == 0;
        for (size_t name = 0; is_it && name < CS_COUNT_OF(*states) && states[i][name]; name++) {
            grade_add_words(list, strcasecmp(state, states[i][name]) ? states[i][name] : "");
        }
    }
}

/* "set 0", "speedup of 4", "the tag is 20 bits wide" */
static void add_name(grade_cell *cell) {
    cs_string spaced = cs_string_of("%s", cell->name);
    for (char *joint; (joint = strpbrk(spaced.text, "_-"));) {
        *joint = ' ';
    }
    cs_text_printf(&cell->asides, "%s|%s|%s of|the|is|", cell->name, spaced.text, spaced.text);
    if (cs_ends_with(spaced.text, " bits")) {
        cs_text_printf(&cell->asides, "%.*s|wide|long|", (int)(strlen(spaced.text) - 5),
                       spaced.text);
    }
    grade_add_words(&cell->asides, strstr(cell->name, "speedup") ? "speedup|faster" : "");
    grade_add_words(&cell->asides, strstr(cell->name, "amat") ? "per access|/access" : "");
    grade_add_words(&cell->asides, strstr(cell->name, "efficiency") ? "efficient" : "");
}

static void accept(grade_cell *cell, grade_answer answer, const char *text) {
    if (cell->count == 0 && answer.form != GRADE_WORD && strlen(cell->name) > 2) {
        add_name(cell);
    }
    (void)snprintf(answer.text, sizeof answer.text, "%.71s", text);
    cell->failed |= !CS_APPEND(cell->right, cell->count, answer);
}

void grade_accept_word(grade_cell *cell, const char *word) {
    accept(cell, (grade_answer){.form = GRADE_WORD}, *word ? word : "-");
}

void grade_accept_measure(grade_cell *cell, double value, tutor_measure measure, tutor_scale scale,
                          grade_unit unit) {
    bool is_share = measure == TUTOR_SHARE || measure == TUTOR_PERCENT;
    if (measure == TUTOR_TIME || measure == TUTOR_RATE) {
        unit = measure == TUTOR_TIME ? grade_unit_named(scale.name ? scale.name : "s") : unit;
        grade_add_words(&cell->asides, scale.name ? "" : "units|time units|units of time");
        unit.size = scale.name && scale.size == 0 ? 1 : scale.size;
        (void)snprintf(unit.name, sizeof unit.name, "%s", scale.name ? scale.name : "");
    }
    accept(cell,
           (grade_answer){isinf(value) ? GRADE_WORD : GRADE_NUMBER, .number = value,
                          .unit = is_share ? grade_unit_named("x") : unit,
                          .is_percentage = is_share},
           tutor_show_measure(value, measure, &scale).text);
}

void grade_accept_count(grade_cell *cell, uint64_t count, grade_unit unit) {
    accept(cell, (grade_answer){GRADE_NUMBER, .number = (double)count, .unit = unit},
           tutor_show_digits(count, 10, 0).text);
}

void grade_accept_bits(grade_cell *cell, uint64_t value, unsigned width) {
    cs_string text = cs_string_of("0x%s", tutor_show_digits(value, 16, width).text);
    accept(cell, (grade_answer){GRADE_BITS, .bits = value, .width = width}, text.text);
}

/* In lower case, and without the bytes of `dropped`. */
static grade_phrase squeeze(const char *text, const char *dropped) {
    grade_phrase kept = {""};
    for (size_t length = 0; *text && length + 1 < sizeof kept.text; text++) {
        bool is_sign = !length && *text == '-' && isdigit((unsigned char)text[1]);
        if (is_sign || !strchr(dropped, *text)) {
            kept.text[length++] = (char)tolower((unsigned char)*text);
        }
    }
    return kept;
}

/* A comma is no part of these, since it may come between two answers. */
static bool read_digits(const char *text, size_t length, unsigned base, uint64_t *value) {
    const char *at = text;
    *value = 0;
    return cs_take_digits(&at, base, value) == (int)length && length && at == text + length;
}

/* A squeezed number that names its base: 0xce7, ce7h or 0b101. */
static bool read_marked(const char *text, uint64_t *value) {
    size_t length = strlen(text);
    return (cs_starts_with(text, "0x") && read_digits(text + 2, length - 2, 16, value)) ||
           (cs_ends_with(text, "h") && read_digits(text, length - 1, 16, value)) ||
           (cs_starts_with(text, "0b") && read_digits(text + 2, length - 2, 2, value));
}

/* In a question of the lecturer's own, E may be a choice; only the cell's name makes it a state. */
static void accept_typed_word(grade_cell *cell, const char *word) {
    static const char *const kinds[] = {"compulsory",   "cold",          "capacity",  "conflict",
                                        "true sharing", "false sharing", "coherence", NULL};
    grade_add_words(&cell->asides, cell->count ? "" : "policy|protocol|state");
    grade_add_words(&cell->asides, cs_word_index(word, kinds) < 0 ? "" : "miss");
    grade_add_words(&cell->asides, strncasecmp(word, "write", 5) == 0 ? "cache" : "");
    if (strstr(cell->name, "state")) {
        grade_add_state(&cell->aliases, word);
    }
    grade_accept_word(cell, word);
}

/* Only a decimal, or what calc would take, is a number for certain: 3CC is hexadecimal, and 1,2 is
 * a list. */
static bool is_measure(const char *text) {
    static const tutor_measure measures[] = {TUTOR_NUMBER_FROM_0, TUTOR_TIME, TUTOR_RATE};
    bool found = !text[strspn(text, DECIMAL ".%")];
    for (size_t i = 0; !found && i < CS_COUNT_OF(measures); i++) {
        double value;
        cs_error ignored;
        found = tutor_read_measure(text, measures[i], &(tutor_scale){0}, &value, &ignored);
    }
    return found;
}

void grade_accept_typed(grade_cell *cell, const char *text) {
    size_t length = strlen(text);
    uint64_t bits;
    bool is_marked = strncasecmp(text, "0x", 2) == 0;
    bool is_padded = text[0] == '0' && length > 1;
    if (cs_starts_with(text, "0b") && read_digits(text + 2, length - 2, 2, &bits)) {
        accept(cell, (grade_answer){GRADE_BITS, .bits = bits, .width = (unsigned)length - 2}, text);
        return;
    }
    if (is_marked ? read_digits(text + 2, length - 2, 16, &bits)
                  : is_padded && read_digits(text, length, 16, &bits)) {
        grade_accept_bits(cell, bits, 4 * (unsigned)(length - (is_marked ? 2 : 0)));
        return;
    }
    bool is_percentage = strchr(text, '%');
    grade_answer answer = {GRADE_NUMBER, .is_percentage = is_percentage,
                           .unit = is_percentage ? grade_unit_named("x")
                                                 : grade_unit_of_cell(cell->name)};
    bool is_read = grade_read_key(text, &answer.number, &answer.unit);
    bool is_hexadecimal = strpbrk(text, DECIMAL) && read_digits(text, length, 16, &bits);
    bool has_unit = isdigit((unsigned char)*text) && *answer.unit.name;
    if (is_read && (is_measure(text) || (has_unit && !is_hexadecimal))) {
        accept(cell, answer, text);
        /* 1.2 G is no whole size, so its G is a unit, which a student may leave off. */
        if (!answer.unit.per_second && !*answer.unit.name &&
            isalpha((unsigned char)text[length - 1]) && answer.number != floor(answer.number)) {
            grade_accept_typed(cell,
                               cs_string_of("%.*s", (int)strspn(text, DECIMAL "."), text).text);
        }
    } else if (is_hexadecimal) {
        grade_accept_bits(cell, bits, 4 * (unsigned)length);
    } else {
        accept_typed_word(cell, text);
    }
}

/* A number that says its base in words: "10 (hex)". */
static bool read_labelled(const char *given, uint64_t *value) {
    static const struct {
        const char *labels;
        unsigned base;
    } bases[] = {{"hex|in hex|hexadecimal|in hexadecimal|base 16|", 16},
                 {"bin|binary|in binary|base 2|", 2},
                 {"decimal|in decimal|(dec)|base 10|", 10}};
    for (size_t i = 0; strpbrk(given, " (") && i < CS_COUNT_OF(bases); i++) {
        grade_phrase bare;
        (void)snprintf(bare.text, sizeof bare.text, "%s", given);
        grade_drop_listed(bases[i].labels, bare.text);
        if (strcmp(bare.text, given) != 0) {
            bare = squeeze(bare.text, " \t_");
            const char *digits = bare.text;
            digits += bases[i].base == 16 && cs_starts_with(digits, "0x") ? 2 : 0;
            return read_digits(digits, strlen(digits), bases[i].base, value);
        }
    }
    return false;
}

/* Bare digits may be in any base, but binary must be too long to pass for hexadecimal. */
static bool is_bits(const grade_answer *answer, const char *given) {
    grade_phrase digits = squeeze(given, " \t_");
    size_t length = strlen(digits.text);
    uint64_t value;
    return (read_marked(digits.text, &value) && value == answer->bits) ||
           (read_labelled(given, &value) && value == answer->bits) ||
           (read_digits(digits.text, length, 16, &value) && value == answer->bits) ||
           (length > (answer->width + 3) / 4 && read_digits(digits.text, length, 2, &value) &&
            value == answer->bits) ||
           (*digits.text != '0' && read_digits(digits.text, length, 10, &value) &&
            value == answer->bits);
}

/* A line, by its first and last addresses: 20-2F. */
static bool is_range(const grade_answer *answer, const char *given) {
    grade_phrase range = squeeze(given, " ");
    char *dash = strchr(range.text, '-');
    if (!answer->span || !dash) {
        return false;
    }
    *dash = '\0';
    return is_bits(answer, range.text) &&
           is_bits(&(grade_answer){.bits = answer->bits + answer->span - 1}, dash + 1);
}

double grade_margin(const grade_answer *answer, double tolerance) {
    bool is_whole = fabs(answer->number - round(answer->number)) < rounding;
    return answer->number * (tolerance >= 0 ? tolerance : is_whole ? 0 : usual_tolerance);
}

static bool is_number(const grade_answer *answer, const char *given, double tolerance) {
    double margin = grade_margin(answer, tolerance) + rounding;
    uint64_t whole;
    if (!grade_has_time(&answer->unit) &&
        (read_marked(squeeze(given, " _").text, &whole) || read_labelled(given, &whole))) {
        return fabs((double)whole - answer->number) <= margin;
    }
    return strcmp(given, answer->text) == 0 ||
           grade_is_quantity(given, answer->number, margin, &answer->unit) ||
           (answer->is_percentage && grade_is_quantity(cs_string_of("%s%%", given).text,
                                                       answer->number, margin, &answer->unit));
}

bool grade_is_spelt_right(const grade_cell *cell, const char *given, double tolerance) {
    bool right = false;
    for (const grade_answer *each = cell->right;
         *given && !right && each < cell->right + cell->count; each++) {
        right = each->form == GRADE_WORD   ? grade_is_word(each->text, given)
                : each->form == GRADE_BITS ? is_bits(each, given) || is_range(each, given)
                                           : is_number(each, given, tolerance);
    }
    return right;
}
