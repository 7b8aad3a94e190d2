#include "base/number.h"

#include "base/word_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { MOST_TWOS = 70, MOST_TENS = 19 };

int cs_take_digits(const char **text, unsigned base, uint64_t *value) {
    for (int count = 0;; count++, ++*text) {
        bool parts_thousands = base == 10 && **text == ',' && strspn(*text + 1, "0123456789") == 3;
        *text += count && (parts_thousands || (**text == '_' && cs_digit_value((*text)[1]) < base));
        unsigned digit = cs_digit_value(**text);
        if (digit >= base) {
            return count;
        }
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value)) {
            return -1;
        }
    }
}

/* What follows the 2 of a power. False, with the text left alone, if there is none. */
static bool take_exponent(const char **text, uint64_t *twos) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const char *at = *text + (**text == '^' ? 1 : cs_starts_with(*text, "**") ? 2 : 0);
    const char *digits = at;
    if (at > *text && cs_take_digits(&at, 10, twos) < 0) {
        return false;
    }
    for (unsigned digit = 0; digit < 10 && *twos <= MOST_TWOS;) {
        bool is_next = cs_starts_with(at, raised[digit]);
        if (is_next) {
            at += strlen(raised[digit]);
            *twos = *twos * 10 + digit;
        }
        digit = is_next ? 0 : digit + 1;
    }
    *text = at > digits ? at : *text;
    return at > digits;
}

/* `kilo` is 1000, 1024, or 0 for no prefix. Gives the rest of the text, or NULL. */
static const char *take_number(const char *text, uint64_t kilo, uint64_t *value, uint64_t *twos) {
    static const char prefixes[] = "KMGT";
    *value = *twos = 0;
    if (strncasecmp(text, "0x", 2) == 0) {
        text += 2;
        return cs_take_digits(&text, 16, value) > 0 ? text : NULL;
    }
    if (cs_take_digits(&text, 10, value) <= 0) {
        return NULL;
    }
    int decimals = 0;
    if (*value == 2 && take_exponent(&text, twos)) {
        *value = 1;
    } else if (*text == '.' && (text++, decimals = cs_take_digits(&text, 10, value)) <= 0) {
        return NULL;
    }
    uint64_t steps = 0;
    text += kilo ? strspn(text, " ") : 0;
    const char *prefix = *text && kilo ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        steps = (uint64_t)(prefix - prefixes) + 1;
        text += tolower((unsigned char)text[1]) == 'i' && kilo == 1024 ? 2 : 1;
    } else if (tolower((unsigned char)*text) == 'e') {
        text++;
        kilo = 10;
        if (cs_take_digits(&text, 10, &steps) <= 0 || steps > MOST_TENS) {
            return NULL;
        }
    }
    for (; steps > 0; steps--) {
        if (__builtin_mul_overflow(*value, kilo, value)) {
            return NULL;
        }
    }
    for (; decimals > 0 && *value % 10 == 0; decimals--) {
        *value /= 10;
    }
    return decimals == 0 && *twos <= MOST_TWOS ? text : NULL;
}

static bool scale(uint64_t *value, uint64_t twos) {
    return twos < 64 && !__builtin_mul_overflow(*value, UINT64_C(1) << twos, value);
}

static bool parse(const char *text, uint64_t kilo, uint64_t *value) {
    uint64_t twos;
    const char *rest = take_number(text, kilo, value, &twos);
    return rest && !*rest && scale(value, twos);
}

bool cs_parse_whole(const char *text, uint64_t *value) {
    return parse(text, 0, value);
}

bool cs_parse_count(const char *text, uint64_t *value) {
    return parse(text, 1000, value);
}

bool cs_parse_large_size(const char *text, uint64_t *value, unsigned *twos) {
    uint64_t exponent;
    const char *unit = take_number(text, 1024, value, &exponent);
    *twos = (unsigned)exponent;
    return unit && cs_word_index(unit, (const char *const[]){"", "B", "byte", "bytes", NULL}) >= 0;
}

bool cs_parse_size(const char *text, uint64_t *value) {
    unsigned twos;
    return cs_parse_large_size(text, value, &twos) && scale(value, twos);
}

cs_string cs_show_counted(uint64_t count, const char *noun) {
    return cs_string_of("%s %s%s", cs_show_count(count).text, noun, cs_plural(count));
}

cs_string cs_show_count(uint64_t value) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, value);
    cs_string shown = {{0}};
    char *out = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits[i];
    }
    return shown;
}

cs_string cs_show_size(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < CS_COUNT_OF(units); unit++) {
        bytes /= 1024;
    }
    return cs_string_of("%" PRIu64 " %s", bytes, units[unit]);
}

cs_string cs_show_address(uint64_t address) {
    return cs_string_of("0x%" PRIx64, address);
}

cs_string cs_show_percent(uint64_t part, uint64_t whole) {
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    /* A few misses must not read as none. */
    return whole ? cs_string_of("%.*f%%", part && percent < 0.01 ? 5 : 2, percent)
                 : (cs_string){"-"};
}
