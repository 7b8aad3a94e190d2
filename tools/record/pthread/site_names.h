/* Turns what the program's debug information says into the variables and sites of its trace. */
#pragma once

#include "base/hash_map.h"
#include "record/pthread/program.h"

typedef struct {
    const program *built;
    cs_symbols *symbols;
    cs_map variables; /* from the key of each to its index + 1 */
    cs_map sites;
    cs_map files; /* from the hash of a short name to that of the path that took it */
} namer;

namer namer_new(const program *built, cs_symbols *symbols);
void namer_free(namer *names);

/* Each gives the variable's index, which is the same each time. */
uint32_t name_object(namer *names, const data_object *object, const char *storage);
uint32_t name_other(namer *names, const char *name, const char *storage);
uint32_t name_frame(namer *names, uint32_t entry_pc);
uint32_t name_marked(namer *names, const char *name, uint64_t bytes, uint32_t pc);

/* False if this call is in a header of the system or in a wrapper of malloc, so that a caller
 * would say more; unless `insist`. */
bool name_block(namer *names, uint32_t pc, uint64_t bytes, bool insist, uint32_t *variable);

/* A new site takes the next number. */
uint32_t name_site(namer *names, uint32_t pc, uint32_t variable, unsigned kind, unsigned size);

/* The user's own line for a pc, as the trace names it. */
cs_site place_of(namer *names, uint32_t pc);
