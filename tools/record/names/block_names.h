/* Which variable a heap block belongs to, from the calls that led to its allocation. */
#pragma once

#include "record/names/site_names.h"

enum { MOST_CALLS = 24 };

typedef struct {
    uint64_t bytes;
    uint32_t traits;
    size_t call_count;
    uint32_t calls[MOST_CALLS]; /* the allocator's own first */
} allocation;

uint32_t name_block(namer *names, const allocation *made);
