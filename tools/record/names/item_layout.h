/* Where the members of a struct lie, and which of them an access touches. */
#pragma once

#include "base/array.h"
#include "trace/recorded/symbols.h"

#define FLEXIBLE_BYTES (UINT64_C(1) << 62) /* of an array that runs on to the end of its block */

/* A member with no parts, or an array of structs, which is followed by the members of one. */
typedef struct {
    uint64_t offset, bytes; /* within the item, or within an element of the array round it */
    uint64_t stride;        /* of an array of structs; else 0 */
    size_t inner_count;
    cs_item_field field;
} item_member;

typedef struct {
    CS_ARRAY(item_member) members;
    uint64_t bytes; /* FLEXIBLE_BYTES if it ends with such an array */
    cs_words strings;
} item_layout;

/* The addresses from `low` to before `high`; with a period, only the first `run` of each. */
typedef struct {
    uint64_t low, high, period, run;
} address_comb;

/* An offset from a comb's `low` is in a run if its product with the first is at most the second:
 * Lemire's remainder without division. With no period, both are 0. */
typedef struct {
    uint64_t reciprocal, last_phase;
} phase_test;

/* A comb that is too long for the test is first cut down to `address`. */
phase_test phase_test_for(address_comb *comb, uint64_t address);

CS_INLINE bool is_in_phase(phase_test test, uint64_t offset) {
    return CS_LIKELY(!test.reciprocal) || offset * test.reciprocal <= test.last_phase;
}

enum { MOST_TOUCHED = 32 };

typedef struct {
    const item_member *members[MOST_TOUCHED];
    size_t count;
    uint64_t key;      /* the same for the same members, and 0 for none */
    address_comb same; /* where else an access of this size touches just those */
} touched_members;

void item_layout_free(item_layout *layout);

/* For items that start at `origin`. Start `touched` with no members, and `same` as the addresses
 * to consider. */
void find_members(const item_layout *layout, uint64_t origin, uint64_t address, unsigned size,
                  touched_members *touched);

/* Several members make one field, such as "x,y", whose name is put in `name`. */
cs_item_field field_of(const touched_members *touched, uint64_t variable_bytes, cs_string *name);
