/* --only-in: whether a thread is in the function, or in something that it has called. */
#pragma once

#include "record/binary/segments.h"

/* Start it as {0}. */
typedef struct {
    uint64_t entered_at; /* the stack pointer as the call began, or 0 outside any */
    bool was_inlined;    /* the last instruction that it ran */
    tool_ending last_ending;
    const char *last_function;
} call_state;

/* Follows a thread into a segment. If the result is false, the segment may still `has_inlined`. */
bool is_within(code_names *code, const char *function, call_state *thread, segment *next,
               uint64_t stack_pointer);

/* Of a thread that this one starts. */
call_state inherited_calls(const call_state *parent);

/* Picks the steps that were inlined from the function. */
void pick_inlined(code_names *code, const char *function, const segment *own, bool *wanted);
