/* Writes blocks of stretches. For each use of one, call cs_write_stretch; then cs_write_stack, if
 * it uses the stack; then cs_write_base for each of its bases. Right guesses are inline. */
#pragma once

#include "trace/recorded/stretches.h"

/* What a writer keeps of a base, to find a better rule for it. Start it as {0}. */
typedef struct {
    uint64_t move; /* of its last jump */
    uint32_t misses;
    uint64_t lagged[CS_LAGS]; /* at some earlier miss; the first is its own address */
} cs_base_clues;

/* Start it as {0}, and then its model. Failure sets `failed` in the payload. */
typedef struct {
    cs_stretch_model model;
    cs_text payload;
    uint32_t defined; /* the number of the last stretch that was */
} cs_stretch_writer;

void cs_stretch_writer_free(cs_stretch_writer *writer);

/* Between two stretches. After the second, the payload is a whole block. */
void cs_write_thread(cs_stretch_writer *writer, uint32_t thread);
void cs_end_stretches(cs_stretch_writer *writer);

void cs_correct_stretch(cs_stretch_writer *writer, cs_stretch *stretch);
void cs_correct_stack(cs_stretch_writer *writer, uint64_t pointer);

/* In place of cs_write_base, for a view that is not the base's last. A view that was just added
 * must be used at once. */
void cs_write_view(cs_stretch_writer *writer, cs_base *base, cs_base_clues *clues, uint64_t address,
                   uint32_t view, bool is_new);
void cs_write_miss(cs_stretch_writer *writer, cs_base *base, cs_base_clues *clues,
                   uint64_t address);

/* A stretch must be written before another is added to the model. */
CS_INLINE void cs_write_stretch(cs_stretch_writer *writer, cs_stretch *stretch) {
    if (CS_LIKELY(cs_guess_stretch(&writer->model, &writer->model.at) == stretch)) {
        writer->model.at.run++;
    } else {
        cs_correct_stretch(writer, stretch);
    }
    cs_enter_stretch(&writer->model.at, stretch);
}

CS_INLINE void cs_write_stack(cs_stretch_writer *writer, uint64_t pointer) {
    cs_stretch_cursor *at = &writer->model.at;
    if (CS_LIKELY(cs_guess_stack(at) == pointer)) {
        at->run++;
    } else {
        cs_correct_stack(writer, pointer);
    }
    at->stack_pointer = pointer;
    at->stack_user = at->stretch;
}

CS_INLINE void cs_write_base(cs_stretch_writer *writer, cs_base *base, cs_base_clues *clues,
                             uint64_t address) {
    cs_stretch_model *model = &writer->model;
    if (CS_LIKELY(cs_guess_base(model, &model->at, base) == address)) {
        model->at.run++;
        cs_use_base(model, &model->at, base, address);
    } else {
        cs_write_miss(writer, base, clues, address);
    }
}
