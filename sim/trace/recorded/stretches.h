/* Blocks of stretches, for a trace that has every instruction. A stretch is a piece of straight
 * code: its records are given once, with their addresses as offsets from a few bases. After that,
 * a use of it is only its number and its bases, and writer and reader guess both in the same way.
 * This is what they share. The layout is in cachesim-trace(5). */
#pragma once

#include "base/array.h"
#include "trace/recorded/container.h"
#include "trace/ref.h"

enum { CS_STRETCHES_BLOCK = 'X' };
enum { CS_LONGEST_STRETCH = 250, CS_LONGEST_FETCH = 32, CS_MOST_STRETCH_STEPS = 1 << 25 };

/* What a step's address is an offset from. The stretch's own bases follow these two. */
enum { CS_NO_BASE, CS_STACK_BASE, CS_FIRST_BASE };

typedef struct {
    uint64_t offset;
    uint32_t site; /* unless it has a base of its own, whose view gives that */
    uint16_t size;
    uint8_t kind, base;
} cs_step;

/* The sites of a base's steps, while it points into one variable. */
typedef struct {
    uint64_t address; /* the base's last in this view */
    uint32_t *sites;
} cs_view;

/* Its address is guessed to be that of the base used `lag` before it, shifted, plus `delta`; with
 * a lag of 0, its own last plus that. */
typedef struct {
    uint64_t address, delta;
    uint8_t lag, shift;
    uint32_t view;
    CS_ARRAY(cs_view) views;
} cs_base;

enum { CS_SUCCESSORS = 4, CS_LAGS = 8, CS_SHIFTS = 4, CS_PATH_BITS = 16 };

typedef struct cs_stretch {
    struct cs_stretch *successors[CS_SUCCESSORS];
    uint64_t stack_move;        /* from its stack pointer to the next one that was used */
    cs_base *bases, *bases_end; /* the caller's own room follows them */
    uint32_t number;
    uint16_t hash;
    uint8_t step_count, oldest_successor;
    bool uses_stack;
    cs_step steps[]; /* the bases follow them */
} cs_stretch;

/* What changes with each use, apart so that a loop can keep it in registers. */
typedef struct {
    cs_stretch *stretch, *stack_user; /* the last of each */
    uint64_t stack_pointer;
    uint64_t run;  /* right guesses that are yet to be written, or to be read */
    uint16_t path; /* a hash of the last few stretches */
    size_t turns;  /* bases used so far */
} cs_stretch_cursor;

typedef struct {
    cs_stretch_cursor at;
    uint32_t thread;
    uint64_t recent[CS_LAGS];         /* the last addresses of bases, as a ring */
    uint8_t ranks[1 << CS_PATH_BITS]; /* which successor came after each path */
    CS_ARRAY(cs_stretch *) stretches; /* the first is empty, and comes before all others */
    size_t weight;                    /* the steps of all stretches and views */
    uint64_t fetched;                 /* definitions are relative to the last fetch's end, */
    uint32_t site;                    /* and to the last site */
} cs_stretch_model;

/* A correction is 8 times a count of right guesses, plus one of these. */
enum { CS_CODE_BITS = 3, CS_CODE_MASK = (1 << CS_CODE_BITS) - 1 };
enum { CS_OLD_STRETCH = CS_SUCCESSORS, CS_NEW_STRETCH, CS_OTHER_THREAD, CS_END_OF_STRETCHES };
enum { CS_JUMP, CS_STRIDE, CS_FOLLOW, CS_ADJUST, CS_OTHER_VIEW /* added to one of those */ };

/* The definition of a step starts with 8 times its size, plus its kind or one of these: a fetch
 * that follows the last in memory, and has its site or the next. */
enum { CS_NEXT_FETCH = 3, CS_NEXT_LINE };

/* Start it as {0}. False when memory runs out; free it either way. */
bool cs_stretch_model_start(cs_stretch_model *model);
void cs_stretch_model_free(cs_stretch_model *model);

/* These are NULL and false when memory runs out, or past the limit of steps. Bases must be numbered
 * in the order of their first steps. The caller gets `more_bytes` at cs_room_after. */
cs_stretch *cs_add_stretch(cs_stretch_model *model, const cs_step *steps, size_t count,
                           size_t more_bytes);
bool cs_add_view(cs_stretch_model *model, cs_base *base, const uint32_t *sites, size_t count);

CS_INLINE void *cs_room_after(const cs_stretch *stretch) {
    return stretch->bases_end;
}

/* The base goes back to where it last was in that view. */
CS_INLINE void cs_change_view(cs_base *base, uint32_t view) {
    base->views.items[base->view].address = base->address;
    base->view = view;
    base->address = base->views.items[view].address;
}

CS_INLINE cs_stretch *cs_guess_stretch(const cs_stretch_model *model, const cs_stretch_cursor *at) {
    return at->stretch->successors[model->ranks[at->path]];
}

/* Makes it a successor of the last stretch, in place of the oldest, and the one to guess. */
CS_INLINE void cs_add_successor(cs_stretch_model *model, const cs_stretch_cursor *at,
                                cs_stretch *next) {
    uint8_t rank = model->ranks[at->path] = at->stretch->oldest_successor;
    at->stretch->successors[rank] = next;
    at->stretch->oldest_successor = (rank + 1U) % CS_SUCCESSORS;
}

CS_INLINE void cs_enter_stretch(cs_stretch_cursor *at, cs_stretch *next) {
    at->stretch = next;
    at->path = (uint16_t)(at->path * 4 + next->hash);
}

CS_INLINE uint64_t cs_guess_stack(const cs_stretch_cursor *at) {
    return at->stack_pointer + at->stack_user->stack_move;
}

CS_INLINE uint64_t cs_lagged(const cs_stretch_model *model, const cs_stretch_cursor *at,
                             unsigned lag) {
    return model->recent[(at->turns - lag) % CS_LAGS];
}

CS_INLINE uint64_t cs_guess_base(const cs_stretch_model *model, const cs_stretch_cursor *at,
                                 const cs_base *base) {
    return (base->lag ? cs_lagged(model, at, base->lag) << base->shift : base->address) +
           base->delta;
}

CS_INLINE void cs_use_base(cs_stretch_model *model, cs_stretch_cursor *at, cs_base *base,
                           uint64_t address) {
    model->recent[at->turns++ % CS_LAGS] = base->address = address;
}

/* What a correction does to a base, given its difference. `rule` is the number of a CS_FOLLOW. */
CS_INLINE uint64_t cs_correct_base(const cs_stretch_model *model, const cs_stretch_cursor *at,
                                   cs_base *base, unsigned code, unsigned rule,
                                   uint64_t difference) {
    if (code == CS_JUMP) {
        return base->address + difference;
    }
    if (code != CS_ADJUST) {
        base->lag = (uint8_t)(rule % CS_LAGS);
        base->shift = (uint8_t)(rule / CS_LAGS % CS_SHIFTS);
        base->delta = 0;
    }
    base->delta += difference;
    return cs_guess_base(model, at, base);
}
