#include "observe/sharing_classes.h"

#include "machine/engine.h"

/* What one core has done with one line. A mask has a bit for each byte. */
typedef struct {
    uint64_t lost; /* a bit for each cache that lost the line to another core, until it refills */
    uint64_t masks[]; /* bytes used since the fill, then bytes that others wrote since the loss */
} history;

struct cs_sharing {
    cs_machine *machine;
    unsigned line_shift, words;
    cs_map histories[CS_MAX_CORES];
    cs_map losers; /* line to the cs_core_set of those with `lost` */
    const cs_request *access;
    cs_level *upgrader;
    bool in_upgrade, invalidated_anyone, invalidated_user;
};

void cs_sharing_free(cs_sharing *sharing) {
    if (sharing) {
        for (unsigned core = 0; core < CS_MAX_CORES; core++) {
            cs_map_free(&sharing->histories[core]);
        }
        cs_map_free(&sharing->losers);
        free(sharing);
    }
}

void cs_count_class(cs_level *level, unsigned counter, uint64_t line) {
    level->counts[counter]++;
    cs_machine_emit(level->machine, &(cs_event){.type = CS_EVENT_CLASS,
                                                .core = level->core,
                                                .level = level,
                                                .line = line,
                                                .detail = counter});
}

/* Whether the mask has any byte of the current access; it gains them all if `add`. */
CS_INLINE bool touches(const cs_sharing *sharing, uint64_t *mask, bool add) {
    unsigned first = (unsigned)sharing->access->address & ((1U << sharing->line_shift) - 1);
    unsigned last = first + sharing->access->size - 1;
    bool met = false;
    if (CS_LIKELY(last < 64)) {
        met = *mask & cs_bit_range(first, last);
        *mask |= add ? cs_bit_range(first, last) : 0;
        return met;
    }
    for (unsigned word = first / 64; word <= last / 64; word++) {
        uint64_t bytes =
            cs_bit_range(word == first / 64 ? first % 64 : 0, word == last / 64 ? last % 64 : 63);
        met |= (mask[word] & bytes) != 0;
        mask[word] |= add ? bytes : 0;
    }
    return met;
}

static history *history_of(const cs_sharing *sharing, unsigned core, uint64_t line) {
    return cs_map_find(&sharing->histories[core], line);
}

int cs_sharing_class(const cs_sharing *sharing, const cs_event *lookup) {
    if (!lookup->level->is_coherent || !lookup->request->demand ||
        lookup->request->demand->request != sharing->access) {
        return -1;
    }
    history *past = history_of(sharing, lookup->core->id, lookup->line);
    if (!past || !(past->lost >> lookup->level->index & 1)) {
        return -1;
    }
    return touches(sharing, past->masks + sharing->words, false) ? CS_TRUE_SHARING
                                                                 : CS_FALSE_SHARING;
}

static void change_state(cs_sharing *sharing, const cs_event *event) {
    cs_map *histories = &sharing->histories[event->core->id];
    size_t mask_bytes = sharing->words * sizeof(uint64_t);
    history *past = cs_map_insert(histories, event->line);
    if (!past) {
        cs_machine_out_of_memory(sharing->machine);
    } else if (event->state == CS_INVALID) {
        memset(past->masks, 0, mask_bytes);
    } else if (event->detail < CS_TRANSACTIONS) {
        memset(past->masks + sharing->words, 0, mask_bytes);
        sharing->invalidated_anyone |= sharing->in_upgrade;
        sharing->invalidated_user |= sharing->in_upgrade && touches(sharing, past->masks, false);
    } else if (!past->lost) {
        cs_map_remove(histories, past);
    }
}

static void set_lost(cs_sharing *sharing, const cs_event *event, bool lost) {
    history *past = history_of(sharing, event->core->id, event->line);
    if (!past || (!lost && !past->lost)) {
        return;
    }
    cs_core_bit_put(&past->lost, event->level->index, lost);
    cs_core_set *losers = cs_map_insert(&sharing->losers, event->line);
    if (!losers) {
        cs_machine_out_of_memory(sharing->machine);
        return;
    }
    cs_core_bit_put(losers->words, event->core->id, past->lost != 0);
    if (cs_core_set_is_empty(losers)) {
        cs_map_remove(&sharing->losers, losers);
    }
}

static void end_access(cs_sharing *sharing, const cs_event *event) {
    uint64_t line = event->request->address >> sharing->line_shift;
    if (!event->level->is_coherent) {
        return;
    }
    history *own = history_of(sharing, event->core->id, line);
    if (own) {
        touches(sharing, own->masks, true);
    }
    const cs_core_set *losers =
        event->request->kind == CACHESIM_WRITE ? cs_map_find(&sharing->losers, line) : NULL;
    cs_core_set rest = losers ? *losers : (cs_core_set){0};
    for (int core; (core = cs_core_set_pop(&rest)) != CS_NO_CORE;) {
        history *loser = history_of(sharing, (unsigned)core, line);
        if (loser && loser != own) {
            touches(sharing, loser->masks + sharing->words, true);
        }
    }
    if (sharing->invalidated_anyone) {
        cs_count_class(
            sharing->upgrader,
            sharing->invalidated_user ? CS_TRUE_SHARING_UPGRADES : CS_FALSE_SHARING_UPGRADES, line);
    }
}

static void notice(void *context, const cs_event *event) {
    cs_sharing *sharing = context;
    switch (event->type) {
    case CS_EVENT_BEGIN:
        sharing->access = event->request;
        sharing->in_upgrade = sharing->invalidated_anyone = sharing->invalidated_user = false;
        break;
    case CS_EVENT_TRANSACTION:
        sharing->in_upgrade = event->flag;
        sharing->upgrader = event->flag ? event->level : sharing->upgrader;
        break;
    case CS_EVENT_TRANSITION:
        if ((event->state == CS_INVALID) != (event->next == CS_INVALID)) {
            change_state(sharing, event);
        }
        break;
    case CS_EVENT_REMOVE:
        if (event->detail == CS_INVALIDATED) {
            set_lost(sharing, event, true);
        }
        break;
    case CS_EVENT_INSTALL:
        if (event->level->is_coherent && sharing->losers.count) {
            set_lost(sharing, event, false);
        }
        break;
    case CS_EVENT_END:
        end_access(sharing, event);
        break;
    default:
        break;
    }
}

cs_sharing *cs_sharing_new(cs_machine *machine, unsigned line_bytes) {
    cs_sharing *sharing = calloc(1, sizeof *sharing);
    if (!sharing) {
        return NULL;
    }
    sharing->machine = machine;
    sharing->line_shift = cs_lowest_bit(line_bytes);
    sharing->words = (line_bytes + 63) / 64;
    sharing->losers = cs_map_new(sizeof(cs_core_set));
    for (unsigned core = 0; core < CS_MAX_CORES; core++) {
        sharing->histories[core] =
            cs_map_new(sizeof(history) + 2 * sizeof(uint64_t) * sharing->words);
    }
    uint32_t wanted = CS_EVENT_BIT(BEGIN) | CS_EVENT_BIT(END) | CS_EVENT_BIT(TRANSACTION) |
                      CS_EVENT_BIT(TRANSITION) | CS_EVENT_BIT(REMOVE) | CS_EVENT_BIT(INSTALL);
    cs_machine_observe(machine, (cs_observer){sharing, notice, wanted});
    return sharing;
}
