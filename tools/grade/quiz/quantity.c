#include "grade/quiz/quantity.h"

#include "base/word_list.h"
#include "grade/quiz/spelling.h"
#include "grade/text_cleanup.h"
#include "tutor/calc/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define DECIMAL "0123456789"

/* SMALL_B is the b of someone who writes no capitals, so it may be a bit or a byte. */
enum { NO_UNIT, BITS, BYTES, SMALL_B, WORDS, SECONDS, CYCLES, HERTZ, FLOPS, TIMES, INTENSITY };

/* The singulars of each kind. Those after INTENSITY are things that are counted. */
static const char *const kinds[] = {
    [NO_UNIT] = "",
    [BITS] = "bit|",
    [BYTES] = "byte|B|octet|byte line|byte block|B line|B block|B page|",
    [SMALL_B] = "",
    [WORDS] = "word|W|",
    [SECONDS] = "",
    [CYCLES] = "cc|cyc|clk|CPU cycle|processor cycle|clock tick|",
    [HERTZ] = "Hz|hertz|",
    [FLOPS] = "flop|",
    [TIMES] = "x|times|fold|",
    [INTENSITY] = "flop/B|flop/byte|flops/B|flops/byte|op/byte|ops/byte|",
    "line|block|frame|thread block|",
    "set|",
    "way|",
    "hit|",
    "miss|",
    "eviction|replacement|",
    "writeback|write back|",
    "access|reference|",
    "transaction|",
    "message|",
    "step|",
    "link|hop|edge|",
    "processor|core|node|CPU|",
    "thread|",
    "warp|",
    "register|",
    "sector|"};

typedef struct {
    double number; /* before its prefix */
    grade_unit unit;
    unsigned power; /* of its prefix: 1 for K */
    bool is_binary; /* for certain, as Ki is */
    bool is_percentage;
    bool is_pair; /* 0/1 is two answers, and no fraction */
} quantity;

static bool is_size(const grade_unit *unit) {
    return unit->kind >= BITS && unit->kind <= WORDS;
}

/* A K of these is 1000; of anything else, it may be 1024. */
static bool is_rate(const grade_unit *unit) {
    return unit->per_second || unit->kind == HERTZ || unit->kind == FLOPS;
}

bool grade_has_time(const grade_unit *unit) {
    return unit->kind == SECONDS || unit->kind == CYCLES || is_rate(unit);
}

static bool cut_ending(char *text, const char *ending) {
    size_t length = strlen(text);
    bool has_it = length > strlen(ending) && !strcasecmp(text + length - strlen(ending), ending);
    text[length - (has_it ? strlen(ending) : 0)] = '\0';
    return has_it;
}

static unsigned kind_of(const char *noun) {
    static const char *const plurals[] = {"", "s", "es", NULL};
    for (unsigned kind = 0; kind < CS_COUNT_OF(kinds); kind++) {
        for (const char *at = kinds[kind], *end; (end = strchr(at, '|')); at = end + 1) {
            size_t length = (size_t)(end - at);
            if (strncasecmp(noun, at, length) == 0 && cs_word_index(noun + length, plurals) >= 0) {
                return kind;
            }
        }
    }
    return NO_UNIT;
}

/* What follows a prefix may be nothing, as in 4K. */
static bool read_prefixed(const char *text, quantity *found) {
    static const char *const prefixes[][4] = {{"kibi", "Ki", "kilo", "K"},
                                              {"mebi", "Mi", "mega", "M"},
                                              {"gibi", "Gi", "giga", "G"},
                                              {"tebi", "Ti", "tera", "T"},
                                              {"pebi", "Pi", "peta", "P"}};
    found->unit.kind = kind_of(text);
    for (unsigned i = 0; !found->unit.kind && !found->power && i < 4 * CS_COUNT_OF(prefixes); i++) {
        const char *prefix = prefixes[i / 4][i % 4];
        const char *rest = strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
        if (rest && (!*rest || (found->unit.kind = kind_of(rest + (*rest == ' '))))) {
            found->power = i / 4 + 1;
            found->is_binary = i % 4 < 2;
        }
    }
    return found->unit.kind || found->power;
}

static bool read_time(const char *text, grade_unit *unit) {
    tutor_scale scale = {0};
    double one;
    cs_error ignored;
    if (!tutor_read_measure(cs_string_of("1 %s", text).text, TUTOR_TIME, &scale, &one, &ignored) ||
        !scale.name) {
        return false;
    }
    unit->kind = scale.size > 0 ? SECONDS : CYCLES;
    unit->size = scale.size > 0 ? scale.size : 1;
    return true;
}

