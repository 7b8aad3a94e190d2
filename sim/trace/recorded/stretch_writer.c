#include "trace/recorded/stretch_writer.h"

/* A base that keeps missing looks for another to follow only once in so many misses. */
enum { SEARCH_PERIOD = 16 };

void cs_stretch_writer_free(cs_stretch_writer *writer) {
    cs_stretch_model_free(&writer->model);
    cs_text_free(&writer->payload);
}

CS_INLINE void put_code(cs_stretch_writer *writer, unsigned code) {
    cs_put_number(&writer->payload, writer->model.at.run << CS_CODE_BITS | code);
    writer->model.at.run = 0;
}

CS_INLINE void put_difference(cs_stretch_writer *writer, uint64_t difference) {
    cs_put_number(&writer->payload, cs_fold_sign(difference));
}

static void put_site(cs_stretch_writer *writer, uint32_t site) {
    put_difference(writer, (uint64_t)site - writer->model.site);
    writer->model.site = site;
}

void cs_write_thread(cs_stretch_writer *writer, uint32_t thread) {
    if (thread != writer->model.thread) {
        put_code(writer, CS_OTHER_THREAD);
        cs_put_number(&writer->payload, writer->model.thread = thread);
    }
}

void cs_end_stretches(cs_stretch_writer *writer) {
    put_code(writer, CS_END_OF_STRETCHES);
}

static void put_definition(cs_stretch_writer *writer, const cs_stretch *stretch) {
    cs_stretch_model *model = &writer->model;
    uint32_t fetch_site = 0;
    cs_put_number(&writer->payload, stretch->step_count);
    for (const cs_step *step = stretch->steps; step < stretch->steps + stretch->step_count;
         step++) {
        bool is_fetch = step->kind == CACHESIM_FETCH;
        bool follows = is_fetch && step->offset == model->fetched;
        unsigned type = follows && step->site == fetch_site        ? CS_NEXT_FETCH
                        : follows && step->site == model->site + 1 ? CS_NEXT_LINE
                                                                   : step->kind;
        bool is_next = type != step->kind;
        cs_put_number(&writer->payload, (uint64_t)step->size << CS_CODE_BITS | type);
        model->site += type == CS_NEXT_LINE;
        if (!is_fetch) {
            cs_put_number(&writer->payload, step->base);
        }
        if (!is_next) {
            put_difference(writer, step->offset - (step->base == CS_NO_BASE ? model->fetched : 0));
        }
        if (!is_next && step->base < CS_FIRST_BASE) {
            put_site(writer, step->site);
        }
        if (is_fetch) {
            fetch_site = step->site;
            model->fetched = step->offset + step->size;
        }
    }
}

void cs_correct_stretch(cs_stretch_writer *writer, cs_stretch *stretch) {
    cs_stretch_model *model = &writer->model;
    for (unsigned rank = 0; rank < CS_SUCCESSORS; rank++) {
        if (model->at.stretch->successors[rank] == stretch) {
            put_code(writer, model->ranks[model->at.path] = (uint8_t)rank);
            return;
        }
    }
    if (stretch->number > writer->defined) {
        writer->defined = stretch->number;
        put_code(writer, CS_NEW_STRETCH);
        put_definition(writer, stretch);
    } else {
        put_code(writer, CS_OLD_STRETCH);
        cs_put_number(&writer->payload, stretch->number);
    }
    cs_add_successor(model, &model->at, stretch);
}

void cs_correct_stack(cs_stretch_writer *writer, uint64_t pointer) {
    cs_stretch_cursor *at = &writer->model.at;
    put_code(writer, CS_STRIDE);
    put_difference(writer, at->stack_user->stack_move = pointer - at->stack_pointer);
}

/* Looks for a base that has moved as this one has since the clues were taken, as the index of one
 * array does with that of another, or a field with its neighbour. Gives the rule, or 0. */
