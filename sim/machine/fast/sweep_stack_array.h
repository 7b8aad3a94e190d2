/* The LRU stacks of the caches that have one line size and one number of sets. */
#pragma once

#include "trace/ref.h"

enum {
    CS_SHORTEST_STACKED_LINE = 8,
    CS_MOST_STACKED_WAYS = 64,
    CS_STACK_LOW_BITS = 7,
    CS_STACK_LOW_MASK = 127
};

/* A word is 1 + a line, then a small number: for an access, its kind; for an entry of a stack, its
 * clean ways, meaning that the line is dirty only in caches with more ways than that. */
static inline uint64_t cs_stack_word(uint64_t line, unsigned low) {
    return (line + 1) << CS_STACK_LOW_BITS | low;
}

static inline uint64_t cs_stack_line(uint64_t word) {
    return (word >> CS_STACK_LOW_BITS) - 1;
}

/* Index 0 is not counted: an access at depth 0 hits in every cache. */
typedef struct {
    /* By the depth at which the line lay, or `ways` if it was absent. */
    uint64_t accesses[CS_REFERENCE_KINDS][CS_MOST_STACKED_WAYS + 1];
    uint64_t writes[CS_MOST_STACKED_WAYS + 1]; /* by the line's clean ways */
} cs_stack_counts;

typedef struct {
    unsigned sets, ways;
    bool has_vectors;
    uint64_t *entries; /* `ways` for each set, the latest first; 0 if empty */
    uint64_t *tops;    /* for each set: its latest line, then a bit for dirty; or NULL */
    cs_stack_counts counts;
} cs_stack_array;

/* `sets` is a power of two, and `ways` may be rounded up. The array that `is_first` sees the whole
 * trace. False when memory runs out; free the array even then. */
bool cs_stack_array_start(cs_stack_array *array, unsigned sets, unsigned ways, bool is_first);
void cs_stack_array_free(cs_stack_array *array);

/* Keeps only the accesses that changed something, and returns how many. The others would change
 * nothing in an array with more sets either. */
size_t cs_stack_array_run(cs_stack_array *array, uint64_t *accesses, size_t count);
