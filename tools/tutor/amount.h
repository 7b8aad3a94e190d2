/* Reading a size or a count with its unit, as books print them. */
#pragma once

#include "tutor/ratio.h"

/* The first three are also what an address can count. */
typedef enum {
    TUTOR_BYTES,
    TUTOR_WORDS,
    TUTOR_BLOCKS,
    TUTOR_BITS,
    TUTOR_WAYS_OR_SETS,
    TUTOR_NO_UNIT
} tutor_unit;

extern const char *const tutor_unit_names[]; /* byte, word, block */

/* "64KB", "4K blocks", "2^20 bytes", "two-word", "32 bits", "4-way". Its `top` is 0 for zero. */
bool tutor_read_amount(const char *text, tutor_ratio *value, tutor_unit *unit);
