/* Which variable lies at an address, as the program calls, returns and allocates. */
#pragma once

#include "record/names/block_map.h"
#include "record/names/site_names.h"

typedef struct address_map address_map;

/* NULL when memory runs out; later, that sets `failed` in the symbols. */
address_map *address_map_new(namer *names, const channel *shared);
void address_map_free(address_map *memory);

/* Follows an event that takes no time. `operand` is the last one of its thread. */
void address_map_follow(address_map *memory, const event *next, const event *operand);

/* As block_map_mark. Answers given before this no longer hold. */
void address_map_mark(address_map *memory, uint64_t start, uint64_t bytes, uint32_t variable);

extent address_map_find(address_map *memory, const event *access);

/* How many calls deep a thread is. */
size_t address_map_depth(const address_map *memory, unsigned thread);
