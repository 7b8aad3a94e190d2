/* Gathers a recorded program's sites by variable or by line of source, and names each group. */
#pragma once

#include "report/json.h"
#include "trace/recorded/symbols.h"

typedef enum { CS_BY_VARIABLE, CS_BY_SOURCE } cs_grouping;

/* What one kind of machine counts at a site, which is given by its index. */
typedef struct {
    const void *context;
    size_t count; /* the sites past this have nothing */
    bool (*is_used)(const void *context, size_t site, cs_grouping grouping);
    /* Adds a group's counts to its row, `misses` among them, and gives a weight for ties. */
    uint64_t (*add_counts)(const void *context, const size_t *sites, size_t count, json_t **row);
    bool parts_functions; /* the sites that have no line make a group for each function */
} cs_site_counter;

/* A row for each group, the most misses first. */
json_t *cs_rank_sites(const cs_symbols *symbols, cs_grouping grouping,
                      const cs_site_counter *counter);

/* The two columns that name a row: their headings, and their cells in a new row. */
void cs_site_headings(cs_grouping grouping, cs_table *table);
void cs_site_cells(const json_t *row, const char *suffix, cs_table *table);

/* Ends a table that shows only some of its rows. */
void cs_tell_of_more(size_t shown, size_t rows, cs_text *out);
