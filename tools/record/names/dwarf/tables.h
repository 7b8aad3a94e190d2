/* The tables that load.c makes of a program, for the rest of this folder. */
#pragma once

#include "base/array.h"
#include "record/names/program.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

typedef struct {
    uint64_t start, end;
    Dwarf_Die die;
    size_t first_local, end_local;
} code_range;

typedef struct {
    uint64_t start; /* an address, an offset in thread-local storage, or one from a register */
    data_object object;
    unsigned base_register;
    Dwarf_Die scope;
    const void *function; /* gcc's outlined functions lie inside their parents */
} placed_object;

/* In place of a register: the block in which gcc passes an OpenMP region its shared scalars. */
enum { REGION_ARGUMENT = 64 };

typedef CS_ARRAY(placed_object) object_table;

struct program {
    int fd;
    Elf *elf;
    Dwarf *dwarf; /* or NULL */
    Dwarf_CFI *frames;
    CS_ARRAY(code_range) code, sizing_code; /* the first by address */
    object_table globals, thread_locals;    /* by address */
    object_table locals, sized_arrays;
    CS_ARRAY(array_rule) rules;
    CS_ARRAY(const char *) function_names;
    uint64_t anchor_offset;
    const char *too_wide; /* a variable whose accesses the hooks cannot see */
};

const char *name_of_die(Dwarf_Die *die); /* or NULL */
const char *file_numbered(Dwarf_Die *die, unsigned attribute);
uint64_t number_in_die(Dwarf_Die *die, unsigned attribute);

/* A DIE's type, without typedefs and qualifiers. */
bool type_of_die(Dwarf_Die *die, Dwarf_Die *type);
uint64_t size_of_type_of(Dwarf_Die *die); /* 0 if it varies */

/* Lists the scopes round a pc, its function first. */
enum { DEEPEST_INLINING = 64 };
size_t scopes_at(const program *built, uint32_t pc, Dwarf_Die *scopes);

/* Calls `visit` for each entry of the symbol table, or of the loader's if the file is stripped. */
typedef void symbol_visitor(void *context, const char *name, const GElf_Sym *symbol);
void visit_symbols(Elf *elf, symbol_visitor *visit, void *context);
