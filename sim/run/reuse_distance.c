#include "run/reuse_distance.h"

#include "base/array.h"
#include "base/number.h"
#include "config/machine.h"

enum { FEWEST_SLOTS = 1024, SLOTS_PER_LINE = 8, LOOKAHEAD = 8 };

typedef struct {
    uint64_t slot; /* from 1; 0 for a line never seen */
    uint64_t tick;
} last_use;

cs_reuse cs_reuse_new(cs_reuse_options options) {
    return (cs_reuse){.options = options, .lines = cs_map_new(sizeof(last_use))};
}

void cs_reuse_free(cs_reuse *reuse) {
    cs_map_free(&reuse->lines);
    free(reuse->distances);
    free(reuse->marks);
    free(reuse->tree);
    free(reuse->periods);
}

/* The marks from the first slot to this one. */
static uint64_t rank(const cs_reuse *reuse, size_t slot) {
    uint64_t count = cs_bit_count(reuse->marks[slot / 64] & cs_bit_range(0, slot % 64));
    for (size_t node = slot / 64; node; node &= node - 1) {
        count += reuse->tree[node];
    }
    return count;
}

static void count_mark(cs_reuse *reuse, size_t word, uint64_t change) {
    for (size_t node = word + 1; node < reuse->slots / 64; node += node & -node) {
        reuse->tree[node] += change;
    }
}

/* `from` is 0 for a new mark. */
static void move_mark(cs_reuse *reuse, size_t from, size_t to) {
    reuse->marks[from / 64] &= ~(UINT64_C(1) << from % 64);
    reuse->marks[to / 64] |= UINT64_C(1) << to % 64;
    if (from && from / 64 == to / 64) {
        return;
    }
    count_mark(reuse, to / 64, 1);
    if (from) {
        count_mark(reuse, from / 64, UINT64_MAX);
    }
}

/* Packs the marks into the first slots, so that memory follows the lines and not the trace. */
static bool renumber(cs_reuse *reuse) {
    size_t cursor = 0;
    uint64_t line;
    for (last_use *use; reuse->slots && (use = cs_map_next(&reuse->lines, &cursor, &line));) {
        use->slot = rank(reuse, use->slot);
    }
    free(reuse->marks);
    free(reuse->tree);
    reuse->slots = cs_max(FEWEST_SLOTS, (reuse->lines.count * SLOTS_PER_LINE + 63) / 64 * 64);
    reuse->marks = calloc(reuse->slots / 64, sizeof *reuse->marks);
    reuse->tree = calloc(reuse->slots / 64, sizeof *reuse->tree);
    if (!reuse->marks || !reuse->tree) {
        return false;
    }
    for (reuse->next_slot = 1; reuse->next_slot <= reuse->lines.count; reuse->next_slot++) {
        move_mark(reuse, 0, reuse->next_slot);
    }
    return true;
}

static bool add_access(cs_reuse *reuse, uint64_t line, uint64_t tick) {
    if (reuse->next_slot == reuse->slots && !renumber(reuse)) {
        return false;
    }
    last_use *use = cs_map_insert(&reuse->lines, line);
    if (!use) {
        return false;
    }
    cs_period *period = &reuse->periods[reuse->period_count - 1];
    if (use->slot) {
        reuse->distances[reuse->lines.count - rank(reuse, use->slot)]++;
        period->by_bit[cs_highest_bit((tick ^ use->tick) | 1)] += tick != use->tick;
    } else {
        size_t known = reuse->lines.count - 1;
        if (!CS_APPEND(reuse->distances, known, 0)) {
            return false;
        }
        period->by_bit[63]++;
    }
    move_mark(reuse, use->slot, reuse->next_slot);
    *use = (last_use){reuse->next_slot++, tick};
    reuse->accesses++;
    return true;
}

static void double_periods(cs_reuse *reuse) {
    reuse->period_count /= 2;
    reuse->period_shift++;
    for (size_t i = 0; i < reuse->period_count; i++) {
        for (size_t bit = 0; bit < 64; bit++) {
            reuse->periods[i].by_bit[bit] =
                reuse->periods[2 * i].by_bit[bit] + reuse->periods[2 * i + 1].by_bit[bit];
        }
    }
}

static bool open_period(cs_reuse *reuse, cs_error *error) {
    if (!reuse->options.period && reuse->period_count == CS_MOST_CHOSEN_PERIODS) {
        double_periods(reuse);
    }
    if (reuse->period_count == CS_MAX_PERIODS) {
        return CS_FAIL(error,
                       "the working set has more steps than the limit of %s; use a longer "
                       "--window",
                       cs_show_count(CS_MAX_PERIODS).text);
    }
    return CS_APPEND(reuse->periods, reuse->period_count, (cs_period){0}) ||
           CS_OUT_OF_MEMORY(error);
}

static bool add_reference(cs_reuse *reuse, const cs_ref *ref, cs_error *error) {
    unsigned shift = cs_lowest_bit(reuse->options.line);
    uint64_t tick = reuse->references++;
    tick = reuse->options.period ? tick / reuse->options.period : tick;
    if (tick >> reuse->period_shift == reuse->period_count && !open_period(reuse, error)) {
        return false;
    }
    uint64_t line = ref->address >> shift;
    uint64_t last = cs_last_byte(ref->address, cs_max(ref->size, 1)) >> shift;
    do {
        if (!add_access(reuse, line, tick)) {
            return CS_OUT_OF_MEMORY(error);
        }
    } while (line++ != last);
    return true;
}

bool cs_reuse_add(cs_reuse *reuse, cs_batch batch, cs_error *error) {
    unsigned holds = reuse->options.holds;
    unsigned shift = cs_lowest_bit(reuse->options.line);
    const cs_map *lines = &reuse->lines;
    for (size_t i = 0; i < batch.count; i++) {
        const cs_ref *ref = &batch.refs[i];
        unsigned side = ref->kind == CACHESIM_FETCH ? CS_HOLDS_INSTRUCTIONS : CS_HOLDS_DATA;
        if (i + LOOKAHEAD < batch.count && lines->count) {
            uint64_t cell = cs_hash(ref[LOOKAHEAD].address >> shift) >> lines->shift;
            __builtin_prefetch(lines->cells + cell * lines->stride);
        }
        reuse->has_threads |= ref->thread != 0;
        if (!cs_is_reference(ref)) {
            reuse->invalidations +=
                ref->kind == CACHESIM_INVALIDATE || ref->kind == CACHESIM_INVALIDATE_ALL;
        } else if (holds != CS_HOLDS_ALL && holds != side) {
            reuse->skipped++;
        } else if (!add_reference(reuse, ref, error)) {
            return false;
        }
    }
    return true;
}

uint64_t cs_reuse_count(const cs_reuse *reuse, uint64_t from, uint64_t to) {
    uint64_t count = 0;
    for (uint64_t distance = from; distance < cs_min(to, reuse->lines.count); distance++) {
        count += reuse->distances[distance];
    }
    return count;
}

uint64_t cs_reuse_period_length(const cs_reuse *reuse) {
    return cs_max(reuse->options.period, 1) << reuse->period_shift;
}

uint64_t cs_reuse_working_set(const cs_reuse *reuse, size_t period) {
    uint64_t lines = 0;
    for (unsigned bit = reuse->period_shift; bit < 64; bit++) {
        lines += reuse->periods[period].by_bit[bit];
    }
    return lines;
}
