#include "trace/recorded/fetch_filter.h"

#include <stdlib.h>

cs_fetch_filter *cs_fetch_filter_new(unsigned line_shift, uint32_t sets) {
    cs_fetch_filter *filter = calloc(1, sizeof *filter + sets * sizeof *filter->recent);
    if (filter) {
        filter->line_shift = line_shift;
        filter->sets = sets;
        filter->changes = 1;
        filter->recent = (uint64_t *)(filter + 1);
    }
    return filter;
}

void cs_fetch_filter_free(cs_fetch_filter *filter) {
    if (filter) {
        free(filter->by_site.items);
        free(filter);
    }
}

void cs_forget_recent_fetches(cs_fetch_filter *filter) {
    memset(filter->recent, 0, filter->sets * sizeof *filter->recent);
    filter->changes++;
}

cs_stretch *cs_add_filtered_stretch(const cs_fetch_filter *filter, cs_stretch_model *model,
                                    const cs_step *steps, size_t count) {
    cs_step kept[CS_LONGEST_STRETCH];
    uint64_t lines[2 * CS_LONGEST_STRETCH];
    bool is_kept[CS_LONGEST_STRETCH];
    size_t kept_count = 0;
    size_t line_count = 0;
    size_t data_count = 0;
    size_t straddles = 0;
    for (size_t i = 0; i < count; i++) {
        const cs_step *step = &steps[i];
        size_t lines_before = line_count;
        uint64_t first = (step->offset >> filter->line_shift) + 1;
        uint64_t last = (cs_last_byte(step->offset, step->size) >> filter->line_shift) + 1;
        for (uint64_t line = first; step->kind == CACHESIM_FETCH && line <= last; line++) {
            if (!line_count || lines[line_count - 1] != line) {
                lines[line_count++] = line;
            }
        }
        straddles += step->kind == CACHESIM_FETCH && last != first;
        data_count += step->kind != CACHESIM_FETCH;
        is_kept[i] = step->kind != CACHESIM_FETCH || line_count > lines_before;
        kept[kept_count] = *step;
        kept_count += is_kept[i];
    }
    cs_stretch *stretch =
        cs_add_stretch(model, kept, kept_count,
                       sizeof(cs_filtered_stretch) + data_count * sizeof *steps +
                           line_count * sizeof *lines + (count - data_count) * sizeof(uint32_t));
    if (!stretch) {
        return NULL;
    }
    cs_filtered_stretch *own = cs_room_after(stretch);
    own->lines = memcpy(own->data + data_count, lines, line_count * sizeof *lines);
    own->straddles = (uint8_t)straddles;
    own->line_count = (uint16_t)line_count;
    own->sites = (uint32_t *)(own->lines + line_count);
    for (size_t i = 0, others = kept_count - data_count, given = 0; i < count; i++) {
        if (steps[i].kind != CACHESIM_FETCH) {
            own->data[own->data_count++] = steps[i];
        } else {
            own->sites[is_kept[i] ? given++ : others++] = steps[i].site;
            own->dropped[0]++;
            own->dropped[1] += !is_kept[i];
        }
    }
    return stretch;
}

bool cs_count_filtered_sites(cs_fetch_filter *filter, const cs_stretch_model *model) {
    for (size_t i = 1; i < model->stretches.count; i++) {
        cs_stretch *stretch = model->stretches.items[i];
        const cs_filtered_stretch *own = cs_room_after(stretch);
        size_t kept = (size_t)(own->dropped[0] - own->dropped[1]);
        for (size_t fetch = 0; fetch < own->dropped[0]; fetch++) {
            uint32_t site = own->sites[fetch];
            if (!CS_EXTEND(filter->by_site.items, filter->by_site.count, (size_t)site + 1)) {
                return false;
            }
            filter->by_site.items[site] += own->uses[0] + (fetch < kept ? 0 : own->uses[1]);
        }
    }
    return true;
}
