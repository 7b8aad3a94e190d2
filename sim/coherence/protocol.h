/* A coherence protocol: a table of state by event, as cachesim-protocol(5) describes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CS_MAX_STATES = 16, CS_STATE_NAME_BYTES = 8, CS_INVALID = 0, CS_MAX_COMMANDS = 2 };

/* The first five are commands on the bus; each is also the event that the other caches see. */
typedef enum {
    CS_BUS_RD,
    CS_BUS_RDX,
    CS_BUS_UPGR,
    CS_BUS_UPD,
    CS_BUS_WR,
    CS_ON_READ,
    CS_ON_WRITE,
    CS_ON_EVICT,
} cs_protocol_event;
enum { CS_TRANSACTIONS = CS_BUS_WR + 1, CS_PROTOCOL_EVENTS = CS_ON_EVICT + 1 };
_Static_assert(CS_BUS_RD == 0 && CS_BUS_RDX == 1 && CS_ON_READ == CS_BUS_WR + 1,
               "the commands come first, and those that ask for data lead them");

typedef enum {
    CS_WRITE_THROUGH = 1,
    CS_FLUSH = 2, /* put the line on the bus, and write it below */
    CS_PASS = 4,  /* put it on the bus; some cache stays responsible for it */
    CS_UPDATE = 8,
    CS_WRITE_BACK = 16,
} cs_action;

typedef enum {
    CS_TRANSITION_MISSING,
    CS_TRANSITION_IMPOSSIBLE,
    CS_TRANSITION_DEFINED
} cs_transition_presence;

typedef struct {
    uint8_t presence;
    uint8_t transaction_count, transactions[CS_MAX_COMMANDS];
    uint8_t actions;
    uint8_t next, next_if_shared;
    bool retry;  /* handle the same event again, in the new state */
    bool silent; /* it does nothing at all */
} cs_transition;

typedef struct {
    char name[CS_STATE_NAME_BYTES];
    bool owner;     /* answers a miss under `supplier: owner` */
    bool dirty;     /* is written back when evicted */
    bool exclusive; /* may be written in silence */
    cs_transition on[CS_PROTOCOL_EVENTS];
} cs_state;

typedef enum { CS_BY_MEMORY, CS_BY_DIRTY, CS_BY_OWNER, CS_BY_ANY } cs_supplier;
typedef enum { CS_WRITES_BACK, CS_WRITES_THROUGH } cs_write_policy;

typedef struct {
    char name[32];
    unsigned write;       /* a cs_write_policy */
    unsigned supplier;    /* a cs_supplier: the default on a bus */
    unsigned state_count; /* 0 for `none` */
    cs_state states[CS_MAX_STATES];
} cs_protocol;

/* These end with NULL. */
extern const char *const cs_protocol_event_names[];
extern const char *const cs_supplier_names[];
extern const char *const cs_write_policy_names[];

/* Works out the flags that follow from the transitions, after any change to them. */
void cs_protocol_derive(cs_protocol *protocol);

/* For `upgrade: false`. */
void cs_protocol_forgo_upgrades(cs_protocol *protocol);

/* Whether some transition has one of these actions. */
bool cs_protocol_uses(const cs_protocol *protocol, unsigned actions);
