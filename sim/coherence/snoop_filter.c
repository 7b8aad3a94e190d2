#include "coherence/snoop_filter.h"

cs_snoop_filter cs_snoop_filter_new(unsigned cores) {
    unsigned words = (cores + 63) / 64;
    return (cs_snoop_filter){cs_map_new(2 * sizeof(uint64_t) * words), words};
}

void cs_snoop_filter_free(cs_snoop_filter *filter) {
    cs_map_free(&filter->lines);
}

bool cs_snoop_filter_note(cs_snoop_filter *filter, uint64_t line, unsigned core,
                          const cs_state *state) {
    uint64_t *entry = cs_map_insert(&filter->lines, line);
    if (!entry) {
        return false;
    }
    cs_core_bit_put(entry, core, state != NULL);
    cs_core_bit_put(entry + filter->words, core, state && cs_must_snoop(state));
    uint64_t anyone = 0;
    for (unsigned i = 0; i < filter->words; i++) {
        anyone |= entry[i];
    }
    if (!anyone) {
        cs_map_remove(&filter->lines, entry);
    }
    return true;
}

bool cs_snoop_filter_holders(const cs_snoop_filter *filter, uint64_t line, int except,
                             cs_holders *holders) {
    const uint64_t *entry = cs_map_find(&filter->lines, line);
    if (!entry) {
        return false;
    }
    *holders = (cs_holders){0};
    for (unsigned i = 0; i < filter->words; i++) {
        uint64_t wanted =
            ~(except >= 0 && (unsigned)except / 64 == i ? UINT64_C(1) << except % 64 : 0);
        holders->must_snoop.words[i] = entry[filter->words + i] & wanted;
        holders->others.words[i] = entry[i] & ~entry[filter->words + i] & wanted;
    }
    return true;
}
