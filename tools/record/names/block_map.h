/* Which block of memory lies at an address. A block keeps its name until another takes its place.
 */
#pragma once

#include "base/array.h"
#include "base/hash_map.h"

/* An answer holds from `low` to before `high`, for as long as *version stays the same. */
typedef struct {
    uint64_t low, high;
    uint64_t shift; /* to add, for an address that is the same in every run */
    const uint64_t *version;
    uint32_t variable;
    uint64_t start; /* of the variable, or of this block of it */
} extent;

typedef struct {
    uint64_t low, high;
    uint32_t variable;
    uint64_t start; /* `low`, before any was cut off; 0 for memory that may join its neighbours */
} named_block;

enum { GRANULE = 16, SLAB = 1 << 20, MOST_MARKS = 256 };

/* Of a small block: its variable + 1, how many granules it has on each side of this one, and how
 * many bytes of the last it leaves. */
typedef struct {
    uint32_t variable : 28, spare : 4;
    uint16_t before, after;
} granule;

/* Start it with block_map_new. Running out of memory sets `failed`. */
typedef struct {
    cs_map slabs;                /* of small blocks: an array of granules */
    CS_ARRAY(named_block) large; /* by address */
    named_block marks[MOST_MARKS];
    size_t mark_count;
    uint64_t version, large_version; /* the second ignores most small blocks */
    bool failed;
} block_map;

block_map block_map_new(void);
void block_map_free(block_map *blocks);

/* A small block starts on a 16-byte boundary, and takes time in proportion to its size. */
void block_map_add(block_map *blocks, named_block fresh, bool is_small);

/* If it is false, the answer is a stretch that has no block. */
bool block_map_find(block_map *blocks, uint64_t address, extent *answer);

CS_INLINE bool block_map_find_small(block_map *blocks, uint64_t address, extent *answer) {
    granule **slab = cs_map_find(&blocks->slabs, address / SLAB);
    granule own = slab && *slab ? (*slab)[address % SLAB / GRANULE] : (granule){0};
    uint64_t low = (address / GRANULE - own.before) * GRANULE;
    uint64_t end = (address / GRANULE + own.after + 1) * GRANULE;
    uint64_t high = end - own.spare;
    *answer = address < high ? (extent){low, high, 0, &blocks->version, own.variable - 1U, low}
                             : (extent){high, end, 0, &blocks->version};
    return own.variable && address < high;
}

/* A name that overrides any other, until its memory is allocated again. */
void block_map_mark(block_map *blocks, named_block mark);

/* Changes an answer to respect the marks. Gives the one that has the address, or NULL. */
const named_block *block_map_apply_marks(const block_map *blocks, uint64_t address, extent *answer);
