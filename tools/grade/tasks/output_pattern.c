#include "grade/tasks/output_pattern.h"

#include "base/number.h"
#include "base/word_list.h"

#include <ctype.h>
#include <strings.h>

#define COUNT "{}"
#define CORE "{core}"
#define SKIP "..."

enum { MOST_LOOKED_BACK = 60, MOST_SHOWN = 60 };

/* The best first: "misses: 6", "hits: 4 misses: 6", "total misses: 6", "read misses: 5". */
typedef enum { STARTS_LINE, STANDS_ALONE, IS_TOTAL, IS_QUALIFIED, NO_MATCH } fit;

typedef struct {
    const char *start, *end;
    unsigned core;
} search;

typedef struct {
    const char *end;
    const char *count_end; /* NULL if this part of the pattern has no {} */
    uint64_t count;
} match;

bool grade_check_pattern(const char *pattern, cs_error *error) {
    const char *count = strstr(pattern, COUNT);
    return (count && !strstr(count + 1, COUNT)) ||
           CS_FAIL(error, "a pattern needs one {} where the number is, as in 'hits: {}'");
}

bool grade_is_per_core(const char *pattern) {
    return strstr(pattern, CORE);
}

static const char *pass_blanks(const char *at, const char *end) {
    while (at < end && isspace((unsigned char)*at)) {
        at++;
    }
    return at;
}

/* A whole number, which may have commas between its thousands. NULL if there is none. */
static const char *read_whole(const char *at, uint64_t *value) {
    *value = 0;
    int digits = cs_take_digits(&at, 10, value);
    const char *fraction = *at == '.' ? at + 1 + strspn(at + 1, "0") : at;
    return digits <= 0 || isdigit((unsigned char)*fraction) ? NULL : at;
}

/* Matches the pattern up to `stop` at this very place. */
static bool match_here(const search *job, const char *pattern, const char *stop, const char *at,
                       match *found) {
    bool is_within_word = at > job->start && (isalnum((unsigned char)at[-1]) || at[-1] == '_');
    if (isspace((unsigned char)*at) || (is_within_word && isalnum((unsigned char)*at))) {
        return false;
    }
    while (at && (pattern = pass_blanks(pattern, stop)) < stop) {
        at = pass_blanks(at, job->end);
        uint64_t core;
        if (cs_starts_with(pattern, COUNT)) {
            at = found->count_end = read_whole(at, &found->count);
            pattern += strlen(COUNT);
        } else if (cs_starts_with(pattern, CORE)) {
            at = read_whole(at, &core);
            at = core == job->core ? at : NULL;
            pattern += strlen(CORE);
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
    const char *line_end = from + strcspn(from, "\n");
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

/* Each part is settled before the next, so that nothing is tried twice. */
bool grade_find_count(const char *pattern, unsigned core, const cs_text *output,
                      grade_printed_count *found) {
    const char *at = cs_text_string(output);
    search job = {at, at + (output->bytes ? output->length : 0), core};
    while (*pattern) {
        const char *stop = strstr(pattern, SKIP) ? strstr(pattern, SKIP) : strchr(pattern, '\0');
        match part = find_part(&job, pattern, stop, at, at > job.start);
        if (!part.end) {
            return false;
        }
        if (part.count_end) {
            const char *start = line_start(&job, part.count_end, MOST_SHOWN);
            size_t length = strcspn(start, "\r\n");
            found->count = part.count;
            found->line = cs_excerpt_of(start, length < MOST_SHOWN ? length : MOST_SHOWN);
        }
        at = part.end;
        pattern = *stop ? stop + strlen(SKIP) : stop;
    }
    return true;
}
