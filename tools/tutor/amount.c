#include "tutor/amount.h"

#include "base/word_list.h"

#include <strings.h>

enum { LONGEST_AMOUNT = 63 };

const char *const tutor_unit_names[] = {"byte", "word", "block", NULL};

/* Cuts the unit off the end, with the blank or hyphen before it. */
static tutor_unit take_unit(char *text) {
    static const struct {
        const char *name;
        tutor_unit unit;
    } units[] = {
        {"byte", TUTOR_BYTES},       {"word", TUTOR_WORDS}, {"block", TUTOR_BLOCKS},
        {"line", TUTOR_BLOCKS},      {"bit", TUTOR_BITS},   {"way", TUTOR_WAYS_OR_SETS},
        {"set", TUTOR_WAYS_OR_SETS}, {"B", TUTOR_BYTES},    {"W", TUTOR_WORDS},
    };
    size_t end = strlen(text);
    end -= end && (text[end - 1] == 's' || text[end - 1] == 'S');
    for (size_t i = 0; i < CS_COUNT_OF(units); i++) {
        size_t length = strlen(units[i].name);
        if (length < end && strncasecmp(text + end - length, units[i].name, length) == 0) {
            end -= length;
            text[end - (text[end - 1] == ' ' || text[end - 1] == '-')] = '\0';
            return units[i].unit;
        }
    }
    return TUTOR_NO_UNIT;
}

static bool read_number(const char *text, tutor_ratio *value) {
    static const char *const small[] = {"one", "two",   "three", "four", "five",
                                        "six", "seven", "eight", NULL};
    uint64_t number = (uint64_t)cs_word_index(text, small) + 1;
    unsigned twos = 0;
    bool ok = number || cs_parse_large_size(text, &number, &twos);
    *value = tutor_whole(number);
    value->twos += (int)twos;
    return ok;
}

/* Passes over words that say nothing, as in "16 cache blocks" and "4-way set associative". */
static const char *skip_padding(const char *text) {
    static const char *const words[] = {" cache", " set associative", " set-associative",
                                        " associative"};
    for (size_t i = 0; i < CS_COUNT_OF(words); i++) {
        if (strncasecmp(text, words[i], strlen(words[i])) == 0) {
            return skip_padding(text + strlen(words[i]));
        }
    }
    return text;
}

bool tutor_read_amount(const char *text, tutor_ratio *value, tutor_unit *unit) {
    char plain[LONGEST_AMOUNT + 1] = {0};
    size_t length = 0;
    for (text += strspn(text, " "); *(text = skip_padding(text)) && length + 1 < LONGEST_AMOUNT;
         text++) {
        if (text[strspn(text, " ")]) {
            plain[length++] = *text;
        }
    }
    bool is_hexadecimal = strncasecmp(plain, "0x", 2) == 0 && !strchr(plain, ' ');
    *unit = is_hexadecimal ? TUTOR_NO_UNIT : take_unit(plain);
    return !*text && read_number(plain, value);
}
