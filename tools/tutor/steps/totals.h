/* The totals that the answer and the summary share. */
#pragma once

#include "tutor/steps/paging/report.h"

static inline uint64_t first_level_total(const cs_machine *machine, unsigned counter) {
    uint64_t sum = 0;
    for (unsigned index = 0; index < cs_machine_config(machine)->cache_count; index++) {
        bool counts = cs_machine_config(machine)->caches[index].level ==
                      cs_machine_config(machine)->caches->level;
        sum += counts ? cs_cache_total(machine, index, counter) : 0;
    }
    return sum;
}

static inline uint64_t references_of(const tutor_steps *steps) {
    return steps->hits + steps->misses + tutor_stop_count(steps);
}

static inline uint64_t misses_of(const tutor_steps *steps, const tutor_view *view) {
    return steps->misses + (tutor_upgrades_are_misses(view) ? steps->upgrades : 0);
}

static inline uint64_t misses_of_kind(const cs_machine *machine, const tutor_view *view,
                                      unsigned kind) {
    uint64_t count = first_level_total(machine, kind);
    if (kind >= CS_TRUE_SHARING && tutor_upgrades_are_misses(view)) {
        count += cs_machine_total(machine, kind + CS_TRUE_SHARING_UPGRADES - CS_TRUE_SHARING);
    }
    return count;
}

static inline bool is_on_bus(const tutor_steps *steps, const tutor_view *view) {
    return view->as_coherence && !cs_has_directory(tutor_config_of(steps));
}

/* The caches' counts of them would include the misses of walks. */
static inline bool totals_kinds(const tutor_steps *steps) {
    const cs_virtual_config *vm = &tutor_config_of(steps)->vm;
    return tutor_tells_kinds(steps) && !(vm->present && vm->walk == CS_WALK_THROUGH_CACHES);
}
