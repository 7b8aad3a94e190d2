/* The segments that the tool defines, and the stretches of the trace that record them. */
#pragma once

#include "record/binary/channel.h"
#include "record/binary/views.h"

/* A segment, or some of its steps, as a stretch of the trace. End it with free. */
typedef struct {
    cs_stretch *stretch;
    uint32_t references;
    code_step *steps; /* with the stretch's numbers for their bases */
    uint8_t *words; /* for each of those bases, the stack's first: its place among the segment's */
    base_viewer viewers[];
} recorded_segment;

typedef struct {
    recorded_segment *whole; /* NULL until it is first recorded */
    uint32_t word_count;     /* of its bases */
    bool uses_stack;
    tool_ending ending;

    /* For --only-in, once it has run. */
    bool is_judged, is_in_function, has_inlined, ends_inlined;
    recorded_segment *inlined;

    size_t step_count;
    code_step steps[];
} segment;

typedef struct {
    code_names *code;
    CS_ARRAY(segment *) numbered; /* as the tool has them */
    cs_map distinct;              /* by a hash of the steps, since code is translated many times */

    /* The definition under way. */
    code_scope scope;
    uint32_t instruction;
    code_step steps[TOOL_LONGEST_SEGMENT];
    size_t step_count;
} segment_table;

segment_table segment_table_new(code_names *code);

/* Frees what it holds. A new tool may then number its segments afresh. */
void segment_table_empty(segment_table *table);

/* Takes an event that is part of a definition. False if it makes no sense. */
bool define_segment(segment_table *table, tool_event kind, const uint64_t *words, const char *text);

/* Adds a stretch to the trace, of the steps that are `wanted`, or of all. It must be written next.
 * NULL when memory runs out, or the trace has too much code. */
recorded_segment *record_segment(code_names *code, cs_stretch_model *model, const segment *own,
                                 const bool *wanted);
