/* The instructions that have been translated, and the sites that they make. */
#pragma once

#include "record/binary/memory_names.h"
#include "trace/ref.h"

/* Equal strings are the same pointer, and "" where they are not known. */
typedef struct {
    const char *library, *function, *path;
} code_scope;

typedef struct {
    uint64_t address;
    uint32_t bytes, line;
    code_scope scope;
    bool is_settled; /* then `path` is the trace's name for the file */
} instruction;

typedef struct {
    memory_names *memory;
    CS_ARRAY(instruction) instructions;
    cs_map by_end; /* from the address after an instruction, to the latest one's index + 1 */
    cs_map sites;
    cs_map blocks; /* from a call that allocates, to its variable + 1 */
} code_names;

/* Running out of memory sets `failed` in the symbols. */
code_names code_names_new(memory_names *memory);
void code_names_free(code_names *code);

/* Gives its index, which is the same if it is translated again. */
uint32_t add_instruction(code_names *code, instruction fresh);

/* All the fetches of one line share a site. `touched` may be NULL. */
uint32_t name_fetch_site(code_names *code, uint32_t index);
uint32_t name_data_site(code_names *code, uint32_t index, cs_ref access, uint32_t variable,
                        const touched_members *touched);

/* The variable of a heap block, from the return addresses at its allocation. */
uint32_t name_allocation(code_names *code, uint64_t bytes, uint32_t traits, const uint64_t *calls,
                         size_t count);

/* The program's CACHESIM_NAME, at the return address `call`. */
void name_marked_block(code_names *code, const char *name, uint64_t start, uint64_t bytes,
                       uint64_t call);

/* Whether an instruction is of this function: the first, as the symbols have it; the second, by
 * inlining. */
bool is_code_of(const code_names *code, uint32_t index, const char *function);
bool is_inlined_from(code_names *code, uint32_t index, const char *function);
