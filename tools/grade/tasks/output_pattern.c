#include "grade/tasks/output_pattern.h"

#include "base/number.h"
#include "base/word_list.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#define CORE "{core}"
#define CORE_FROM_1 "{core+1}"
#define SKIP "..."

enum { MOST_LOOKED_BACK = 60, MOST_SHOWN = 60, MOST_DECIMALS = 99, MOST_BYTES = 10000 };

/* The best first: "misses: 6", "hits: 4 misses: 6", "total misses: 6", "read misses: 5". */
typedef enum { STARTS_LINE, STANDS_ALONE, IS_TOTAL, IS_QUALIFIED, NO_MATCH } fit;

typedef struct {
    const char *start, *end;
    unsigned core;
    bool is_count;
    bool takes_any_core;
} search;

typedef struct {
    const char *start, *end;
    const char *section_end; /* where the next core's label is, or the output ends */
    const char *number_end;  /* NULL if this part of the pattern has no {} */
    grade_number number;
    uint64_t set;
    bool has_core, is_other_core;
} match;

static size_t count_of(const char *pattern, const char *place) {
    const char *first = strstr(pattern, place);
    return first ? 1 + count_of(first + 1, place) : 0;
}

bool grade_check_pattern(const char *pattern, cs_error *error) {
    if (strlen(pattern) > MOST_BYTES) {
        return CS_FAIL(error, "a pattern is longer than the limit of 10,000 bytes");
    }
    return count_of(pattern, GRADE_PLACE) + count_of(pattern, GRADE_TEXT_PLACE) == 1 ||
           CS_FAIL(error, "a pattern needs one {} where the number is, as in 'hits: {}'");
}

bool grade_is_per_core(const char *pattern) {
    return strstr(pattern, CORE) || strstr(pattern, CORE_FROM_1);
}

static const char *pass_blanks(const char *at, const char *end) {
    while (at < end && isspace((unsigned char)*at)) {
        at++;
    }
    return at;
}

/* Other long numbers soon overflow, but a search would read this one again from each comma. */
static bool is_run_of_zeros(const char *at) {
    return cs_starts_with(at, "000,000,000,000,000,000,000");
}

/* A whole number, which may have commas between its thousands. NULL if there is none. */
static const char *read_whole(const char *at, uint64_t *value) {
    *value = 0;
    int digits = is_run_of_zeros(at) ? -1 : cs_take_digits(&at, 10, value);
    const char *fraction = *at == '.' ? at + 1 + strspn(at + 1, "0") : at;
    return digits <= 0 || isdigit((unsigned char)*fraction) ? NULL : at;
}

static const char *read_count(const char *at, grade_number *number) {
    uint64_t count;
    at = read_whole(at, &count);
    *number = (grade_number){(double)count, .is_whole = true};
    return at;
}

const char *grade_read_number(const char *at, grade_number *number) {
    uint64_t whole = 0;
    int digits = is_run_of_zeros(at) ? -1 : cs_take_digits(&at, 10, &whole);
    size_t decimals = *at == '.' ? strspn(at + 1, "0123456789") : 0;
    if (digits < 0 || (digits == 0 && !decimals) || decimals > MOST_DECIMALS) {
        return NULL;
    }
    *number = (grade_number){(double)whole, (int)decimals, !decimals};
    number->value += decimals ? strtod(cs_string_of("%.*s", (int)decimals + 1, at).text, NULL) : 0;
    at += decimals ? decimals + 1 : 0;
    if (tolower((unsigned char)*at) == 'e' && !isspace((unsigned char)at[1])) {
        char *end;
        long exponent = strtol(at + 1, &end, 10);
        if (end > at + 1 && exponent >= -MOST_DECIMALS && exponent <= MOST_DECIMALS) {
            *number = (grade_number){number->value * pow(10, (double)exponent),
                                     number->decimals - (int)exponent};
            at = end;
        }
    }
    number->is_percent = at[strspn(at, " ")] == '%';
    return at;
}

