#include "trace/recorded/stretches.h"

#include <stdlib.h>

bool cs_stretch_model_start(cs_stretch_model *model) {
    model->at.stretch = model->at.stack_user = cs_add_stretch(model, NULL, 0, 0);
    return model->at.stretch != NULL;
}

void cs_stretch_model_free(cs_stretch_model *model) {
    for (size_t i = 0; i < model->stretches.count; i++) {
        cs_stretch *stretch = model->stretches.items[i];
        for (cs_base *base = stretch->bases; base < stretch->bases_end; base++) {
            for (size_t view = 0; view < base->views.count; view++) {
                free(base->views.items[view].sites);
            }
            free(base->views.items);
        }
        free(stretch);
    }
    free((void *)model->stretches.items);
}

static bool take_room(cs_stretch_model *model, size_t steps) {
    model->weight += steps;
    return model->weight <= CS_MOST_STRETCH_STEPS;
}

cs_stretch *cs_add_stretch(cs_stretch_model *model, const cs_step *steps, size_t count,
                           size_t more_bytes) {
    size_t bases = CS_FIRST_BASE;
    for (size_t i = 0; i < count; i++) {
        bases = cs_max(bases, steps[i].base + 1U);
    }
    bases -= CS_FIRST_BASE;
    cs_stretch *stretch = take_room(model, count)
                              ? calloc(1, sizeof *stretch + count * sizeof *steps +
                                              bases * sizeof(cs_base) + more_bytes)
                              : NULL;
    if (!stretch || !CS_APPEND(model->stretches.items, model->stretches.count, stretch)) {
        free(stretch);
        return NULL;
    }
    stretch->bases = (cs_base *)(void *)(stretch->steps + count);
    stretch->number = (uint32_t)model->stretches.count - 1;
    stretch->step_count = (uint8_t)count;
    stretch->bases_end = stretch->bases + bases;
    stretch->hash = (uint16_t)(stretch->number * 40503); /* 2^16 over the golden ratio */
    for (size_t i = 0; i < count; i++) {
        stretch->steps[i] = steps[i];
        stretch->uses_stack |= steps[i].base == CS_STACK_BASE;
    }
    return stretch;
}

bool cs_add_view(cs_stretch_model *model, cs_base *base, const uint32_t *sites, size_t count) {
    uint32_t *copy = take_room(model, count) ? malloc(count * sizeof *sites) : NULL;
    if (!copy || !CS_APPEND(base->views.items, base->views.count, (cs_view){0, copy})) {
        free(copy);
        return false;
    }
    memcpy(copy, sites, count * sizeof *sites);
    return true;
}
