#include "grade/quiz/spelling.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A bar may come between two answers, so it counts as nothing only where the key has a joint. */
#define BARS "+,/"
#define JOINTS " \t-_" BARS

static const char *const *synonyms_of(const char *word, size_t length) {
    static const char *const groups[][GRADE_MOST_SYNONYMS + 2] = {
        {"hit", "h"},
        {"miss", "m"},
        {"yes", "y", "true"},
        {"no", "n", "false", "none", "-", "\xE2\x80\x93", "\xE2\x80\x94"},
        {"compulsory", "cold", "cold start", "comp", "first reference", "first access"},
        {"cold", "compulsory"},
        {"capacity", "cap"},
        {"conflict", "conf", "collision"},
        {"true sharing", "true"},
        {"false sharing", "false"},
        {"memory", "mem", "main memory", "RAM", "DRAM"},
        {"BusRd", "BusRead", "Rd", "GetS"},
        {"BusRdX", "BusReadX", "bus read exclusive", "read exclusive", "BusRdEx", "RdX", "GetM"},
        {"BusUpgr", "BusUpgrade", "BusUpg", "upgrade", "Upgr"},
        {"BusUpd", "BusUpdate", "update", "Upd"},
        {"BusWr", "BusWrite"},
        {"unlimited", "infinite", "infinity", "inf"},
        {"-", "none", "n/a", "nothing", "nil", "no", "\xE2\x80\x93", "\xE2\x80\x94"},
        {NULL}};
    size_t i = 0;
    while (groups[i][0] && (strncasecmp(groups[i][0], word, length) != 0 || groups[i][0][length])) {
        i++;
    }
    return groups[i] + 1;
}

const char *const *grade_synonyms(const char *word) {
    return synonyms_of(word, strlen(word));
}

/* What follows the word at the start of `given`, or NULL. */
static const char *pass_word(const char *word, size_t length, const char *given) {
    bool at_joint = true;
    for (const char *end = word + length; word < end; word++) {
        if (strchr(JOINTS, *word)) {
            at_joint = true;
            continue;
        }
        given += strspn(given, at_joint ? JOINTS : " \t-_");
        if (tolower((unsigned char)*given) != tolower((unsigned char)*word)) {
            return NULL;
        }
        given++;
        at_joint = false;
    }
    return given;
}

static bool has_parts(const char *word, const char *end, const char *given) {
    if (word >= end) {
        return !given[strspn(given, JOINTS)];
    }
    size_t length = strcspn(word, "+");
    length = word + length > end ? (size_t)(end - word) : length;
    const char *rest = pass_word(word, length, given);
    bool same = rest && has_parts(word + length + 1, end, rest);
    for (const char *const *other = same ? NULL : synonyms_of(word, length); !same && *other;
         other++) {
        rest = pass_word(*other, strlen(*other), given);
        same = rest && has_parts(word + length + 1, end, rest);
    }
    return same;
}

static bool is_negative(const char *text) {
    return *text == '-' && isdigit((unsigned char)text[1]);
}

static bool is_spelling(const char *word, size_t length, const char *given) {
    return *given && is_negative(word) == is_negative(given) &&
           has_parts(word, word + length, given);
}

bool grade_is_word(const char *word, const char *given) {
    return is_spelling(word, strlen(word), given);
}

bool grade_is_listed(const char *list, const char *given) {
    bool found = false;
    for (const char *end; !found && (end = strchr(list, '|')); list = end + 1) {
        found = is_spelling(list, (size_t)(end - list), given);
    }
    return found;
}

static bool run_together(char left, char right) {
    return (isalpha((unsigned char)left) && isalpha((unsigned char)right)) ||
           (isdigit((unsigned char)left) && isdigit((unsigned char)right));
}

/* The length of the longest of the list's words that stands whole at the start of the text. */
static size_t listed_length(const char *list, const char *text) {
    size_t longest = 0;
    for (const char *end; (end = strchr(list, '|')); list = end + 1) {
        size_t length = (size_t)(end - list);
        if (length > longest && strncasecmp(list, text, length) == 0 &&
            !run_together(end[-1], text[length])) {
            longest = length;
        }
    }
    return longest;
}

void grade_drop_listed(const char *list, char *text) {
    for (char *at = text; *at; at++) {
        if (at == text || !run_together(at[-1], *at)) {
            memset(at, ' ', listed_length(list, at));
        }
    }
    for (char *open = text; (open = strchr(open, '(')); open++) {
        size_t inside = strspn(open + 1, " ,");
        if (open[inside + 1] == ')') {
            memset(open, ' ', inside + 2);
        }
    }
}
