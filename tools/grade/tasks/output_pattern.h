/* Finding a figure in a program's output: "hits: {}", "Cache {core} ... misses {}". */
#pragma once

#include "base/span.h"
#include "base/text_buffer.h"

#define GRADE_PLACE "{}"
#define GRADE_SET_PLACE "{set}"
#define GRADE_TEXT_PLACE "{text}"

/* It must have one of those two. */
bool grade_check_pattern(const char *pattern, cs_error *error);

bool grade_is_per_core(const char *pattern);

typedef struct {
    double value;
    int decimals;  /* 2 for 0.25, and -3 for 1.5e4 */
    bool is_whole; /* it has neither point nor exponent */
    bool is_percent;
    bool has_percent_label; /* a % is elsewhere on its line */
} grade_number;

/* Gives the number's end, or NULL if none starts here. It may have commas between its thousands. */
const char *grade_read_number(const char *at, grade_number *number);

typedef struct {
    grade_number number;
    bool is_cut;    /* the pattern ends at it, but its word goes on, as in 0x1f or 0,25 */
    cs_string line; /* that it was read from, or the end of that */
} grade_printed;

/* The number at the match that fits best. For a count, one with a fraction is no match. */
bool grade_find_number(const char *pattern, unsigned core, bool is_count, const cs_text *output,
                       grade_printed *found);

/* What lies between the matches of the parts before and after {text}. With none after it, text that
 * starts on the line of its label ends with that line. */
bool grade_find_text(const char *pattern, unsigned core, const cs_text *output, cs_span *found);

/* For a table, the part of a pattern after its last "..." is one row, and the rest its heading.
 * This finds all the lines after the heading's, and gives the row's pattern; or else NULL. */
const char *grade_find_table(const char *pattern, unsigned core, const cs_text *output,
                             cs_span *lines);

/* Whether a line is such a row. `set` gets the number at {set}, and `cells` what follows {}. */
bool grade_match_row(const char *row, unsigned core, cs_span line, uint64_t *set, cs_span *cells);
