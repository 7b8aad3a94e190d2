#include "record/pthread/address_map.h"

#include "record/names/block_names.h"

enum { PAGE = 4096, FRAME_RECORD = 16, FRAME_ARRAYS = 8, VERSIONS = 256 };

typedef struct {
    frame_base base;
    uint32_t call_site;
    unsigned array_count;
    uint16_t arrays[FRAME_ARRAYS];
    uint64_t array_starts[FRAME_ARRAYS];
} frame;

typedef struct {
    frame *frames;
    size_t depth, room;
    uint64_t tls_anchor;
    uint64_t versions[VERSIONS]; /* by depth */
} call_stack;

struct address_map {
    namer *names;
    const channel *shared;
    call_stack stacks[MOST_THREADS];
    block_map blocks;
    cs_map pages;         /* placed by the system: numbered from 1 as they are met */
    uint64_t found_bytes; /* of the object that the search under way has found, or 0 */
};

address_map *address_map_new(namer *names, const channel *shared) {
    address_map *memory = calloc(1, sizeof *memory);
    if (memory) {
        memory->names = names;
        memory->shared = shared;
        memory->blocks = block_map_new();
        memory->pages = cs_map_new(sizeof(uint64_t));
    }
    return memory;
}

void address_map_free(address_map *memory) {
    if (!memory) {
        return;
    }
    for (size_t id = 0; id < MOST_THREADS; id++) {
        free(memory->stacks[id].frames);
    }
    block_map_free(&memory->blocks);
    cs_map_free(&memory->pages);
    free(memory);
}

size_t address_map_depth(const address_map *memory, unsigned thread) {
    return memory->stacks[thread].depth;
}

static void leave(call_stack *stack) {
    if (stack->depth) {
        stack->versions[--stack->depth % VERSIONS]++;
    }
}

static void enter(address_map *memory, call_stack *stack, const event *next, const event *operand) {
    /* A longjmp leaves frames without telling. */
    while (stack->depth && stack->frames[stack->depth - 1].base.frame_pointer <= next->address) {
        leave(stack);
    }
    if (CS_EXTEND(stack->frames, stack->room, stack->depth + 1)) {
        stack->frames[stack->depth++] =
            (frame){{next->address, operand->address, next->pc}, operand->pc};
    } else {
        memory->names->symbols->failed = true;
    }
}

static void place_array(call_stack *stack, const event *next) {
    frame *top = stack->depth ? &stack->frames[stack->depth - 1] : NULL;
    unsigned at = 0;
    while (top && at < top->array_count && top->arrays[at] != next->pc) {
        at++;
    }
    if (top && at < FRAME_ARRAYS) {
        top->arrays[at] = (uint16_t)next->pc;
        top->array_starts[at] = next->address;
        top->array_count += at == top->array_count;
        stack->versions[(stack->depth - 1) % VERSIONS]++;
    }
}

static bool is_small(uint64_t address) {
    return address >= HEAP_AT && address < MAPPINGS_AT;
}

static bool is_fixed(uint64_t address) {
    return address >= HEAP_AT && address < FIXED_END;
}

static void allocate(address_map *memory, const call_stack *stack, const event *next,
                     const event *operand) {
    uint64_t bytes = operand->address;
    allocation made = {bytes, operand->pc, 1, {next->pc}};
    for (; made.call_count <= cs_min(stack->depth, MOST_CALLS - 1); made.call_count++) {
        made.calls[made.call_count] = stack->frames[stack->depth - made.call_count].call_site;
    }
    named_block fresh = {next->address, next->address + bytes, name_block(memory->names, &made),
                         next->address};
    count_block(memory->names, fresh.variable, made.traits);
    if (is_fixed(fresh.start)) {
        keep_block(memory->names, (cs_instance){fresh.variable, fresh.start, bytes}, 0);
    }
    bool is_in_arena = is_small(fresh.low) && is_small(fresh.high);
    /* There a block runs on to the next one's header. */
    fresh.high = is_in_arena ? (fresh.high + sizeof(uint64_t) + GRANULE - 1) / GRANULE * GRANULE
                             : fresh.high;
    block_map_add(&memory->blocks, fresh, is_in_arena);
    memory->names->symbols->failed |= memory->blocks.failed;
}

void address_map_follow(address_map *memory, const event *next, const event *operand) {
    call_stack *stack = &memory->stacks[next->thread];
    switch (next->kind) {
    case EVENT_ENTER:
        enter(memory, stack, next, operand);
        break;
    case EVENT_LEAVE:
        leave(stack);
        break;
    case EVENT_ARRAY:
        place_array(stack, next);
        break;
    case EVENT_ALLOCATE:
        allocate(memory, stack, next, operand);
        break;
    case EVENT_START:
        stack->tls_anchor = next->address;
        while (stack->depth) {
            leave(stack);
        }
        break;
    default:
        break;
    }
}

void address_map_mark(address_map *memory, uint64_t start, uint64_t bytes, uint32_t variable) {
    block_map_mark(&memory->blocks, (named_block){start, start + bytes, variable, start});
}

static bool cover(address_map *memory, found_object found, const char *storage, extent *answer) {
    if (found.object) {
        memory->found_bytes = found.object->bytes;
        answer->low = answer->start = found.start;
        answer->high = found.start + found.object->bytes;
        answer->variable = name_object(memory->names, found.object, storage);
    }
    return found.object != NULL;
}