/* Matches the pattern up to `stop` at this very place. */
static bool match_here(const search *job, const char *pattern, const char *stop, const char *at,
                       match *found) {
    bool is_within_word = at > job->start && (isalnum((unsigned char)at[-1]) || at[-1] == '_');
    if (isspace((unsigned char)*at) || (is_within_word && isalnum((unsigned char)*at))) {
        return false;
    }
    found->start = at;
    while (at && (pattern = pass_blanks(pattern, stop)) < stop) {
        at = pass_blanks(at, job->end);
        uint64_t core;
        if (cs_starts_with(pattern, GRADE_PLACE)) {
            at = found->number_end =
                (job->is_count ? read_count : grade_read_number)(at, &found->number);
            pattern += strlen(GRADE_PLACE);
        } else if (cs_starts_with(pattern, GRADE_SET_PLACE)) {
            at = read_whole(at, &found->set);
            pattern += strlen(GRADE_SET_PLACE);
        } else if (cs_starts_with(pattern, CORE) || cs_starts_with(pattern, CORE_FROM_1)) {
            at = read_whole(at, &core);
            found->has_core = true;
            found->is_other_core = core != job->core + cs_starts_with(pattern, CORE_FROM_1);
            at = found->is_other_core && !job->takes_any_core ? NULL : at;
            pattern = strchr(pattern, '}') + 1;
        } else {
            bool same = tolower((unsigned char)*at) == tolower((unsigned char)*pattern++);
            at = same ? at + 1 : NULL;
        }
    }
    found->end = at;
    return at;
}

static const char *line_start(const search *job, const char *at, size_t most) {
    for (; most && at > job->start && at[-1] != '\n'; most--) {
        at--;
    }
    return at;
}

/* `qualifier` gets the word just before the match, if there is one. */
static fit fit_at(const search *job, const char *at, cs_string *qualifier) {
    static const char *const totals[] = {"total", "overall", "all", NULL};
    const char *start = line_start(job, at, MOST_LOOKED_BACK);
    const char *end = at;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t' || (end == at && end[-1] == '-'))) {
        end--;
    }
    const char *word = end;
    while (word > start && isalnum((unsigned char)word[-1])) {
        word--;
    }
    bool is_word = word < end && isalpha((unsigned char)*word);
    *qualifier = cs_excerpt_of(word, is_word ? (size_t)(end - word) : 0);
    if (is_word) {
        return cs_word_index(qualifier->text, totals) < 0 ? IS_QUALIFIED : IS_TOTAL;
    }
    while (start < at && !isalnum((unsigned char)*start)) {
        start++;
    }
    return start == at ? STARTS_LINE : STANDS_ALONE;
}

/* "..." cuts a pattern into parts. In "Cache {core} ... misses {}" the later part must find this
 * core's misses. So it keeps to the line of "Cache 1" if it matches there, and it stops where the
 * same label comes again, since that is the next core's. */
static match find_part(const search *job, const char *pattern, const char *stop, const char *from,
                       bool is_later) {
    const char *line_end = cs_take_line(&(cs_span){from, from < job->end ? job->end : from}).end;
    const char *limit = job->end;
    match best = {0};
    fit best_fit = NO_MATCH;
    cs_string first = {""};
    for (const char *at = from; at < limit && best_fit > (is_later ? STANDS_ALONE : STARTS_LINE);
         at++) {
        match found = {0};
        cs_string qualifier;
        if (!match_here(job, pattern, stop, at, &found)) {
            continue;
        }
        fit own = fit_at(job, at, &qualifier);
        if (best_fit == NO_MATCH) {
            first = qualifier;
            limit = is_later && at < line_end ? line_end : limit;
        } else if (is_later && strcasecmp(first.text, qualifier.text) == 0) {
            break;
        }
        if (own < best_fit) {
            best = found;
            best_fit = own;
        }
    }
    return best;
}

/* The next label like this one, set among its words in the same way: another core's or its own. */
static match next_label(const search *job, const char *pattern, const char *stop, match label,
                        bool of_other_core) {
    search any = *job;
    any.takes_any_core = true;
    cs_string qualifier;
    cs_string other_qualifier;
    fit wanted = fit_at(job, label.start, &qualifier);
    for (const char *at = label.end; at < job->end; at++) {
        match found = {0};
        if (match_here(&any, pattern, stop, at, &found) && found.is_other_core == of_other_core &&
            fit_at(job, at, &other_qualifier) == wanted &&
            strcasecmp(qualifier.text, other_qualifier.text) == 0) {
            return found;
        }
    }
    return (match){0};
}

