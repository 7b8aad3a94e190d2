/* A growing array is a pointer and a count, both zero at first; end it with free. Its room is the
 * count rounded up to a power of two, so no capacity need be kept. The count may be lowered. */
#pragma once

#include "base/bits.h"

/* The two as one value. */
#define CS_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* `items` is the address of the pointer. False, with nothing changed, when memory runs out. */
bool cs_array_extend(void *items, size_t *count, size_t wanted, size_t item_bytes);

/* Lengthens an array to at least `wanted` items, with zeros. */
#define CS_EXTEND(items, count, wanted)                                                            \
    ((wanted) <= (count) || cs_array_extend(&(items), &(count), wanted, sizeof *(items)))

/* Adds an item; the value is evaluated afterwards, so it must not depend on the array. */
#define CS_APPEND(items, count, ...)                                                               \
    (cs_array_extend(&(items), &(count), (count) + 1, sizeof(__typeof__(*(items)))) &&             \
     ((items)[(count)-1] = (__VA_ARGS__), true))

/* In an array whose items begin with a uint64_t, and ascend by it: how many are at most `key`. */
size_t cs_count_until(const void *items, size_t count, size_t item_bytes, uint64_t key);
#define CS_COUNT_UNTIL(array, key)                                                                 \
    cs_count_until((array).items, (array).count, sizeof *(array).items, key)