/* An array reaches up to the one before it, or to the part of the frame that has a fixed size. */
static bool find_sized_array(address_map *memory, const frame *owner, uint64_t address,
                             extent *answer) {
    const data_object *array = NULL;
    uint64_t low = 0;
    uint64_t high = owner->base.frame_pointer + FRAME_RECORD;
    for (unsigned i = 0; i < owner->array_count; i++) {
        uint64_t start = owner->array_starts[i];
        if (start > address) {
            high = cs_min(high, start);
        } else if (start >= low) {
            low = start;
            array = program_sized_array(memory->names->built, owner->arrays[i]);
        }
    }
    /* An array whose size the compiler worked out lies in the fixed part. */
    high = cs_min(high, low < owner->base.stack_pointer ? owner->base.stack_pointer : high);
    if (!array || address >= high) {
        return false;
    }
    *answer =
        (extent){low, high, 0, answer->version, name_object(memory->names, array, "stack"), low};
    memory->found_bytes = high - low;
    return true;
}

static bool find_in_frames(address_map *memory, const call_stack *stack, const event *access,
                           extent *answer) {
    const frame *frames = stack->frames;
    size_t depth = stack->depth;
    size_t above = 0; /* frames that end above the address */
    for (size_t high = depth; above < high;) {
        size_t middle = (above + high) / 2;
        if (access->address < frames[middle].base.frame_pointer + FRAME_RECORD) {
            above = middle + 1;
        } else {
            high = middle;
        }
    }
    /* A function's arguments, and on Arm its variables, may lie above its frame pointer. */
    for (size_t at = cs_min(above + 1, depth); at > 0 && at >= above; at--) {
        uint32_t pc = at < depth ? frames[at].call_site : access->pc;
        answer->version = &stack->versions[(at - 1) % VERSIONS];
        if (cover(memory,
                  program_local(memory->names->built, &frames[at - 1].base, pc, access->address),
                  "stack", answer)) {
            return true;
        }
    }
    if (above && !find_sized_array(memory, &frames[above - 1], access->address, answer)) {
        answer->variable = name_frame(memory->names, frames[above - 1].base.entry_pc);
    }
    return above > 0;
}

static void find_on_stack(address_map *memory, const event *access, extent *answer) {
    uint64_t id = access->address < STACKS_AT ? 0 : (access->address - STACKS_AT) / STACK_SPACING;
    const call_stack *stack = &memory->stacks[id % MOST_THREADS];
    if (!cover(memory,
               program_thread_local(memory->names->built, access->address, stack->tls_anchor),
               "thread-local", answer) &&
        !find_in_frames(memory, stack, access, answer)) {
        answer->variable = id ? name_other(memory->names, "(a thread's own data)", "stack")
                              : name_other(memory->names, "(arguments of main)", "stack");
    }
}

/* The system moves whole pages, except for the stack that constructors run on. */
static void find_elsewhere(address_map *memory, uint64_t address, extent *answer) {
    uint64_t page = address / PAGE * PAGE;
    if (memory->shared->first_stack - address < FIRST_STACK_BYTES) {
        answer->shift = FIRST_STACK_AT - memory->shared->first_stack;
        answer->variable = name_other(memory->names, "(stack before main)", "stack");
        return;
    }
    extent block;
    bool is_block = block_map_find(&memory->blocks, address, &block);
    *answer = is_block ? block : *answer;
    if (!is_block &&
        !cover(memory,
               program_thread_local(memory->names->built, address, memory->stacks[0].tls_anchor),
               "thread-local", answer)) {
        answer->variable = name_other(memory->names, "(a library's data)", "other");
    }
    uint64_t *number = cs_map_insert(&memory->pages, page);
    memory->names->symbols->failed |= !number;
    if (number) {
        *number = *number ? *number : memory->pages.count;
        answer->shift = OTHER_PAGES_AT + *number * PAGE - page;
    }
    if (is_block) {
        keep_block(memory->names,
                   (cs_instance){answer->variable, answer->low, answer->high - answer->low},
                   answer->shift);
    }
    answer->low = cs_max(answer->low, page);
    answer->high = cs_min(answer->high, page + PAGE);
}

extent address_map_find(address_map *memory, const event *access) {
    uint64_t address = access->address;
    extent answer = {address, address + 1, 0, &memory->blocks.large_version};
    memory->found_bytes = 0;
    /* The system places the first thread's own variables, and an emulator may put them anywhere. */
    bool is_tls =
        program_thread_local(memory->names->built, address, memory->stacks[0].tls_anchor).object;
    if (!is_tls && is_fixed(address)) {
        if (!block_map_find(&memory->blocks, address, &answer)) {
            answer.variable = name_other(memory->names, "(outside any block)", "heap");
        }
    } else if (address < memory->shared->program_end) {
        if (!cover(memory, program_global(memory->names->built, address), "global", &answer)) {
            answer.variable = name_other(memory->names, "(constants)", "global");
        }
    } else if (!is_tls && address >= STACKS_AT / 2 && address < HEAP_AT) {
        find_on_stack(memory, access, &answer);
    } else {
        find_elsewhere(memory, address, &answer);
    }
    if (memory->found_bytes) {
        count_place(memory->names,
                    (cs_instance){answer.variable, answer.start, memory->found_bytes},
                    answer.shift);
    }
    const named_block *mark = block_map_apply_marks(&memory->blocks, address, &answer);
    if (mark) {
        count_place(memory->names,
                    (cs_instance){mark->variable, mark->start, mark->high - mark->start},
                    answer.shift);
    }
    return answer;
}
