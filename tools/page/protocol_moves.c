/* The arrows of a protocol's diagram. A table may take a miss in two transitions, as Dragon's reads
 * the line and then writes it. No cache is ever seen between them, so they make one move. */
#include "page/steps_replay.h"

static void add_actions(const cs_transition *transition, json_t **done) {
    static const char *const actions[] = {"WriteThrough", "Flush", "Pass", "Update", "WriteBack"};
    for (unsigned i = 0; i < transition->transaction_count; i++) {
        cs_json_add(done, json_string(cs_protocol_event_names[transition->transactions[i]]));
    }
    for (unsigned bit = cs_lowest_bit(CS_FLUSH); bit < CS_COUNT_OF(actions); bit++) {
        if (transition->actions >> bit & 1) {
            cs_json_add(done, json_string(actions[bit]));
        }
    }
}

/* Under a protocol that writes through, a write that allocates first reads the line. */
static bool reads_before_writing(const cs_config *config) {
    bool allocates = false;
    for (unsigned index = 0; index < config->cache_count; index++) {
        const cs_cache_config *cache = &config->caches[index];
        allocates |= !cache->shared && cache->allocate && cs_holds(cache, CS_DATA_SIDE);
    }
    return allocates && config->protocol.write == CS_WRITES_THROUGH;
}

static json_t *move_json(const cs_config *config, unsigned from, unsigned event, bool is_shared) {
    const cs_state *states = config->protocol.states;
    bool is_access = event == CS_ON_READ || event == CS_ON_WRITE;
    bool reads_first = from == CS_INVALID && event == CS_ON_WRITE && reads_before_writing(config);
    json_t *actions = json_array();
    unsigned to = from;
    for (bool again = true; again; reads_first = false) {
        const cs_transition *transition = &states[to].on[reads_first ? CS_ON_READ : event];
        if (transition->presence != CS_TRANSITION_DEFINED) {
            break;
        }
        add_actions(transition, &actions);
        to = is_access && is_shared ? transition->next_if_shared : transition->next;
        again = reads_first || transition->retry;
    }
    return json_pack("{si ss so si}", "from", from, "event", cs_protocol_event_names[event],
                     "actions", actions, "to", event == CS_ON_EVICT ? CS_INVALID : to);
}

static void add_moves(const cs_config *config, unsigned from, unsigned event, json_t **moves) {
    json_t *alone = move_json(config, from, event, false);
    json_t *shared = move_json(config, from, event, true);
    if (json_equal(alone, shared)) {
        json_decref(shared);
        cs_json_add(moves, alone);
    } else {
        cs_json_add(moves, CS_SET(&alone, {"condition", json_string("only copy")}));
        cs_json_add(moves, CS_SET(&shared, {"condition", json_string("shared")}));
    }
}

json_t *page_protocol_json(const cs_config *config) {
    const cs_protocol *protocol = &config->protocol;
    json_t *names = json_array();
    json_t *moves = json_array();
    for (unsigned state = 0; state < protocol->state_count; state++) {
        cs_json_add(&names, cs_json_string(protocol->states[state].name));
        for (unsigned i = 0; i < CS_PROTOCOL_EVENTS; i++) {
            unsigned event = (i + CS_TRANSACTIONS) % CS_PROTOCOL_EVENTS;
            if (protocol->states[state].on[event].presence == CS_TRANSITION_DEFINED &&
                (state != CS_INVALID || event == CS_ON_READ || event == CS_ON_WRITE)) {
                add_moves(config, state, event, &moves);
            }
        }
    }
    return json_pack("{so so so}", "name", cs_json_string(protocol->name), "states", names, "moves",
                     moves);
}
