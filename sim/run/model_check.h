/* Explores, breadth first and on the real engine, every state that one line can reach. */
#pragma once

#include "config/machine.h"

enum { CS_FEWEST_VERIFIED_CORES = 2, CS_MOST_VERIFIED_CORES = 4, CS_LONGEST_COUNTEREXAMPLE = 64 };

/* The line has two words, so that a write to one cannot hide a stale other. */
typedef enum { CS_MOVE_READ, CS_MOVE_WRITE_A, CS_MOVE_WRITE_B, CS_MOVE_EVICT, CS_MOVES } cs_move;

typedef struct {
    unsigned core;
    cs_move move;
    const char *states[CS_MOST_VERIFIED_CORES]; /* afterwards; they point into the config */
} cs_verify_step;

typedef struct {
    unsigned cores;
    bool coherent;
    uint64_t states; /* combinations of the caches' states */
    bool reached[CS_MAX_STATES][CS_PROTOCOL_EVENTS];
    cs_verify_step steps[CS_LONGEST_COUNTEREXAMPLE]; /* the shortest way to a fault */
    unsigned step_count;
    cs_error fault;
} cs_model_check_result;

/* Takes the protocol, its options and the write policy from a config with one private cache. */
bool cs_verify(const cs_config *config, unsigned cores, cs_model_check_result *result,
               cs_error *error);
