/* Steps for people and for programs. */
#pragma once

#include "tutor/sheet_writer.h"
#include "tutor/steps/steps.h"
#include "tutor/textbook_conventions.h"

typedef struct {
    const tutor_textbook *book;
    bool why;
    bool as_coherence; /* a column for each core, in place of tags and sets */
    bool tells_cycles; /* the question gave latencies */
    bool may_cut_rows; /* to the screen, which then says so itself */
} tutor_view;

/* A lone cache has nobody to ask, so its write hit is a hit in every book. */
static inline bool tutor_upgrades_are_misses(const tutor_view *view) {
    return view->as_coherence && view->book->upgrades_are_misses;
}

/* labels.c: numbers are in the question's own base and unit. */

cs_string tutor_core_name(const tutor_steps *steps, unsigned core); /* P1 */
cs_string tutor_node_name(const tutor_steps *steps, const tutor_step *step,
                          const tutor_event *message, bool is_sender);
cs_string tutor_show_address(const tutor_steps *steps, uint64_t address);
cs_string tutor_show_tag(const tutor_steps *steps, unsigned cache, tutor_location place);
cs_string tutor_show_set(const tutor_steps *steps, unsigned cache, tutor_location place);
cs_string tutor_show_block(const tutor_steps *steps, unsigned cache, tutor_location place);

/* How many of `unit` come before it, padded to the width that a physical address leaves. */
cs_string tutor_show_physical(const tutor_steps *steps, uint64_t address, uint64_t unit);

/* Those of the aligned `size` bytes around an address, as "x1,x2"; or empty. */
cs_string tutor_variables_in(const tutor_sequence *sequence, uint64_t address, uint64_t size);

/* A line's variables, or else its block number. */
cs_string tutor_line_name(const tutor_steps *steps, unsigned cache, tutor_location place);

/* What a hit read from a given cache; "-" if that is unknown, and empty if it is no read. */
cs_string tutor_show_datum(const tutor_steps *steps, const tutor_step *step);

/* Kinds of miss mean little in a given cache, whose past is unknown. */
static inline bool tutor_tells_kinds(const tutor_steps *steps) {
    return !steps->sequence->givens.has[TUTOR_CACHE_TABLE];
}

/* The step as a sequence would have it: "P3 W u=7". */
cs_string tutor_show_reference(const tutor_steps *steps, const tutor_step *step);

/* "conflict" or "true sharing"; empty for TUTOR_NONE. */
const char *tutor_kind_name(int kind);

/* "memory", "L2" or "P1"; empty if nothing was loaded. */
cs_string tutor_source_name(const tutor_steps *steps, const tutor_step *step);

/* "hit", "miss" or "upgrade", as the view's book has it; empty if no cache was asked. */
const char *tutor_result_name(const tutor_step *step, const tutor_view *view);

/* What passed on the bus, as "BusRd, Flush", or to and from the home, as "read P1>home, ...". */
void tutor_write_traffic(const tutor_steps *steps, const tutor_step *step, cs_text *out);

/* "succeeds" or "fails"; empty if the step is no attempt, or its outcome is unknown. */
const char *tutor_outcome_name(const tutor_step *step);

/* What sets a machine apart from the others, such as "MESI" or "write-back"; else its letter. */
cs_string tutor_machine_name(const tutor_steps *machines, unsigned count, unsigned which);

extern const char *const tutor_entry_names[]; /* by cs_entry_state */

/* explanation.c: why the step went as it did in the caches, in a sentence or two; and the same
 * after its translation. */
void tutor_explain_access(const tutor_steps *steps, size_t index, cs_text *out);
void tutor_explain_step(const tutor_steps *steps, size_t index, cs_text *out);

/* json.c: a run, with "steps". */
json_t *tutor_steps_json(const tutor_steps *steps);

/* table.c: the table `steps`, of one machine or of several side by side. A narrow screen loses the
 * columns that are least needed. */
void tutor_steps_table(const tutor_steps *machines, unsigned count, const tutor_view *view,
                       tutor_sheet *sheet);

/* answer.c and summary.c: the answer, and the tables `summary` and `arrays`. */
void tutor_steps_answer(const tutor_steps *machines, unsigned count, const tutor_view *view,
                        const tutor_sheet *sheet);
void tutor_steps_summary(const tutor_steps *machines, unsigned count, const tutor_view *view,
                         const tutor_sheet *sheet);
void tutor_steps_arrays(const tutor_steps *machines, unsigned count, const tutor_sheet *sheet);

/* contents.c: the table `contents` or, of machines that only preloaded, `preloaded`. */
void tutor_steps_contents(const tutor_steps *machines, unsigned count, const tutor_view *view,
                          const tutor_sheet *sheet);

/* For any table of contents: the rows that it may have, and the table, or a note if `held` is more.
 */
uint64_t tutor_contents_room(const tutor_sheet *sheet);
void tutor_write_contents(const tutor_sheet *sheet, const char *name, const char *title,
                          cs_table *table, uint64_t held, const char *things);

/* conventions.c: lines for tutor_sheet_notes. */
void tutor_note_machines(const tutor_steps *machines, unsigned count, const tutor_view *view,
                         cs_text *notes);

/* A line for each cache and convention: its label, `joint`, what it says, and `end`. */
void tutor_note_rules(const cs_config *config, bool with_protocol, const char *joint,
                      const char *end, cs_text *notes);
void tutor_note_locks(const tutor_sequence *sequence, const char *joint, const char *end,
                      cs_text *notes);
