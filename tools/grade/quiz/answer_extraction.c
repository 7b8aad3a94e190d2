/* An answer with more round it: working, a transition, brackets or a full stop. Whatever is added
 * must be true of the cell, so that neither a hedge nor a contradiction scores. */
#include "grade/quiz/answer_match.h"
#include "grade/text_cleanup.h"

#include <ctype.h>
#include <stdio.h>

static const char *const arrows[] = {"-->", "->", "=>", "\xE2\x86\x92", " to ", NULL};
static const char *const equals[] = {"=", "\xE2\x89\x88", NULL};

/* Ends the text at the first of the signs that it has, and gives what follows, or NULL. */
static char *cut_at(char *text, const char *const *signs) {
    for (; *signs; signs++) {
        char *found = strstr(text, *signs);
        if (found) {
            *found = '\0';
            return found + strlen(*signs);
        }
    }
    return NULL;
}

static bool has_number(const grade_cell *cell) {
    bool found = false;
    for (size_t i = 0; i < cell->count; i++) {
        found |= cell->right[i].form != GRADE_WORD;
    }
    return found;
}

static bool is_bare(const grade_cell *cell, char *text, double tolerance) {
    text = grade_trim(text);
    return grade_is_spelt_right(cell, text, tolerance) ||
           grade_is_listed(cs_text_string(&cell->aliases), text);
}

/* "M (Modified)" is two answers, and both must be right. */
static bool is_glossed(const grade_cell *cell, const char *given, double tolerance) {
    grade_phrase copy;
    (void)snprintf(copy.text, sizeof copy.text, "%s", given);
    char *text = grade_trim(copy.text);
    char *open = strchr(text, '(');
    if (is_bare(cell, text, tolerance)) {
        return true;
    }
    if (!open || !cs_ends_with(text, ")")) {
        return false;
    }
    text[strlen(text) - 1] = '\0';
    *open = '\0';
    return (open == text || is_bare(cell, text, tolerance)) && is_bare(cell, open + 1, tolerance);
}

/* "P1 or P3" is no hedge where either may supply the line, and a key says just that. */
static bool is_each_right(const grade_cell *cell, const char *given, double tolerance) {
    static const char *const joints[] = {" or ", "/", ",", NULL};
    grade_phrase copy;
    (void)snprintf(copy.text, sizeof copy.text, "%s", given);
    const char *rest = cell->count > 1 ? cut_at(copy.text, joints) : NULL;
    return rest ? is_each_right(cell, copy.text, tolerance) && is_each_right(cell, rest, tolerance)
                : is_glossed(cell, given, tolerance);
}

static bool is_stated(const grade_cell *cell, char *text, double tolerance) {
    if (is_glossed(cell, text, tolerance)) {
        return true;
    }
    grade_drop_listed(cs_text_string(&cell->asides), text);
    return is_glossed(cell, text, tolerance) ||
           (!has_number(cell) && is_each_right(cell, text, tolerance));
}

/* A step of working is a name or a sum. A lone number there is an answer, and must be right. */
static bool is_working(const grade_cell *cell, char *text, double tolerance) {
    grade_phrase unhedged;
    text = grade_trim(text);
    (void)snprintf(unhedged.text, sizeof unhedged.text, "%s", text);
    grade_drop_listed("or|not|maybe|?|!|<|>|;|", unhedged.text);
    bool is_sum = strpbrk(text, "+-*/^") || strstr(text, " x ") || strstr(text, "\xC3\x97") ||
                  strstr(text, "\xC3\xB7") || strstr(text, "\xE2\x88\x92");
    return strcmp(unhedged.text, text) == 0 &&
           (is_sum || !isdigit((unsigned char)*text) || is_stated(cell, text, tolerance));
}

bool grade_is_right(const grade_cell *cell, const char *given, double tolerance) {
    grade_phrase copy;
    size_t length = strlen(given);
    if (length == 0 || length >= sizeof copy.text) {
        return false;
    }
    if (grade_is_spelt_right(cell, given, tolerance)) {
        return true;
    }
    memcpy(copy.text, given, length + 1);
    copy.text[length - (given[length - 1] == '.')] = '\0';
    char *text = copy.text;
    char *rest = *cs_text_string(&cell->earlier) ? cut_at(text, arrows) : NULL;
    if (rest) {
        return grade_is_listed(cs_text_string(&cell->earlier), grade_trim(text)) &&
               is_stated(cell, rest, tolerance);
    }
    for (; has_number(cell) && (rest = cut_at(text, equals)); text = rest) {
        if (!is_working(cell, text, tolerance)) {
            return false;
        }
    }
    return is_stated(cell, text, tolerance);
}
