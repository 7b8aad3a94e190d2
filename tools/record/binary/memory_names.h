/* Which variable lies at an address, as a program loads libraries, maps memory and allocates. */
#pragma once

#include "record/names/block_map.h"
#include "record/names/site_names.h"

/* A program or a library. */
typedef struct {
    program *built;
    uint64_t bias; /* its addresses as it runs, less those in its file */
} loaded_file;

typedef struct {
    namer names;
    block_map blocks;
    CS_ARRAY(loaded_file) files;
    cs_map file_indices; /* by the start and the variable of each */
} memory_names;

/* Running out of memory sets `failed` in the symbols or in the blocks. */
memory_names memory_names_new(cs_symbols *symbols);
void memory_names_free(memory_names *memory);

/* `path` is "" for memory that has no file. */
void memory_mapped(memory_names *memory, uint64_t start, uint64_t bytes, const char *path);
void memory_unmapped(memory_names *memory, uint64_t start, uint64_t bytes);
void memory_is_stack(memory_names *memory, uint64_t start, uint64_t bytes);
void memory_allocated(memory_names *memory, cs_instance block, uint32_t traits);
void memory_freed(memory_names *memory, uint64_t start);

/* NULL if the file cannot be read. */
const program *memory_loaded(memory_names *memory, uint64_t bias, const char *path);

/* For a program that takes the last one's place. */
void memory_forget(memory_names *memory);

extent memory_find(memory_names *memory, uint64_t address);

/* NULL if the address is in none. It also makes that file the namer's. */
const loaded_file *memory_file_at(memory_names *memory, uint64_t address);

uint32_t name_stack(memory_names *memory);

/* For those that only a symbol names, once all have been met. */
void demangle_variables(cs_symbols *symbols);
