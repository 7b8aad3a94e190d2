#include "observe/timeline.h"

#include "machine/engine.h"

static void double_periods(cs_timeline *timeline, unsigned cache_count) {
    for (unsigned index = 0; index < cache_count; index++) {
        cs_period_counts *periods = timeline->periods[index];
        for (unsigned i = 0; i < CS_PERIODS; i += 2) {
            cs_period_counts both = periods[i];
            both.accesses += periods[i + 1].accesses;
            cs_add_counts(both.misses, periods[i + 1].misses, CS_SET_BANDS);
            periods[i / 2] = both;
        }
        memset(periods + CS_PERIODS / 2, 0, CS_PERIODS / 2 * sizeof *periods);
    }
    timeline->period_shift++;
}

static void count_lookup(cs_timeline *timeline, const cs_level *level, uint64_t line, bool hit) {
    cs_period_counts *period =
        &timeline->periods[level->index][cs_max(cs_periods_used(timeline), 1) - 1];
    period->accesses++;
    if (!hit) {
        period->misses[cs_cache_set(level->cache, line) / cs_sets_in_band(level->config)]++;
    }
}

static void notice(void *context, const cs_event *event) {
    cs_timeline *timeline = context;
    if (event->type == CS_EVENT_BEGIN) {
        timeline->core = event->core->id;
        timeline->references += event->flag;
        if (cs_periods_used(timeline) > CS_PERIODS) {
            double_periods(timeline, event->core->machine->config.cache_count);
        }
    } else if (event->type == CS_EVENT_LOOKUP && event->request->purpose == CS_ACCESS) {
        count_lookup(timeline, event->level, event->line, event->flag);
    } else if (event->type == CS_EVENT_SUPPLY && event->flag) {
        timeline->interactions[CS_SUPPLIED][event->level->core->id][event->core->id]++;
    } else if (event->type == CS_EVENT_TRANSITION && event->detail < CS_TRANSACTIONS) {
        const cs_state *state = &event->core->machine->config.protocol.states[event->state];
        timeline->interactions[CS_MADE_INVALID][timeline->core][event->core->id] +=
            event->next == CS_INVALID;
        timeline->interactions[CS_UPDATED][timeline->core][event->core->id] +=
            (state->on[event->detail].actions & CS_UPDATE) != 0;
    } else if (event->type == CS_EVENT_RESET) {
        memset(timeline, 0, sizeof *timeline);
    }
}

cs_timeline *cs_timeline_new(cs_machine *machine) {
    cs_timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline) {
        uint32_t wanted = CS_EVENT_BIT(BEGIN) | CS_EVENT_BIT(LOOKUP) | CS_EVENT_BIT(SUPPLY) |
                          CS_EVENT_BIT(TRANSITION) | CS_EVENT_BIT(RESET);
        cs_machine_observe(machine, (cs_observer){timeline, notice, wanted});
    }
    return timeline;
}