static bool read_unit(const char *text, quantity *found) {
    static const char *const per_second[] = {"/s", "/sec", "/second", " per second", " per sec"};
    cs_string copy = cs_string_of("%s", text + strspn(text, " -"));
    char *name = copy.text + (*copy.text == '(' && cut_ending(copy.text, ")"));
    *found = (quantity){.unit.size = 1};
    (void)snprintf(found->unit.name, sizeof found->unit.name, "%.23s", name);
    if (read_time(name, &found->unit)) {
        return true;
    }
    for (size_t i = 0; !found->unit.per_second && i < CS_COUNT_OF(per_second); i++) {
        found->unit.per_second = cut_ending(name, per_second[i]);
    }
    if (strlen(name) > 2 && strcasecmp(name + strlen(name) - 3, "bps") == 0) {
        found->unit.per_second = cut_ending(name, "ps");
    }
    for (char *hyphen; (hyphen = strchr(name, '-'));) {
        *hyphen = ' ';
    }
    if (!read_prefixed(name, found)) {
        return false;
    }
    if (found->unit.kind == BYTES && (cs_ends_with(name, "b") || cs_ends_with(name, "bs"))) {
        found->unit.kind = isupper((unsigned char)*name) ? BITS : SMALL_B;
    }
    /* FLOPS is the plural, and the rate. */
    found->unit.per_second &= found->unit.kind != FLOPS;
    return true;
}

/* "Sixty-four"; -1 for any other text. */
static int read_spelt(const char *text) {
    static const char *const small[] = {
        "zero",     "one",     "two",     "three",     "four",     "five",     "six",
        "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
        "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", NULL};
    static const char *const tens[] = {"twenty",  "thirty", "forty",  "fifty", "sixty",
                                       "seventy", "eighty", "ninety", NULL};
    size_t length = strcspn(text, " -");
    int ten = cs_word_index(cs_string_of("%.*s", (int)length, text).text, tens);
    if (ten < 0) {
        return cs_word_index(text, small);
    }
    int rest = text[length] ? cs_word_index(text + length + 1, small) : 0;
    return rest >= 0 && rest < 10 ? 20 + 10 * ten + rest : -1;
}

static bool read_number(const char *text, size_t length, quantity *found) {
    cs_string copy = cs_string_of("%.*s", (int)length, text);
    const char *number = grade_trim(copy.text);
    cs_error ignored;
    found->is_percentage = cs_ends_with(number, "%");
    found->number = read_spelt(number);
    found->is_pair = cs_starts_with(number, "0/") || cs_ends_with(number, "/1");
    if (!number[strspn(number, DECIMAL ". %")]) {
        char *end;
        /* The tutor doubts 4.000, but on a sheet a point never parts thousands. */
        found->number = strtod(number, &end) / (found->is_percentage ? 100 : 1);
        return end != number &&
               strcmp(end + strspn(end, " "), found->is_percentage ? "%" : "") == 0;
    }
    /* It would also pass over a unit that we do not know. */
    bool has_letter_last = *number && isalpha((unsigned char)number[strlen(number) - 1]);
    return found->number >= 0 || ((!has_letter_last || strncasecmp(number, "0x", 2) == 0) &&
                                  tutor_read_measure(number, TUTOR_NUMBER_FROM_0, &(tutor_scale){0},
                                                     &found->number, &ignored));
}

/* `new` is no longer than `old`. */
static void replace_all(cs_string *string, const char *old, const char *new) {
    char *kept = string->text;
    for (const char *at = string->text; *at;) {
        bool is_old = strncasecmp(at, old, strlen(old)) == 0;
        size_t length = is_old ? strlen(new) : 1;
        memmove(kept, is_old ? new : at, length);
        kept += length;
        at += is_old ? strlen(old) : 1;
    }
    *kept = '\0';
}

/* A comma before exactly three digits parts thousands; any other is a decimal point. */
static cs_string respell(const char *text) {
    static const char *const spellings[][2] = {
        {"\xC3\x97", "x"}, {"\xE2\x80\x89", " "}, {"\xE2\x80\xAF", " "},  {" x 10^", "e"},
        {"x10^", "e"},     {" * 10^", "e"},       {"*10^", "e"},          {"percent", "%"},
        {"per cent", "%"}, {" / ", "/"},          {" per byte", "/byte"}, {" cache", ""}};
    cs_string plain = cs_string_of("%s", text);
    for (size_t i = 0; i < CS_COUNT_OF(spellings); i++) {
        replace_all(&plain, spellings[i][0], spellings[i][1]);
    }
    grade_drop_listed("~|about|around|roughly|approx|approx.|approximately|set associative|"
                      "set-associative|associative|total|a total of|in total|in all|there are|"
                      "on average|each|",
                      plain.text);
    size_t length = 0;
    for (const char *at = grade_trim(plain.text); *at; at++) {
        bool parts_thousands = length && *plain.text != '0' && strchr(", '", *at) &&
                               isdigit((unsigned char)plain.text[length - 1]) &&
                               strspn(at + 1, DECIMAL) == 3;
        if (!parts_thousands) {
            plain.text[length++] = (char)(*at == ',' ? '.' : *at);
        }
    }
    plain.text[length] = '\0';
    return plain;
}

