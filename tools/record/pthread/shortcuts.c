#include "record/pthread/shortcuts.h"

/* Sites are numbered as they are first used, so these must be in the order of their records. */
static void name_sites(shortcut *way, namer *names, const event *access,
                       const touched_members *touched) {
    unsigned kind = access->kind % EVENT_ORDERED;
    way->sync_site = access->kind & EVENT_ORDERED ? name_sync_site(names, access->pc) : 0;
    for (unsigned part = CACHESIM_READ; part <= CACHESIM_WRITE; part++) {
        if (kind == part || kind == EVENT_UPDATE) {
            way->sites[part] =
                name_site(names, access->pc, way->place.variable, touched, part, access->size);
        }
    }
    way->plain_site = way->sites[kind == EVENT_WRITE];
}

static bool is_alike(const extent *one, const extent *other) {
    return one->variable == other->variable && one->high - one->low == other->high - other->low &&
           one->low - one->start == other->low - other->start;
}

static bool covers(const shortcut *way, const event *access) {
    return leads_to(way, access, way->field.high - way->low);
}

static void find_field(shortcut *way, namer *names, const event *access, bool has_sites) {
    const variable_details *details = details_of(names, way->place.variable);
    touched_members touched;
    find_touched(names, &way->place, access->address, access->size, &touched);
    if (!has_sites || details->layout) {
        name_sites(way, names, access, &touched);
    }
    way->phase = phase_test_for(&touched.same, access->address);
    way->field = touched.same;
    way->low = touched.same.low;
    way->key = access->words[1];
    way->plain_span = access->kind <= EVENT_WRITE ? way->field.high - way->low : 0;
}

const shortcut *make_shortcut(shortcut_table *table, namer *names, address_map *memory,
                              const event *access) {
    shortcut *way = shortcut_for(table, access);
    if (covers(way, access)) {
        return way;
    }
    const extent last = way->place;
    bool is_same_code = way->key == access->words[1];
    bool is_same_place = is_same_code && access->address - last.low < last.high - last.low &&
                         *last.version == way->version;
    if (!is_same_place) {
        way->place = address_map_find(memory, access);
        way->version_at = way->place.version;
        way->version = *way->version_at;
        way->plain_ref = (cs_ref){way->place.shift, access->thread, access->size, access->kind};
    }
    /* The next node of a list has its field where the last had it. */
    if (is_same_code && !is_same_place && is_alike(&last, &way->place)) {
        way->low = way->field.low += way->place.low - last.low;
        way->field.high += way->place.low - last.low;
        if (covers(way, access)) {
            return way;
        }
    }
    find_field(way, names, access, is_same_code && way->place.variable == last.variable);
    if (is_same_place && way->field.period) {
        *shortcut_by_phase(table, access, way->field.period) = *way;
    }
    return way;
}

uint64_t rounds_within(const shortcut *way, uint64_t address, uint64_t stride) {
    uint64_t below = address - way->low;
    uint64_t above = way->plain_span - 1 - below;
    bool descends = (int64_t)stride < 0;
    uint64_t step = descends ? -stride : stride;
    if (way->field.period && step % way->field.period) {
        below %= way->field.period;
        above = cs_min(above, way->field.run - 1 - below);
    }
    return step ? 1 + (descends ? below : above) / step : UINT64_MAX;
}
