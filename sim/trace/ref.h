/* The one record type that every trace becomes. */
#ifndef CS_TRACE_REF_H
#define CS_TRACE_REF_H

#include "cachesim.h"

typedef cachesim_ref cs_ref;

enum {
    CS_REFERENCE_KINDS = CACHESIM_FETCH + 1,
    CS_RECORD_KINDS = CACHESIM_INSTRUCTIONS + 1,
    CS_MAX_REF_SIZE = UINT16_MAX,
};

_Static_assert(CACHESIM_READ == 0 && CACHESIM_WRITE == 1 && CACHESIM_FETCH == 2,
               "the references come first, and index arrays");

/* Records in trace order. They belong to whoever handed out the batch. */
typedef struct {
    const cs_ref *refs;
    size_t count;
    const uint32_t *sites; /* one for each record of a recorded trace; else NULL */
} cs_batch;

static inline bool cs_is_reference(const cs_ref *ref) {
    return ref->kind < CS_REFERENCE_KINDS;
}

/* Whether its `address` is a count of cycles or instructions. */
static inline bool cs_is_amount(const cs_ref *ref) {
    return ref->kind == CACHESIM_COMPUTE || ref->kind == CACHESIM_INSTRUCTIONS;
}

/* The last byte of a record that has a size, stopping at the top of memory. */
static inline uint64_t cs_last_byte(uint64_t address, uint64_t size) {
    uint64_t last = address + size - 1;
    return last < address ? UINT64_MAX : last;
}

#endif
