#include "coherence/protocol.h"

#include <stddef.h>

const char *const cs_protocol_event_names[] = {"BusRd", "BusRdX", "BusUpgr", "BusUpd", "BusWr",
                                               "read",  "write",  "evict",   NULL};
const char *const cs_supplier_names[] = {"memory", "dirty", "owner", "any", NULL};
const char *const cs_write_policy_names[] = {"back", "through", NULL};

void cs_protocol_derive(cs_protocol *protocol) {
    for (unsigned index = 0; index < protocol->state_count; index++) {
        cs_state *state = &protocol->states[index];
        const cs_transition *write = &state->on[CS_ON_WRITE];
        state->dirty = state->on[CS_ON_EVICT].actions & CS_WRITE_BACK;
        state->exclusive = index != CS_INVALID && write->presence == CS_TRANSITION_DEFINED &&
                           write->transaction_count == 0;
        for (cs_transition *transition = state->on; transition < state->on + CS_PROTOCOL_EVENTS;
             transition++) {
            transition->silent = transition->presence == CS_TRANSITION_DEFINED &&
                                 transition->next == index && !transition->transaction_count &&
                                 !transition->actions && (transition != write || state->dirty);
        }
    }
}

void cs_protocol_forgo_upgrades(cs_protocol *protocol) {
    for (unsigned state = 0; state < protocol->state_count; state++) {
        cs_transition *transition = &protocol->states[state].on[CS_ON_WRITE];
        for (unsigned i = 0; i < transition->transaction_count; i++) {
            if (transition->transactions[i] == CS_BUS_UPGR) {
                transition->transactions[i] = CS_BUS_RDX;
            }
        }
    }
}

bool cs_protocol_uses(const cs_protocol *protocol, unsigned actions) {
    unsigned used = 0;
    for (unsigned state = 0; state < protocol->state_count; state++) {
        for (unsigned event = 0; event < CS_PROTOCOL_EVENTS; event++) {
            used |= protocol->states[state].on[event].actions;
        }
    }
    return used & actions;
}
