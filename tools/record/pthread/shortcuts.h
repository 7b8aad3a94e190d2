/* What the last event of the same pc, thread, kind and size turned out to be, so that the next
 * need not be looked up. */
#pragma once

#include "record/pthread/address_map.h"
#include "trace/ref.h"

enum { SHORTCUT_BITS = 12 };

typedef struct {
    /* All that a plain read or write needs. For any other the span is 0. */
    uint64_t key;
    uint64_t low, plain_span;
    phase_test phase;
    const uint64_t *version_at;
    uint64_t version;
    cs_ref plain_ref; /* with the place's shift for its address */
    uint32_t plain_site;

    uint32_t sites[CACHESIM_WRITE + 1], sync_site;
    extent place;
    address_comb field;
} shortcut;

typedef struct {
    shortcut ways[1 << SHORTCUT_BITS];
    shortcut by_phase[1 << SHORTCUT_BITS]; /* for code that goes through several fields in turn */
} shortcut_table;

CS_INLINE shortcut *shortcut_for(shortcut_table *table, const event *access) {
    return &table->ways[cs_hash(access->words[1]) >> (64 - SHORTCUT_BITS)];
}

CS_INLINE shortcut *shortcut_by_phase(shortcut_table *table, const event *access, uint64_t period) {
    uint64_t hash = cs_hash_on(cs_hash(access->words[1]), access->address % period);
    return &table->by_phase[hash >> (64 - SHORTCUT_BITS)];
}

CS_INLINE bool leads_to(const shortcut *way, const event *access, uint64_t span) {
    uint64_t offset = access->address - way->low;
    return way->key == access->words[1] && offset < span && *way->version_at == way->version &&
           is_in_phase(way->phase, offset);
}

/* For a plain read or write; NULL if there is none yet. */
CS_INLINE const shortcut *find_shortcut(shortcut_table *table, const event *access) {
    const shortcut *way = shortcut_for(table, access);
    if (CS_LIKELY(leads_to(way, access, way->plain_span))) {
        return way;
    }
    way = way->phase.reciprocal ? shortcut_by_phase(table, access, way->field.period) : NULL;
    return way && leads_to(way, access, way->plain_span) ? way : NULL;
}

/* For any access. */
const shortcut *make_shortcut(shortcut_table *table, namer *names, address_map *memory,
                              const event *access);

/* How many rounds of a step stay within the field that its shortcut leads to. */
uint64_t rounds_within(const shortcut *way, uint64_t address, uint64_t stride);
