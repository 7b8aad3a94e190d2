/* What each textbook calls things, and what its coherence questions take for granted. */
#pragma once

#include "tutor/split/address_fields.h"

typedef struct {
    const char *title; /* NULL for no book */
    const char *fields[TUTOR_FIELDS];
    const char *direct_index;    /* the index of a direct-mapped cache */
    const char *protocol, *cost; /* as the options take them, or NULL */
    const char *key, *value;     /* of the config, or NULL */
    bool upgrades_are_misses;
    bool numbers_processors; /* R1 is a read by P1 */
} tutor_textbook;

extern const char *const tutor_textbook_names[];

/* By its index among the names, or -1 for none. */
const tutor_textbook *tutor_textbook_at(int index);

static inline const char *tutor_field_name(const tutor_textbook *book, unsigned field,
                                           bool is_direct) {
    return field == TUTOR_INDEX && is_direct ? book->direct_index : book->fields[field];
}