static bool read_quantity(const char *text, quantity *found) {
    cs_string plain = respell(text);
    const char *start = plain.text;
    if (*start == 'x' && start[1] && start[strspn(start, "x ." DECIMAL)] == '\0') {
        return read_unit("x", found) && read_number(start + 1, strlen(start + 1), found);
    }
    bool is_hexadecimal = strncasecmp(start, "0x", 2) == 0;
    for (const char *at = start + strcspn(start, is_hexadecimal ? " " : DECIMAL " -"); *at; at++) {
        if (!strpbrk(at, DECIMAL) && read_unit(at, found) &&
            read_number(start, (size_t)(at - start), found)) {
            return !found->is_percentage;
        }
    }
    *found = (quantity){0};
    return read_number(start, strlen(start), found);
}

static double prefix_of(const quantity *found, bool prefers_binary) {
    return pow(found->is_binary || (prefers_binary && !is_rate(&found->unit)) ? 1024 : 1000,
               found->power);
}

grade_unit grade_unit_named(const char *name) {
    quantity found;
    if (!read_unit(name, &found)) {
        return (grade_unit){0};
    }
    found.unit.size *= prefix_of(&found, true);
    *found.unit.name = '\0';
    return found.unit;
}

/* A cell called line or s may hold a size, and cost_of_misses holds no misses. */
grade_unit grade_unit_of_cell(const char *name) {
    cs_string words = cs_string_of("%s", name);
    replace_all(&words, "_", " ");
    replace_all(&words, "-", " ");
    cs_string simple = words;
    grade_drop_listed("per|of|by|for|with|without|at|on|from|to|after|before|over|", simple.text);
    const char *last = strrchr(words.text, ' ') ? strrchr(words.text, ' ') + 1 : words.text;
    if (strcmp(simple.text, words.text) != 0 || strlen(last) < 2) {
        return (grade_unit){0};
    }
    if (strcasecmp(last, "speedup") == 0) {
        return grade_unit_named("x");
    }
    grade_unit unit = grade_unit_named(last);
    bool is_plural = cs_ends_with(last, "s") && !cs_ends_with(last, "ss");
    return unit.kind && unit.kind != TIMES && (is_plural || (is_size(&unit) && unit.size > 1))
               ? unit
               : (grade_unit){0};
}

/* 32 KB is kept as 32768 bytes, but 2 GHz as 2. */
bool grade_read_key(const char *text, double *number, grade_unit *unit) {
    quantity found;
    if (!read_quantity(text, &found)) {
        return false;
    }
    *number = found.number;
    if (is_rate(&found.unit)) {
        found.unit.size *= prefix_of(&found, true);
    } else if (found.power) {
        *number *= prefix_of(&found, true);
        const char *noun = kinds[found.unit.kind == SMALL_B ? BYTES : found.unit.kind];
        (void)snprintf(found.unit.name, sizeof found.unit.name, "%.*s%s", (int)strcspn(noun, "|"),
                       noun, *noun ? "s" : "");
    }
    *unit = found.unit.kind || found.unit.per_second ? found.unit : *unit;
    return true;
}

static double bits_in(unsigned kind, uint64_t word_bytes) {
    return kind == BITS ? 1 : kind == BYTES ? 8 : word_bytes ? 8 * (double)word_bytes : NAN;
}

/* How many of the wanted kind make one of the given; NAN if they measure different things. */
static double exchange_rate(const grade_unit *given, const grade_unit *wanted) {
    if (!given->kind || !wanted->kind) {
        bool is_other = given->kind ? wanted->per_second && !is_rate(given)
                                    : given->per_second && !is_rate(wanted);
        return is_other ? NAN : 1;
    }
    if (given->per_second != wanted->per_second) {
        return NAN;
    }
    if (given->kind == wanted->kind) {
        return 1;
    }
    if (is_size(given) && is_size(wanted)) {
        bool is_in_doubt = given->kind == SMALL_B || wanted->kind == SMALL_B;
        return is_in_doubt && given->kind != WORDS && wanted->kind != WORDS
                   ? 1
                   : bits_in(given->kind, wanted->word_bytes) /
                         bits_in(wanted->kind, wanted->word_bytes);
    }
    /* "It misses 4 times." A time whose question names no unit may be in cycles. */
    return (given->kind == TIMES && wanted->kind > INTENSITY) ||
                   (given->kind == CYCLES && wanted->kind == SECONDS && wanted->size == 0)
               ? 1
               : NAN;
}

bool grade_is_quantity(const char *text, double number, double margin, const grade_unit *unit) {
    quantity given;
    if (!read_quantity(text, &given) || given.is_pair ||
        (given.is_percentage && (is_size(unit) || grade_has_time(unit)))) {
        return false;
    }
    double value = given.number * exchange_rate(&given.unit, unit);
    bool is_bare = !given.unit.kind && !given.power;
    bool is_timed = given.unit.kind == SECONDS || is_rate(&given.unit) || is_rate(unit);
    /* Where the question names no unit of time, the student's must be the one that it meant. */
    if (is_bare || (unit->size == 0 && is_timed)) {
        return fabs(value - number) <= margin;
    }
    value *= given.unit.size / (unit->size > 0 ? unit->size : 1);
    return fabs(value * prefix_of(&given, !is_rate(unit)) - number) <= margin ||
           fabs(value * prefix_of(&given, false) - number) <= margin;
}
