#include "tutor/steps/sequence_parser.h"

#include "base/number.h"
#include "base/span.h"
#include "base/word_list.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t\r\n,;:"

enum { NO_VERB = -1, EVICT = CACHESIM_FETCH + 1 };

static size_t starts_with_any(const char *text, const char *const *marks) {
    while (*marks && strncmp(text, *marks, strlen(*marks)) != 0) {
        marks++;
    }
    return *marks ? strlen(*marks) : 0;
}

static size_t gap_length(const char *text) {
    bool is_full_stop = *text == '.' && (!text[1] || isspace((unsigned char)text[1]));
    bool opens_list = *text == '(' && text[strcspn(text, SEPARATORS ")")] != ')';
    return (*text && strchr(SEPARATORS "{}", *text)) || is_full_stop || opens_list
               ? 1
               : cs_blank_length(text, text + strnlen(text, 3));
}

static size_t equals_length(const char *text) {
    static const char *const signs[] = {"=", "<--", "<-", "\xE2\x86\x90", NULL};
    return starts_with_any(text, signs);
}

/* Empty at the end. Every sign of assignment comes back as "=", and too long a word ends in "?". */
static tutor_word take_word(const char **at) {
    static const char *const fillers[] = {"and", "then", "from", NULL};
    tutor_word word = {""};
    while (gap_length(*at)) {
        *at += gap_length(*at);
    }
    if (equals_length(*at)) {
        *at += equals_length(*at);
        return (tutor_word){"="};
    }
    for (size_t length = 0; **at && !gap_length(*at) && !equals_length(*at); ++*at) {
        if (length + 2 < sizeof word.text) {
            word.text[length++] = **at;
        } else {
            word.text[length] = '?';
        }
    }
    size_t closing = strcspn(word.text, "()");
    if (word.text[closing] == ')' && !word.text[closing + 1] && closing) {
        word.text[closing] = '\0';
    }
    return cs_word_index(word.text, fillers) < 0 ? word : take_word(at);
}

static tutor_word peek(const tutor_parser *parser) {
    const char *at = parser->at;
    return take_word(&at);
}

static tutor_word part_of(const char *text, size_t length) {
    tutor_word word;
    (void)snprintf(word.text, sizeof word.text, "%.*s", (int)length, text);
    return word;
}

static int verb_of(const char *word) {
    static const char *const verbs[][16] = {
        [CACHESIM_READ] = {"r", "rd", "read", "reads", "ld", "load", "loads", "lw", "lh", "lb",
                           "lhu", "lbu", "ldr", "ldur"},
        [CACHESIM_WRITE] = {"w", "wr", "write", "writes", "st", "store", "stores", "sw", "sh", "sb",
                            "sd", "str", "stur"},
        [CACHESIM_FETCH] = {"i", "fetch", "fetches"},
        [EVICT] = {"evict", "evicts", "replace", "replaces"},
    };
    for (int verb = 0; verb <= EVICT; verb++) {
        if (cs_word_index(word, verbs[verb]) >= 0) {
            return verb;
        }
    }
    return NO_VERB;
}

static int number_of(const char *digits) {
    size_t length = strlen(digits);
    return length && length < 9 && strspn(digits, DIGITS) == length ? (int)strtol(digits, NULL, 10)
                                                                    : TUTOR_NO_PROCESSOR;
}

int tutor_processor_number(const char *word) {
    static const char *const titles[] = {"p", "c", "cpu", "core", NULL};
    size_t length = strcspn(word, DIGITS);
    return cs_word_index(part_of(word, length).text, titles) < 0 ? TUTOR_NO_PROCESSOR
                                                                 : number_of(word + length);
}

bool tutor_split_range(const char *operand, tutor_word *first, tutor_word *last) {
    static const char *const marks[] = {"...", "..", "-", "\xE2\x80\x93", NULL};
    size_t length = 0;
    while (operand[length] && !starts_with_any(operand + length, marks)) {
        length++;
    }
    const char *rest = operand + length + starts_with_any(operand + length, marks);
    *first = part_of(operand, length);
    *last = operand[length] ? part_of(rest, strlen(rest)) : *first;
    return operand[length];
}

