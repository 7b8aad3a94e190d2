#include "record/names/block_map.h"

#include <stdlib.h>

enum { PAGE = 4096 };

block_map block_map_new(void) {
    return (block_map){.slabs = cs_map_new(sizeof(granule *))};
}

void block_map_free(block_map *blocks) {
    uint64_t key;
    size_t cursor = 0;
    for (granule **slab; (slab = cs_map_next(&blocks->slabs, &cursor, &key));) {
        free(*slab);
    }
    cs_map_free(&blocks->slabs);
    free(blocks->large.items);
}

static named_block *large_at(const block_map *blocks, uint64_t address) {
    size_t count = CS_COUNT_UNTIL(blocks->large, address);
    return count && address < blocks->large.items[count - 1].high ? &blocks->large.items[count - 1]
                                                                  : NULL;
}

static void end_all_answers(block_map *blocks) {
    blocks->version++;
    blocks->large_version++;
}

/* Puts the parts in place of the large blocks from `first` to before `after`. */
static void splice(block_map *blocks, size_t first, size_t after, const named_block *parts,
                   size_t count) {
    size_t kept = blocks->large.count - after;
    if (!CS_EXTEND(blocks->large.items, blocks->large.count, first + count + kept)) {
        blocks->failed = true;
        return;
    }
    named_block *all = blocks->large.items;
    memmove(all + first + count, all + after, kept * sizeof *all);
    memcpy(all + first, parts, count * sizeof *all);
    blocks->large.count = first + count + kept;
    end_all_answers(blocks);
}

/* Takes a small block's pages out of the large blocks that its memory belonged to. */
static void carve(block_map *blocks, named_block small) {
    for (size_t after = CS_COUNT_UNTIL(blocks->large, small.high - 1);
         after && blocks->large.items[after - 1].high > small.low; after--) {
        named_block parts[] = {blocks->large.items[after - 1], blocks->large.items[after - 1]};
        parts[0].high = small.low / PAGE * PAGE;
        parts[1].low = (small.high + PAGE - 1) / PAGE * PAGE;
        bool has_below = parts[0].low < parts[0].high;
        splice(blocks, after - 1, after, parts + !has_below,
               (size_t)has_below + (parts[1].low < parts[1].high));
    }
}

static void paint(block_map *blocks, named_block fresh) {
    for (uint64_t at = fresh.low; at < fresh.high;) {
        granule **slab = cs_map_insert(&blocks->slabs, at / SLAB);
        if (!slab || (!*slab && !(*slab = calloc(SLAB / GRANULE, sizeof **slab)))) {
            blocks->failed = true;
            return;
        }
        for (uint64_t end = cs_min(fresh.high, at / SLAB * SLAB + SLAB); at < end; at += GRANULE) {
            (*slab)[at % SLAB / GRANULE] = (granule){
                (fresh.variable + 1) % (1U << 28), -end % GRANULE,
                (uint16_t)((at - fresh.low) / GRANULE), (uint16_t)((end - 1 - at) / GRANULE)};
        }
    }
    blocks->version++;
    carve(blocks, fresh);
}

static void wipe_granules(block_map *blocks, named_block fresh) {
    uint64_t number;
    size_t cursor = 0;
    for (granule **slab; (slab = cs_map_next(&blocks->slabs, &cursor, &number));) {
        uint64_t low = cs_max(fresh.low, number * SLAB);
        uint64_t high = cs_min(fresh.high, number * SLAB + SLAB);
        if (*slab && low < high) {
            memset(*slab + low % SLAB / GRANULE, 0,
                   ((high - 1) / GRANULE - low / GRANULE + 1) * sizeof **slab);
        }
    }
}

static bool joins(const named_block *old, const named_block *fresh) {
    return !old->start && !fresh->start && old->variable == fresh->variable;
}

/* What the new block leaves of its neighbours stays. */
static void insert(block_map *blocks, named_block fresh) {
    const named_block *below = large_at(blocks, fresh.low - 1);
    const named_block *above = large_at(blocks, fresh.high);
    named_block parts[3];
    size_t part_count = 0;
    wipe_granules(blocks, fresh);
    if (below && joins(below, &fresh)) {
        fresh.low = below->low;
    } else if (below) {
        parts[part_count] = *below;
        parts[part_count++].high = fresh.low;
    }
    fresh.high = above && joins(above, &fresh) ? above->high : fresh.high;
    parts[part_count++] = fresh;
    if (above && above->high > fresh.high) {
        parts[part_count] = *above;
        parts[part_count++].low = fresh.high;
    }
    splice(blocks, parts->low ? CS_COUNT_UNTIL(blocks->large, parts->low - 1) : 0,
           CS_COUNT_UNTIL(blocks->large, parts[part_count - 1].high - 1), parts, part_count);
}

void block_map_add(block_map *blocks, named_block fresh, bool is_small) {
    if (fresh.low < fresh.high) {
        (is_small ? paint : insert)(blocks, fresh);
    }
    for (named_block *mark = blocks->marks; mark < blocks->marks + blocks->mark_count; mark++) {
        if (mark->low < fresh.high && fresh.low < mark->high) {
            mark->high = mark->low;
            end_all_answers(blocks);
        }
    }
}

bool block_map_find(block_map *blocks, uint64_t address, extent *answer) {
    if (block_map_find_small(blocks, address, answer)) {
        return true;
    }
    const named_block *large = large_at(blocks, address);
    if (large) {
        *answer = (extent){large->low,      large->high, 0, &blocks->large_version,
                           large->variable, large->start};
    }
    return large != NULL;
}

void block_map_mark(block_map *blocks, named_block mark) {
    if (blocks->mark_count == MOST_MARKS) {
        memmove(blocks->marks, blocks->marks + 1, --blocks->mark_count * sizeof mark);
    }
    blocks->marks[blocks->mark_count++] = mark;
    end_all_answers(blocks);
}

const named_block *block_map_apply_marks(const block_map *blocks, uint64_t address,
                                         extent *answer) {
    const named_block *found = NULL;
    for (const named_block *mark = blocks->marks; mark < blocks->marks + blocks->mark_count;
         mark++) {
        if (mark->low > address) {
            answer->high = cs_min(answer->high, mark->low);
        } else if (mark->high <= address) {
            answer->low = cs_max(answer->low, mark->high);
        } else {
            answer->low = cs_max(answer->low, mark->low);
            answer->high = cs_min(answer->high, mark->high);
            answer->variable = mark->variable;
            answer->start = mark->start;
            found = mark;
        }
    }
    return found;
}
