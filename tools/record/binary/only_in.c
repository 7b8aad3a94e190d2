#include "record/binary/only_in.h"

void pick_inlined(code_names *code, const char *function, const segment *own, bool *wanted) {
    for (size_t i = 0; i < own->step_count; i++) {
        uint32_t index = own->steps[i].instruction;
        wanted[i] = i && own->steps[i - 1].instruction == index
                        ? wanted[i - 1]
                        : is_inlined_from(code, index, function);
    }
}

static void judge(code_names *code, const char *function, segment *own) {
    bool wanted[TOOL_LONGEST_SEGMENT] = {0};
    pick_inlined(code, function, own, wanted);
    own->is_judged = true;
    own->is_in_function = is_code_of(code, own->steps->instruction, function);
    own->has_inlined = memchr(wanted, true, own->step_count) != NULL;
    own->ends_inlined = wanted[own->step_count - 1];
}

/* By the stack, so that a tail call stays within, and an exception or a longjmp leaves. */
static bool has_left(const call_state *thread, uint64_t stack_pointer) {
    return stack_pointer > thread->entered_at ||
           (stack_pointer - RETURN_ADDRESS_BYTES == thread->entered_at &&
            thread->last_ending == TOOL_RETURNS);
}

bool is_within(code_names *code, const char *function, call_state *thread, segment *next,
               uint64_t stack_pointer) {
    const char *symbol = code->instructions.items[next->steps->instruction].scope.function;
    if (!next->is_judged) {
        judge(code, function, next);
    }
    if (has_left(thread, stack_pointer)) {
        bool is_called_by_inlined =
            thread->was_inlined &&
            (thread->last_ending == TOOL_CALLS ||
             (thread->last_ending == TOOL_JUMPS && symbol != thread->last_function));
        thread->entered_at = next->is_in_function || is_called_by_inlined ? stack_pointer : 0;
    }
    thread->was_inlined = next->ends_inlined;
    thread->last_ending = next->ending;
    thread->last_function = symbol;
    return thread->entered_at != 0;
}

call_state inherited_calls(const call_state *parent) {
    return (call_state){parent->entered_at ? UINT64_MAX : 0};
}
