/* Which variables and fields a base points at, and so which sites its steps have. Finding that
 * takes long, so each answer comes with a guard: a quick test of whether it holds for another
 * address. */
#pragma once

#include "record/binary/code_names.h"
#include "trace/recorded/stretch_writer.h"

typedef struct {
    uint64_t offset;
    uint32_t instruction;
    uint16_t size;
    uint8_t kind, base;
} code_step;

typedef struct {
    uint32_t site;
    extent place;
    address_comb same; /* where else the step has that site */
} found_site;

found_site find_site(code_names *code, const code_step *step, uint64_t address);

typedef struct {
    uint64_t low, span;
    phase_test phase;
    const uint64_t *version_at;
    uint64_t version;
    uint32_t view;
    /* If all the steps are in one small block, the same holds in any other like it. */
    uint32_t variable;
    uint64_t block_start, block_bytes; /* else the second is 0 */
} view_guard;

/* Start it as {0}. */
typedef struct {
    view_guard now, before;
    cs_base_clues clues;
} base_viewer;

enum { OLD_GUARD_BITS = 14 };

typedef struct {
    code_names *code;
    cs_map views; /* from a base and its sites, to the view's number + 1 */
    struct {
        const base_viewer *owner;
        view_guard guard;
    } old[1 << OLD_GUARD_BITS]; /* for code that works on many variables */
} view_finder;

/* Empties it, as for a new program. The first time, it must be {0}. */
void view_finder_reset(view_finder *finder, code_names *code);

CS_INLINE bool holds(const view_guard *guard, uint64_t address) {
    uint64_t offset = address - guard->low;
    return offset < guard->span && *guard->version_at == guard->version &&
           is_in_phase(guard->phase, offset);
}

/* Writes a base of the stretch that is being written, whose steps these are, when its guard does
 * not hold. */
void write_unguarded(view_finder *finder, cs_stretch_writer *writer, const code_step *steps,
                     base_viewer *viewer, cs_base *base, uint64_t address);
