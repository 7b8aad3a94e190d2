#include "record/binary/views.h"

void view_finder_reset(view_finder *finder, code_names *code) {
    cs_map_free(&finder->views);
    memset(finder, 0, sizeof *finder);
    finder->code = code;
    finder->views = cs_map_new(sizeof(uint64_t));
}

found_site find_site(code_names *code, const code_step *step, uint64_t address) {
    extent place = memory_find(code->memory, address);
    touched_members touched;
    find_touched(&code->memory->names, &place, address, step->size, &touched);
    cs_ref access = {0, 0, step->size, step->kind};
    return (found_site){name_data_site(code, step->instruction, access, place.variable, &touched),
                        place, touched.same};
}

/* How far a base may move down and up: in all, and within each period. */
typedef struct {
    uint64_t below, above, period, run_below, run_above;
} leeway;

static void narrow(leeway *room, address_comb same, uint64_t address) {
    uint64_t below = address - same.low;
    uint64_t above = same.high - address;
    uint64_t phase = same.period ? below % same.period : 0;
    if (same.period && (!room->period || room->period == same.period)) {
        room->period = same.period;
        room->run_below = cs_min(room->run_below, phase);
        room->run_above = cs_min(room->run_above, same.run - phase);
    } else if (same.period) {
        below = phase;
        above = cs_min(above, same.run - phase);
    }
    room->below = cs_min(room->below, below);
    room->above = cs_min(room->above, above);
}

static void set_bounds(view_guard *guard, leeway room, uint64_t address) {
    address_comb comb = {address - room.below, address + room.above};
    if (room.period) {
        uint64_t back = cs_min(room.below, room.run_below);
        comb.low = address - back - (room.below - back) / room.period * room.period;
        comb.period = room.period;
        comb.run = back + room.run_above;
    }
    guard->phase = phase_test_for(&comb, address);
    guard->low = comb.low;
    guard->span = comb.high - comb.low;
}

/* Gives the number of sites. */
static size_t find_sites(code_names *code, const cs_stretch *stretch, const code_step *steps,
                         unsigned base, uint64_t address, uint32_t *sites, view_guard *guard) {
    const uint64_t *often_changed = &code->memory->blocks.version;
    leeway room = {UINT64_MAX, UINT64_MAX, 0, UINT64_MAX, UINT64_MAX};
    size_t count = 0;
    for (const code_step *step = steps; step < steps + stretch->step_count; step++) {
        if (step->base != base) {
            continue;
        }
        found_site found = find_site(code, step, address + step->offset);
        narrow(&room, found.same, address + step->offset);
        if (count == 0) {
            guard->version_at = found.place.version;
            guard->variable = found.place.variable;
            guard->block_start = found.place.low;
            guard->block_bytes = found.place.high - found.place.low;
        }
        if (found.place.version != often_changed || found.place.low != guard->block_start) {
            guard->block_bytes = 0;
        }
        guard->version_at =
            found.place.version == often_changed ? often_changed : guard->version_at;
        guard->version = *guard->version_at;
        sites[count++] = found.site;
    }
    set_bounds(guard, room, address);
    return count;
}

/* The next node of a list has its fields where the last had them. */
CS_INLINE bool move_to_like_block(block_map *blocks, view_guard *guard, uint64_t address) {
    extent place;
    if (!guard->block_bytes || blocks->mark_count ||
        !block_map_find_small(blocks, address - guard->low + guard->block_start, &place) ||
        place.variable != guard->variable || place.high - place.low != guard->block_bytes) {
        return false;
    }
    guard->low += place.low - guard->block_start;
    guard->block_start = place.low;
    guard->version = blocks->version;
    return holds(guard, address);
}

/* True if the view is new. */
static bool find_view(view_finder *finder, cs_stretch_writer *writer, const code_step *steps,
                      cs_base *base, uint64_t address, view_guard *guard) {
    const cs_stretch *stretch = writer->model.at.stretch;
    uint32_t sites[CS_LONGEST_STRETCH];
    size_t count =
        find_sites(finder->code, stretch, steps, (unsigned)(base - stretch->bases) + CS_FIRST_BASE,
                   address, sites, guard);
    uint64_t key = cs_hash((uintptr_t)base);
    for (size_t i = 0; i < count; i++) {
        key = cs_hash_on(key, sites[i]);
    }
    uint64_t *slot = cs_map_insert(&finder->views, key);
    bool is_new = slot && !*slot && cs_add_view(&writer->model, base, sites, count);
    if (is_new) {
        *slot = base->views.count;
    }
    writer->payload.failed |= !slot || !*slot;
    guard->view = writer->payload.failed ? base->view : (uint32_t)*slot - 1;
    return is_new;
}

/* True if the view is new. */
static bool change_guard(view_finder *finder, cs_stretch_writer *writer, const code_step *steps,
                         base_viewer *viewer, cs_base *base, uint64_t address) {
    uint64_t hash = cs_hash((uintptr_t)viewer + (address >> 4 << 20)) >> (64 - OLD_GUARD_BITS);
    view_guard last = viewer->now;
    bool is_new = false;
    if (holds(&viewer->before, address)) {
        viewer->now = viewer->before;
    } else if (finder->old[hash].owner == viewer && holds(&finder->old[hash].guard, address)) {
        viewer->now = finder->old[hash].guard;
    } else {
        is_new = find_view(finder, writer, steps, base, address, &viewer->now);
        finder->old[hash].owner = viewer;
        finder->old[hash].guard = viewer->now;
    }
    viewer->before = last;
    return is_new;
}

void write_unguarded(view_finder *finder, cs_stretch_writer *writer, const code_step *steps,
                     base_viewer *viewer, cs_base *base, uint64_t address) {
    bool is_new = !move_to_like_block(&finder->code->memory->blocks, &viewer->now, address) &&
                  change_guard(finder, writer, steps, viewer, base, address);
    if (is_new || viewer->now.view != base->view) {
        cs_write_view(writer, base, &viewer->clues, address, viewer->now.view, is_new);
    } else {
        cs_write_base(writer, base, &viewer->clues, address);
    }
}
