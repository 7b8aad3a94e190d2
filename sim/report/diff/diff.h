/* Two recordings on one machine. As with a run, the counts go into a tree: JSON is that tree, and
 * text and CSV are made from it. */
#pragma once

#include "report/diff/matching.h"
#include "report/profile.h"

typedef struct {
    json_t *tree;              /* NULL if memory ran out */
    const cs_profile *profile; /* one whose metrics both have */
    cs_groupings groupings;
    bool has_long_names; /* either is a binary recording */
    bool is_one_program; /* false if the two have next to nothing in common */
} cs_diff;

/* result.c */

/* Free its tree. It must not outlast the profiles. */
cs_diff cs_diff_of(const cs_profile profiles[CS_VERSIONS], const cs_groupings *groupings);

/* Only the totals have cycles, and only on a CPU. */
extern const cs_metric cs_cycles_metric;

/* These read a row of the tree, or the tree itself for the totals. */
const json_t *cs_version_of(const json_t *row, unsigned version); /* NULL if that lacks the row */
uint64_t cs_count_in(const json_t *row, unsigned version, const cs_metric *metric);
int64_t cs_change_in(const json_t *row, const cs_metric *metric);

/* Whether a change is at least a hundredth of the larger total. For a class, that is the total of
 * the first level's misses. */
bool cs_is_notable(const cs_diff *diff, const cs_metric *metric, int64_t change);

/* The first cost that changed notably in these rows, or else the first. */
const cs_metric *cs_leading_cost(const cs_diff *diff, const json_t *rows);

/* summary.c: what got better and what got worse, a sentence on a line for each. */
void cs_diff_summary(const cs_diff *diff, cs_text *out);
cs_string cs_show_change(uint64_t old, uint64_t new); /* 80.0%, or 12.5x; without a sign */

/* tables.c. With a size of {0, 0} the text is whole. True if anything was left out. */
bool cs_diff_text(const cs_diff *diff, size_t columns, size_t rows, cs_text *out);
void cs_diff_csv(const cs_diff *diff, cs_text *out);
