/* Gathers a recorded program's sites by variable, line, function, field or library, and names each
 * group. */
#pragma once

#include "report/json.h"
#include "trace/recorded/symbols.h"

typedef enum {
    CS_BY_VARIABLE,
    CS_BY_SOURCE,
    CS_BY_FUNCTION,
    CS_BY_FIELD,
    CS_BY_LIBRARY,
    CS_BY_POSITION /* a line within one function; it has no name, and no table */
} cs_grouping;
enum { CS_GROUPINGS = CS_BY_POSITION };
extern const char *const cs_grouping_names[]; /* ends with NULL */

/* Whether it groups by where the code is, and not by what data it touches. */
static inline bool cs_groups_code(cs_grouping grouping) {
    return grouping != CS_BY_VARIABLE && grouping != CS_BY_FIELD;
}

/* Whether a recording has every instruction, and so fetches and libraries. `symbols` may be NULL.
 */
static inline bool cs_is_binary_recording(const cs_symbols *symbols) {
    return symbols && cs_find_fact(symbols, CS_FACT_RECORDER);
}

/* Those that were asked for, in order, and each once. */
typedef struct {
    cs_grouping each[CS_GROUPINGS];
    size_t count;
} cs_groupings;

bool cs_has_grouping(const cs_groupings *groupings, cs_grouping grouping);

/* What one kind of machine counts at a site, which is given by its index. */
typedef struct {
    const void *context;
    size_t count; /* the sites past this have nothing */
    bool (*is_used)(const void *context, size_t site, cs_grouping grouping);
    /* Adds a group's counts to its row, `misses` among them, and gives a weight for ties. */
    uint64_t (*add_counts)(const void *context, const size_t *sites, size_t count, json_t **row);
    bool parts_functions; /* the sites that have no line make a group for each function */
} cs_site_counter;

/* A row for each group, the most misses of data first. */
json_t *cs_rank_sites(const cs_symbols *symbols, cs_grouping grouping,
                      const cs_site_counter *counter);

/* A new list of the same rows, those with most of a count first. NULL when memory runs out. */
json_t *cs_rank_rows(const json_t *rows, const char *key);

/* Takes the rows, and adds them to a run's object: as `by` if they are the first, and under
 * `groupings` if several were asked for. */
void cs_add_grouping(json_t **run, const cs_groupings *asked, size_t index, json_t *rows);
const json_t *cs_rows_by(const json_t *run, cs_grouping grouping);

/* Appends one grouping's CSV. Several make one table, whose first column tells them apart. */
void cs_join_csv(const cs_groupings *asked, size_t index, const cs_text *csv, cs_text *out);

/* The two columns that name a row: their headings, and their cells in a new row. */
void cs_site_headings(cs_grouping grouping, cs_table *table);
void cs_site_cells(const json_t *row, const char *suffix, cs_table *table);

/* Ends a table that shows only some of its rows. */
void cs_tell_of_more(size_t shown, size_t rows, cs_text *out);
