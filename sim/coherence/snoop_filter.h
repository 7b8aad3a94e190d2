/* A snoop filter: which cores have each cached line. On a real bus every cache snoops every
 * command; asking only those that would react gives the same result, on any number of cores. */
#pragma once

#include "base/hash_map.h"
#include "coherence/core_set.h"
#include "coherence/protocol.h"

typedef struct {
    cs_map lines; /* `words` words of holders, then as many of those that must snoop */
    unsigned words;
} cs_snoop_filter;

/* Holders other than the asking core. */
typedef struct {
    cs_core_set must_snoop; /* in a state that owns the line or reacts to BusRd */
    cs_core_set others;
} cs_holders;

static inline bool cs_must_snoop(const cs_state *state) {
    return state->owner || state->dirty || !state->on[CS_BUS_RD].silent;
}

cs_snoop_filter cs_snoop_filter_new(unsigned cores);
void cs_snoop_filter_free(cs_snoop_filter *filter);

/* Records a core's new state for a line: NULL if it no longer has it. False without memory. */
bool cs_snoop_filter_note(cs_snoop_filter *filter, uint64_t line, unsigned core,
                          const cs_state *state);

/* False, with nothing filled in, if no core has the line. `except` may be CS_NO_CORE. */
bool cs_snoop_filter_holders(const cs_snoop_filter *filter, uint64_t line, int except,
                             cs_holders *holders);