/* The inside of "(u)", "[100]", "Mem[100]" or "/u"; anything else as it is. */
static tutor_word unwrap(const char *text) {
    text += strncasecmp(text, "mem[", 4) == 0 ? 3 : strncasecmp(text, "m[", 2) == 0;
    size_t length = strlen(text);
    if (length > 2 &&
        ((*text == '(' && text[length - 1] == ')') || (*text == '[' && text[length - 1] == ']'))) {
        return part_of(text + 1, length - 2);
    }
    return part_of(text + (*text == '/'), length);
}

typedef struct {
    int verb, processor;
    tutor_word operand;
} verb_word;

/* R, R100, Read(u), WriteMem[100] or, if they number processors, R1 and R1(u). */
static verb_word read_verb(const char *word, bool numbers_processors) {
    size_t length = strcspn(word, DIGITS "([/");
    length -= length > 3 && strncasecmp(word + length - 3, "mem[", 4) == 0 ? 3 : 0;
    const char *rest = word + length;
    size_t digits = strspn(rest, DIGITS);
    verb_word read = {verb_of(part_of(word, length).text), TUTOR_NO_PROCESSOR, unwrap(rest)};
    if (digits && (rest[digits] ? strchr("([/", rest[digits]) != NULL : numbers_processors)) {
        read.processor = number_of(part_of(rest, digits).text);
        read.operand = read.processor < 0 ? read.operand : unwrap(rest + digits);
    }
    return read;
}

static int state_of(const cs_protocol *protocol, const char *word) {
    static const char *const plain[] = {"I", "V", "D", NULL};
    for (unsigned state = 0; protocol && state < protocol->state_count; state++) {
        if (strcasecmp(word, protocol->states[state].name) == 0) {
            return (int)state;
        }
    }
    return protocol && !protocol->state_count ? cs_word_index(word, plain) : -1;
}

static bool is_verb_or_state(const tutor_parser *parser, const char *word) {
    return read_verb(word, false).verb != NO_VERB || state_of(parser->states, word) >= 0;
}

/* C1 may be an address, and so it needs a colon, or a verb, to be a processor. */
static bool is_subject(const tutor_parser *parser, const char *word) {
    if (tutor_is_numeral(word)) {
        return tutor_processor_number(word) >= 0 && *parser->at == ':';
    }
    return tutor_processor_number(word) >= 0 || strcasecmp(word, "dma") == 0;
}

static bool blame(const tutor_parser *parser, const char *word, const char *advice,
                  cs_error *error) {
    return CS_FAIL(error, "%s, item %u, at '%s': %s", parser->option, parser->count,
                   cs_excerpt_string(word).text, advice);
}

static bool read_value(tutor_parser *parser, const char *word, tutor_item *item, cs_error *error) {
    uint64_t size;
    if (!cs_parse_whole(word + (*word == '-'), &size) || size > INT64_MAX) {
        return blame(parser, *word ? word : "=", "a value is a whole number, as in u=7", error);
    }
    item->value = *word == '-' ? -(int64_t)size : (int64_t)size;
    item->has_value = true;
    return true;
}

/* What follows the verb: "u", "u=7", "7 to u" or, after a processor, nothing. */
static bool read_operand(tutor_parser *parser, const char *verb, bool has_subject,
                         tutor_clause *clause, cs_error *error) {
    tutor_parser ahead = *parser;
    tutor_word word = take_word(&ahead.at);
    if (strcasecmp(word.text, "to") == 0) {
        word = take_word(&ahead.at);
    }
    bool starts_next =
        *parser->at != ' ' && read_verb(word.text, parser->numbers_processors).processor >= 0;
    if (!*word.text || *word.text == '=' || starts_next || is_subject(&ahead, word.text)) {
        return has_subject || blame(parser, verb, "an address or a variable must follow", error);
    }
    if (!has_subject && verb_of(word.text) != NO_VERB) {
        return blame(parser, word.text, "expected an address or a variable, as in 'W 100'", error);
    }
    parser->at = ahead.at;
    if (strcasecmp(take_word(&ahead.at).text, "to") == 0) {
        if (!read_value(parser, word.text, &clause->item, error)) {
            return false;
        }
        word = take_word(&ahead.at);
        parser->at = ahead.at;
    }
    clause->operand = unwrap(word.text);
    return true;
}

static bool is_name(const char *word) {
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_') {
        length++;
    }
    return !word[length] && length < TUTOR_NAME_BYTES && !isdigit((unsigned char)*word);
}

