/* The result of a run, and its renderers. The counts are read from the machine once, into a tree;
 * JSON is that tree, and text, CSV and pages are made from it. */
#pragma once

#include "report/site_totals.h"
#include "run/driver.h"
#include "trace/merged_traces.h"

typedef struct {
    json_t *tree; /* NULL if memory ran out */
    const cs_config *config;
    unsigned cores;
    cs_window window;
    bool is_timed;
    bool understates_sharing; /* its threads ran in long turns; findings learn that */
    cs_text sharing_advice;   /* with `sharing` in the tree, whose lines have this many bytes */
    unsigned sharing_line;
} cs_result;

/* result.c */

/* With `check` if the simulation has its observer. `stream` may be NULL. The result must not
 * outlast the simulation. */
cs_result cs_result_of(const cs_simulation *simulation, const cs_stream *stream);
void cs_result_free(cs_result *result);

/* The part of the tree that any machine has. */
json_t *cs_machine_json(const cs_machine *machine, bool is_classified);

/* A core's counters, and those of one of its caches or TLBs, as in cs_counter. `core` may be
 * CS_ALL_CORES. */
const json_t *cs_core_in(const cs_result *result, int core);
const json_t *cs_cache_in(const cs_result *result, int core, unsigned owner);

/* A run's caches and then its TLBs, by name. It is a new object, or NULL when memory runs out. */
json_t *cs_caches_and_tlbs(const json_t *run);
const json_t *cs_cache_or_tlb(const json_t *run, const char *name); /* NULL if it has none */

/* text.c, coherence_text.c, csv.c */
void cs_result_text(const cs_result *result, cs_text *out); /* starts with a blank line */
void cs_coherence_text(const cs_result *result, cs_text *out);
void cs_check_text(const cs_result *result, cs_text *out);
void cs_result_csv(const cs_result *result, cs_text *out);

/* run_description.c */
void cs_describe_traces(const cs_stream *stream, cs_text *out);
void cs_describe_machine(const cs_config *config, unsigned cores, cs_text *out);
json_t *cs_traces_json(const cs_stream *stream);
cs_string cs_show_mapping(unsigned sets, unsigned ways); /* "direct-mapped", "2-way" ... */

/* virtual_memory.c: for a machine that translates. */
void cs_describe_virtual_memory(const cs_virtual_config *vm, unsigned cores, cs_text *out);
void cs_paging_text(const json_t *run, cs_text *out);

/* notes.c: what a user should know but did not ask for, a line each. */
void cs_run_notes(const cs_machine *machine, cs_text *out);
void cs_trace_notes(const cs_stream *stream, cs_text *out);
void cs_fetch_notes(const cs_config *config, const cs_stream *stream, cs_text *out);

/* How to get names for the worst of these rows of --by that lacks one. False if none matters. */
bool cs_unnamed_code_note(const json_t *rows, cs_grouping grouping, cs_text *out);

/* attribution.c, attribution_tables.c: the rows of --by, and their tables. */
json_t *cs_by_json(const cs_simulation *simulation, const cs_symbols *symbols,
                   cs_grouping grouping);
void cs_by_text(const cs_result *result, cs_grouping grouping, cs_table_style style, cs_text *out);

/* For a screen: only the misses, and only of the rows that have a thousandth of them. */
void cs_by_summary(const cs_result *result, cs_grouping grouping, size_t columns, cs_text *out);

/* The same for fetches. False if they miss too little to be worth a table. */
bool cs_by_fetch_summary(const cs_result *result, cs_grouping grouping, size_t columns,
                         cs_text *out);

/* contended_lines.c: --sharing */
enum { CS_SHARING_LINES_SHOWN = 5, CS_SHARING_LINES_IN_JSON = 1000 };
void cs_add_sharing(cs_result *result, const cs_contention *contention, const cs_symbols *symbols,
                    size_t most_lines);
void cs_sharing_text(const cs_result *result, size_t columns, cs_text *out); /* 0 for any width */

/* cache_contents.c: the lines in every cache. There can be millions, so the table needs no tree. */
void cs_contents_text(const cs_machine *machine, cs_text *out);
json_t *cs_contents_json(const cs_machine *machine);