static unsigned find_leader(const cs_stretch_model *model, const cs_base_clues *clues,
                            uint64_t address) {
    uint64_t move = address - clues->lagged[0];
    for (unsigned lag = 1; move && lag < CS_LAGS; lag++) {
        for (unsigned shift = 0; shift < CS_SHIFTS; shift++) {
            if ((cs_lagged(model, &model->at, lag) - clues->lagged[lag]) << shift == move) {
                return shift * CS_LAGS + lag;
            }
        }
    }
    return 0;
}

static void take_clues(const cs_stretch_model *model, cs_base_clues *clues, uint64_t address) {
    clues->lagged[0] = address;
    for (unsigned lag = 1; lag < CS_LAGS; lag++) {
        clues->lagged[lag] = cs_lagged(model, &model->at, lag);
    }
}

/* The rule for the base whose address is nearest. */
static unsigned find_neighbour(const cs_stretch_model *model, uint64_t address) {
    unsigned best = 1;
    for (unsigned lag = 2; lag < CS_LAGS; lag++) {
        if (cs_magnitude(address - cs_lagged(model, &model->at, lag)) <
            cs_magnitude(address - cs_lagged(model, &model->at, best))) {
            best = lag;
        }
    }
    return best;
}

typedef struct {
    unsigned code, rule;
    uint64_t difference;
} correction;

CS_INLINE correction follow(const cs_stretch_model *model, unsigned rule, uint64_t address) {
    uint64_t leader = cs_lagged(model, &model->at, rule % CS_LAGS);
    return (correction){CS_FOLLOW, rule, address - (leader << rule / CS_LAGS)};
}

/* Any correction is read rightly; this choice decides only how short the trace is. */
CS_INLINE correction choose(const cs_stretch_model *model, const cs_base *base,
                            cs_base_clues *clues, uint64_t address) {
    uint64_t move = address - base->address;
    uint64_t error = address - cs_guess_base(model, &model->at, base);
    if (base->lag && cs_magnitude(error) < cs_magnitude(move) / 2) {
        return (correction){CS_ADJUST, 0, error};
    }
    unsigned phase = clues->misses++ % SEARCH_PERIOD;
    unsigned rule = phase == 1 ? find_leader(model, clues, address) : 0;
    if (phase == 0) {
        take_clues(model, clues, address);
    }
    if (rule) {
        return follow(model, rule, address);
    }
    bool is_stride = move == clues->move;
    clues->move = move;
    return (correction){is_stride ? CS_STRIDE : CS_JUMP, 0, move};
}

CS_INLINE void put_correction(cs_stretch_writer *writer, cs_base *base, correction chosen) {
    cs_stretch_model *model = &writer->model;
    if (chosen.code == CS_FOLLOW) {
        cs_put_number(&writer->payload, chosen.rule);
    }
    put_difference(writer, chosen.difference);
    cs_use_base(
        model, &model->at, base,
        cs_correct_base(model, &model->at, base, chosen.code, chosen.rule, chosen.difference));
}

void cs_write_miss(cs_stretch_writer *writer, cs_base *base, cs_base_clues *clues,
                   uint64_t address) {
    correction chosen = choose(&writer->model, base, clues, address);
    put_code(writer, chosen.code);
    put_correction(writer, base, chosen);
}

void cs_write_view(cs_stretch_writer *writer, cs_base *base, cs_base_clues *clues, uint64_t address,
                   uint32_t view, bool is_new) {
    cs_stretch_model *model = &writer->model;
    const cs_stretch *stretch = model->at.stretch;
    cs_change_view(base, view);
    correction chosen = is_new ? follow(model, find_neighbour(model, address), address)
                               : choose(model, base, clues, address);
    put_code(writer, CS_OTHER_VIEW + chosen.code);
    cs_put_number(&writer->payload, view);
    const uint32_t *site = base->views.items[view].sites;
    for (size_t i = 0; is_new && i < stretch->step_count; i++) {
        if (stretch->steps[i].base == base - stretch->bases + CS_FIRST_BASE) {
            put_site(writer, *site++);
        }
    }
    put_correction(writer, base, chosen);
}