static bool judge_operand(const tutor_parser *parser, bool has_subject, tutor_clause *clause,
                          cs_error *error) {
    const char *word = clause->operand.text;
    tutor_word first;
    tutor_word last;
    tutor_split_range(word, &first, &last);
    bool is_number = tutor_is_numeral(first.text) && tutor_is_numeral(last.text);
    clause->is_variable = is_name(word) && (has_subject || !strpbrk(word, DIGITS) || !is_number) &&
                          !(is_number && parser->radix == 16);
    if (clause->is_variable && !has_subject && strpbrk(word, DIGITS) && !clause->item.has_value) {
        return blame(parser, word,
                     "this is no address, and a variable with a digit needs a processor, as in "
                     "'P1 R x1'",
                     error);
    }
    return clause->is_variable || is_number ||
           blame(parser, word,
                 strchr(word, '[') ? "give arrays with --array and --loop"
                                   : "expected an address (300, 0x12C), a range (8-15), a "
                                     "variable, R or W, or a processor (P1)",
                 error);
}

/* The verb or the state, and the operand. */
static bool read_predicate(tutor_parser *parser, tutor_word word, bool *has_subject,
                           tutor_clause *clause, cs_error *error) {
    int state = *has_subject ? state_of(parser->states, word.text) : -1;
    verb_word read = read_verb(word.text, parser->numbers_processors && !*has_subject);
    if (state >= 0) {
        clause->item.action = TUTOR_HOLDING;
        clause->item.state = (uint8_t)state;
        return read_operand(parser, word.text, true, clause, error);
    }
    bool is_given_value = !*has_subject && verb_of(word.text) >= 0 && *peek(parser).text == '=';
    if (read.verb == NO_VERB || is_given_value) {
        clause->operand = unwrap(word.text);
        return true;
    }
    clause->item.ref.kind = (uint16_t)(read.verb == EVICT ? CACHESIM_READ : read.verb);
    clause->item.action = read.verb == EVICT ? TUTOR_EVICTION : clause->item.action;
    clause->operand = read.operand;
    clause->was_joined =
        !*has_subject && strlen(word.text) == 2 && read.processor < 0 && *read.operand.text;
    if (read.processor >= 0) {
        parser->processor = read.processor;
        *has_subject = true;
        return true;
    }
    return *read.operand.text || read_operand(parser, word.text, *has_subject, clause, error);
}

/* The "2." or "2)" of a numbered list. */
static bool is_item_number(const tutor_parser *parser, const char *word) {
    return number_of(word) == (int)parser->count + 1 &&
           (*parser->at == '.' || parser->at[-1] == ')') && *peek(parser).text;
}

bool tutor_next_clause(tutor_parser *parser, tutor_clause *clause, bool *more, cs_error *error) {
    tutor_word word = take_word(&parser->at);
    *clause = (tutor_clause){0};
    if (is_item_number(parser, word.text)) {
        word = take_word(&parser->at);
    }
    *more = *word.text;
    if (!*more) {
        return true;
    }
    parser->count++;
    bool has_subject = is_subject(parser, word.text) ||
                       (tutor_processor_number(word.text) >= 0 && *parser->at == ' ' &&
                        verb_of(peek(parser).text) != NO_VERB);
    bool is_dma = has_subject && tutor_processor_number(word.text) < 0;
    if (has_subject) {
        parser->processor = is_dma ? parser->processor : tutor_processor_number(word.text);
        clause->item.action = is_dma ? TUTOR_BY_DMA : TUTOR_BY_CORE;
        if (!is_verb_or_state(parser, peek(parser).text)) {
            return blame(parser, *peek(parser).text ? peek(parser).text : word.text,
                         parser->states ? "R, W or a state of the protocol must follow a processor"
                                        : "R, W or evict must follow a processor, as in 'P1 R u'",
                         error);
        }
        word = take_word(&parser->at);
    }
    if (!read_predicate(parser, word, &has_subject, clause, error)) {
        return false;
    }
    if (*peek(parser).text == '=') {
        take_word(&parser->at);
        if (!read_value(parser, take_word(&parser->at).text, &clause->item, error)) {
            return false;
        }
    }
    if (is_dma && clause->item.action != TUTOR_BY_DMA) {
        return blame(parser, word.text, "DMA has no cache, and can only read or write", error);
    }
    clause->processor = is_dma ? TUTOR_NO_PROCESSOR : parser->processor;
    return judge_operand(parser, has_subject || parser->processor >= 0, clause, error);
}
