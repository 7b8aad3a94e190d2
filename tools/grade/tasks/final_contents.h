/* The lines that a cache holds at the end, as a program prints them: a row for each set, with each
 * tag in hexadecimal, and a mark after those that are dirty. */
#pragma once

#include "base/array.h"
#include "grade/assignment.h"
#include "machine/inspect.h"

/* The keys of a counter that only a listing has. */
#define GRADE_LISTING_FIELDS GRADE_KEY("order"), GRADE_KEY("dirty"), GRADE_KEY("show")

typedef struct {
    int cache; /* -1 if this case's machine does not have what is listed */
    int part, order, show;
    const char *mark; /* empty if it is not printed */
    unsigned ways;
} grade_listing;

typedef struct {
    uint64_t set, tag;
    uint32_t way;
    bool is_dirty;
} grade_line;

/* By set, and then in the listing's order. */
typedef CS_ARRAY(grade_line) grade_contents;

/* Whether a counter's name is like contents, L2.contents or stream_contents. */
bool grade_is_listing(const char *name);

/* `node` is the counter's, and `config` is NULL if the case has no machine. */
bool grade_read_listing(const grade_test *test, const cs_config *config, const cs_node *node,
                        const char *name, grade_listing *listing, cs_error *error);

/* These fill empty contents, and are false without memory or, for the second, a row. */
bool grade_contents_of(const grade_listing *listing, const cs_machine *machine, unsigned core,
                       grade_contents *contents);
bool grade_contents_in(const grade_listing *listing, const char *pattern, unsigned core,
                       const cs_text *output, grade_contents *contents);

/* False if the output has no such listing. `difference` is left empty if it is right. */
bool grade_compare_contents(const grade_listing *listing, const char *pattern, unsigned core,
                            const cs_text *output, grade_contents right, cs_string *difference);
