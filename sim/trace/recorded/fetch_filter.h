/* Most records of a full trace are fetches, and nearly all of those hit the line that their set of
 * the instruction cache used last, which changes nothing but counts. For a machine of which that is
 * sure, the reader of stretches leaves them out, and only counts them. eligibility.c says when. */
#pragma once

#include "trace/recorded/reference_encoding.h"
#include "trace/recorded/stretches.h"

typedef struct {
    unsigned line_shift; /* a line holds at least the longest fetch */
    uint32_t sets;       /* a power of two */

    /* The fetches that were left out. They are whole once the trace has ended. */
    struct {
        uint64_t fetches, straddles; /* the second, of two lines */
    } by_thread[CS_MAX_RECORDED_THREADS];
    CS_ARRAY(uint64_t) by_site;

    uint64_t *recent; /* for each set, 1 + the line that this thread last fetched there */
    uint64_t changes; /* to those */
} cs_fetch_filter;

/* NULL when memory runs out. */
cs_fetch_filter *cs_fetch_filter_new(unsigned line_shift, uint32_t sets);
void cs_fetch_filter_free(cs_fetch_filter *filter);

/* A stretch keeps only the fetches that may reach another line than the one before. If all its
 * lines are the recent ones, these go too, and what is left is `data`. */
typedef struct {
    uint64_t recent_at; /* the filter's changes, when its lines were last all recent */
    uint64_t uses[2];   /* with no fetch given, and with those that it keeps */
    uint64_t *lines;    /* that it fetches from, in turn; each plus 1 */
    uint32_t *sites;    /* of all its fetches; those that it keeps come first */
    uint16_t line_count;
    uint8_t dropped[2]; /* fetches, in each kind of use */
    uint8_t straddles, data_count;
    cs_step data[]; /* the lines follow them */
} cs_filtered_stretch;

/* As cs_add_stretch. */
cs_stretch *cs_add_filtered_stretch(const cs_fetch_filter *filter, cs_stretch_model *model,
                                    const cs_step *steps, size_t count);

/* Whether a use of the stretch must give the fetches that it keeps. */
CS_INLINE bool cs_enters_lines(cs_fetch_filter *filter, cs_filtered_stretch *own) {
    if (own->recent_at == filter->changes) {
        return false;
    }
    bool is_new = false;
    uint64_t set_mask = filter->sets - 1;
    for (size_t i = 0, count = own->line_count; i < count; i++) {
        uint64_t line = own->lines[i];
        is_new |= filter->recent[line & set_mask] != line;
        filter->recent[line & set_mask] = line;
    }
    own->recent_at = filter->changes;
    filter->changes += is_new;
    return is_new;
}

/* Another thread may be on another core, or may have taken the lines away. */
void cs_forget_recent_fetches(cs_fetch_filter *filter);

/* Fills `by_site`. False when memory runs out. */
bool cs_count_filtered_sites(cs_fetch_filter *filter, const cs_stretch_model *model);
