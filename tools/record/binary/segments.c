#include "record/binary/segments.h"

_Static_assert((int)TOOL_LONGEST_SEGMENT <= CS_LONGEST_STRETCH &&
                   (int)TOOL_STACK_BASE == CS_STACK_BASE && (int)TOOL_FIRST_BASE == CS_FIRST_BASE,
               "a segment is a stretch");

segment_table segment_table_new(code_names *code) {
    return (segment_table){code, .distinct = cs_map_new(sizeof(segment *)), .scope = {"", "", ""}};
}

void segment_table_empty(segment_table *table) {
    uint64_t key;
    size_t cursor = 0;
    for (segment **own; (own = cs_map_next(&table->distinct, &cursor, &key));) {
        if (*own) {
            free((*own)->whole);
            free((*own)->inlined);
            free(*own);
        }
    }
    cs_map_free(&table->distinct);
    free((void *)table->numbered.items);
    *table = segment_table_new(table->code);
}

static bool add_step(segment_table *table, unsigned kind, uint64_t size, uint64_t base,
                     uint64_t offset) {
    if (table->step_count == TOOL_LONGEST_SEGMENT || size > CS_MAX_REF_SIZE ||
        base >= TOOL_FIRST_BASE + TOOL_LONGEST_SEGMENT || !table->code->instructions.count) {
        return false;
    }
    table->steps[table->step_count++] =
        (code_step){offset, table->instruction, (uint16_t)size, (uint8_t)kind, (uint8_t)base};
    return true;
}

/* An atomic access is a write, with a synchronisation on each side. */
static bool add_access(segment_table *table, const uint64_t *words) {
    bool is_atomic = words[0] == TOOL_ATOMIC;
    return (!is_atomic || add_step(table, CACHESIM_SYNC, 0, CS_NO_BASE, 0)) &&
           add_step(table, words[0] == TOOL_READ ? CACHESIM_READ : CACHESIM_WRITE, words[1],
                    words[2], words[3]) &&
           (!is_atomic || add_step(table, CACHESIM_SYNC, 0, CS_NO_BASE, 0));
}

static segment *make_segment(const segment_table *table, tool_ending ending) {
    segment *own = calloc(1, sizeof *own + table->step_count * sizeof *own->steps);
    unsigned bases = CS_FIRST_BASE;
    for (size_t i = 0; own && i < table->step_count; i++) {
        own->steps[own->step_count++] = table->steps[i];
        own->ending = ending;
        own->uses_stack |= table->steps[i].base == CS_STACK_BASE;
        bases = (unsigned)cs_max(bases, table->steps[i].base + 1U);
        own->word_count = own->uses_stack + bases - CS_FIRST_BASE;
    }
    return own;
}

static bool end_definition(segment_table *table, tool_ending ending) {
    uint64_t hash =
        cs_hash_bytes((const char *)table->steps, table->step_count * sizeof(code_step));
    segment **own = cs_map_insert(&table->distinct, cs_hash_on(hash, ending));
    bool has_steps = table->step_count > 0;
    table->code->memory->names.symbols->failed |=
        !own || !(*own || (*own = make_segment(table, ending))) ||
        !CS_APPEND(table->numbered.items, table->numbered.count, *own);
    table->step_count = 0;
    return has_steps;
}

bool define_segment(segment_table *table, tool_event kind, const uint64_t *words,
                    const char *text) {
    cs_symbols *symbols = table->code->memory->names.symbols;
    switch (kind) {
    case TOOL_LIBRARY:
        table->scope.library = cs_keep_name(symbols, text);
        return true;
    case TOOL_FUNCTION:
        table->scope.function = cs_keep_name(symbols, text);
        return true;
    case TOOL_FILE:
        table->scope.path = cs_keep_name(symbols, text);
        return true;
    case TOOL_INSTRUCTION:
        table->instruction =
            add_instruction(table->code, (instruction){words[0], (uint32_t)words[1],
                                                       (uint32_t)words[2], table->scope});
        return words[1] - 1 < CS_LONGEST_FETCH &&
               add_step(table, CACHESIM_FETCH, words[1], CS_NO_BASE, words[0]);
    case TOOL_ACCESS:
        return add_access(table, words);
    default:
        return end_definition(table, (tool_ending)words[0]);
    }
}

/* The stack is one variable, and a fixed address stays with the variable that it first had. */
static uint32_t fixed_site(code_names *code, const code_step *step) {
    if (step->kind == CACHESIM_FETCH) {
        return name_fetch_site(code, step->instruction);
    }
    if (step->kind != CACHESIM_SYNC && step->base == CS_NO_BASE) {
        return find_site(code, step, step->offset).site;
    }
    uint32_t variable = step->kind == CACHESIM_SYNC ? name_synchronisation(&code->memory->names)
                                                    : name_stack(code->memory);
    return name_data_site(code, step->instruction, (cs_ref){0, 0, step->size, step->kind}, variable,
                          NULL);
}

recorded_segment *record_segment(code_names *code, cs_stretch_model *model, const segment *own,
                                 const bool *wanted) {
    size_t viewers = own->word_count - own->uses_stack;
    recorded_segment *recorded = calloc(1, sizeof *recorded + viewers * sizeof(base_viewer) +
                                               own->step_count * sizeof(code_step) + viewers + 1);
    if (!recorded) {
        return NULL;
    }
    cs_step steps[TOOL_LONGEST_SEGMENT];
    uint8_t numbers[CS_FIRST_BASE + TOOL_LONGEST_SEGMENT] = {CS_NO_BASE, CS_STACK_BASE};
    uint8_t next_number = CS_FIRST_BASE;
    size_t count = 0;
    recorded->steps = (code_step *)(void *)(recorded->viewers + viewers);
    recorded->words = (uint8_t *)(recorded->steps + own->step_count);
    for (size_t i = 0; i < own->step_count; i++) {
        code_step step = own->steps[i];
        if (wanted && !wanted[i]) {
            continue;
        }
        if (step.base >= CS_FIRST_BASE && !numbers[step.base]) {
            recorded->words[next_number - CS_STACK_BASE] =
                (uint8_t)(own->uses_stack + step.base - CS_FIRST_BASE);
            numbers[step.base] = next_number++;
        }
        step.base = numbers[step.base];
        recorded->steps[count] = step;
        steps[count++] =
            (cs_step){step.offset, step.base < CS_FIRST_BASE ? fixed_site(code, &step) : 0,
                      step.size, step.kind, step.base};
        recorded->references += step.kind != CACHESIM_SYNC;
    }
    if (!(recorded->stretch = cs_add_stretch(model, steps, count, 0))) {
        free(recorded);
        return NULL;
    }
    return recorded;
}
