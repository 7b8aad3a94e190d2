/* Exact arithmetic on sizes and counts: a memory of 2^64 bytes fits. */
#pragma once

#include "base/number.h"

/* top / bottom * 2^twos, with top and bottom odd and in lowest terms. Overflow makes top 0. */
typedef struct {
    uint64_t top, bottom;
    int twos;
} tutor_ratio;

tutor_ratio tutor_whole(uint64_t value);
tutor_ratio tutor_power(int twos);
tutor_ratio tutor_times(tutor_ratio a, tutor_ratio b);
tutor_ratio tutor_inverse(tutor_ratio a);
double tutor_real(tutor_ratio a);

/* The least n for which 2^n is at least this. */
int tutor_log2(tutor_ratio a);

/* False unless it is a whole number below 2^63. */
bool tutor_fits(tutor_ratio a, uint64_t *value);

static inline bool tutor_equal(tutor_ratio a, tutor_ratio b) {
    return a.top == b.top && a.bottom == b.bottom && a.twos == b.twos;
}

static inline bool tutor_is_whole(tutor_ratio a) {
    return a.bottom == 1 && a.twos >= 0;
}

static inline bool tutor_is_power(tutor_ratio a) {
    return a.top == 1 && tutor_is_whole(a);
}

cs_string tutor_show_ratio(tutor_ratio a); /* 16,384, 2^40 or 1.5 */
cs_string tutor_show_bytes(tutor_ratio a); /* 64 KiB */