/* Each part is settled before the next. What follows a core's label must come before the next
 * core's, or else after a later label of its own. The match runs from the start of the first part
 * to the end of the last; its end is NULL if there is none. */
static match find_parts(const search *job, const char *pattern, const char *end, const char *at) {
    if (pass_blanks(pattern, end) >= end) {
        return (match){NULL, at, job->end};
    }
    const char *skip = strstr(pattern, SKIP);
    const char *stop = skip && skip < end ? skip : end;
    for (match part = find_part(job, pattern, stop, at, at > job->start); part.end;) {
        match other = part.has_core ? next_label(job, pattern, stop, part, true) : (match){0};
        search section = *job;
        section.end = other.end ? other.start : job->end;
        match rest = find_parts(&section, stop < end ? stop + strlen(SKIP) : end, end, part.end);
        if (rest.end) {
            match all = part.number_end ? part : rest;
            all.start = part.start;
            all.end = rest.end;
            all.section_end = rest.section_end;
            return all;
        }
        part = other.end ? next_label(job, pattern, stop, other, false) : other;
    }
    return (match){0};
}

static search search_in(const cs_text *output, unsigned core) {
    const char *start = cs_text_string(output);
    return (search){start, start + (output->bytes ? output->length : 0), core};
}

bool grade_find_number(const char *pattern, unsigned core, bool is_count, const cs_text *output,
                       grade_printed *found) {
    search job = search_in(output, core);
    job.is_count = is_count;
    match all = find_parts(&job, pattern, strchr(pattern, '\0'), job.start);
    if (!all.end || !all.number_end) {
        return false;
    }
    const char *start = line_start(&job, all.number_end, MOST_SHOWN);
    const char *next = all.number_end;
    *found =
        (grade_printed){all.number, all.end == next && isalnum((unsigned char)next[*next == ',']),
                        cs_excerpt_of(start, cs_min(strcspn(start, "\r\n"), MOST_SHOWN))};
    found->number.has_percent_label = strchr(found->line.text, '%');
    return true;
}

bool grade_find_text(const char *pattern, unsigned core, const cs_text *output, cs_span *found) {
    search job = search_in(output, core);
    const char *place = strstr(pattern, GRADE_TEXT_PLACE);
    match before = find_parts(&job, pattern, place, job.start);
    if (!before.end) {
        return false;
    }
    place += strlen(GRADE_TEXT_PLACE);
    job.end = before.section_end;
    match after = find_parts(&job, place, strchr(place, '\0'), before.end);
    *found = (cs_span){before.end, after.end && after.start ? after.start : job.end};
    cs_span line = cs_take_line(&(cs_span){found->at, found->end});
    if (before.start && !*place && cs_span_length(cs_span_trim(cs_without_returns(line)))) {
        *found = line;
    }
    return true;
}

const char *grade_find_table(const char *pattern, unsigned core, const cs_text *output,
                             cs_span *lines) {
    search job = search_in(output, core);
    const char *row = pattern;
    while (strstr(row, SKIP)) {
        row = strstr(row, SKIP) + strlen(SKIP);
    }
    match heading = find_parts(&job, pattern, row, job.start);
    *lines = (cs_span){heading.end, heading.section_end};
    if (lines->at && lines->at < lines->end && row > pattern) {
        cs_take_line(lines);
    }
    return lines->at ? row : NULL;
}

bool grade_match_row(const char *row, unsigned core, cs_span line, uint64_t *set, cs_span *cells) {
    search job = {line.at, line.end, core};
    for (const char *at = line.at; at < line.end; at++) {
        match found = {0};
        if (match_here(&job, row, strstr(row, GRADE_PLACE), at, &found)) {
            *set = found.set;
            *cells = (cs_span){found.end, line.end};
            return true;
        }
    }
    return false;
}
