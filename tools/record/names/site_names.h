/* Turns what the program's debug information says into the variables and sites of its trace. */
#pragma once

#include "record/names/block_map.h"
#include "record/names/program.h"
#include "record/source/heap_names.h"

/* What the trace does not keep of a variable. */
typedef struct {
    const item_layout *layout; /* NULL if it has no fields */
    uint64_t header_bytes;     /* before the first item of each block */
    unsigned kept_instances;
} variable_details;

typedef struct {
    const program *built; /* it may be changed, for a program that has libraries */
    cs_symbols *symbols;
    cs_map variables; /* from the key of each to its index + 1 */
    cs_map sites;
    cs_map files;   /* from the hash of a short name to that of the path that took it; and from
                     * a path's second hash, to whether its text was sought */
    cs_map layouts; /* from a structure to its layout, or to NULL */
    cs_map places;  /* the hashes of the instances that have been met */
    cs_map calls;   /* for block_names.c */
    CS_ARRAY(variable_details) details;
    heap_namer heap;
} namer;

namer namer_new(const program *built, cs_symbols *symbols);
void namer_free(namer *names);

/* A number's place in a map, which is 0 at first. When memory runs out, the symbols have `failed`,
 * and it is a spare that holds 1. */
uint64_t *slot_for(namer *names, cs_map *map, uint64_t key);

/* Each gives the variable's index, which is the same each time. */
uint32_t name_object(namer *names, const data_object *object, const char *storage);
uint32_t name_other(namer *names, const char *name, const char *storage);
uint32_t name_part(namer *names, const char *part, const char *path, const char *storage);
uint32_t name_synchronisation(namer *names);
uint32_t name_frame(namer *names, uint32_t entry_pc);
uint32_t name_marked(namer *names, const char *name, uint64_t bytes, uint32_t pc);
uint32_t name_plain(namer *names, cs_variable variable);
uint32_t name_shaped(namer *names, cs_variable variable, const data_shape *shape);

const variable_details *details_of(const namer *names, uint32_t variable);

/* The members that an access to this place touches. It leaves the rest of `members` unset, since
 * zeroing them would take longer than all else. */
void find_touched(const namer *names, const extent *place, uint64_t address, unsigned size,
                  touched_members *touched);

/* Each block counts as an instance, but each place of any other variable only once. The trace has
 * them at their starts plus `shift`. */
void count_block(namer *names, uint32_t variable, uint32_t traits);
void keep_block(namer *names, cs_instance block, uint64_t shift);
void count_place(namer *names, cs_instance place, uint64_t shift);

/* A new site takes the next number. `touched` may be NULL. */
uint32_t add_site(namer *names, cs_site place, uint32_t variable, const touched_members *touched);
uint32_t name_site(namer *names, uint32_t pc, uint32_t variable, const touched_members *touched,
                   unsigned kind, unsigned size);
uint32_t name_sync_site(namer *names, uint32_t pc);

/* Each is a place_test. */
bool is_users(const source_place *place, const void *context);
bool is_in_function(const source_place *place, const void *name);

/* The trace's name for a file, whose text it then keeps. */
const char *name_file(namer *names, const source_place *place);

/* The user's own line for a pc, as the trace names it. */
cs_site place_of(namer *names, uint32_t pc);
