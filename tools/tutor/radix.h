/* The base of the addresses in a question. One list has one base, but for numbers that carry their
 * own: survey every word, decide, then read each. */
#pragma once

#include "base/error.h"

typedef struct {
    unsigned base;         /* 0 until it is asked for or decided */
    unsigned address_bits; /* 0 if unknown */
    bool was_asked;
    const char *reason;
    unsigned marked_base; /* of the last number that carried its own */
    bool any_unmarked, any_letter, any_not_binary;
} tutor_radix;

bool tutor_is_numeral(const char *word);

/* Makes one word of each address like "0x1000 0040", or like "0001 1011" if it has exactly
 * `address_bits` digits. Refuses one like "1,024", where the comma may part two. */
bool tutor_join_digit_groups(const tutor_radix *radix, char *text, cs_error *error);

void tutor_radix_survey(tutor_radix *radix, const char *word);
void tutor_radix_decide(tutor_radix *radix);

/* Refuses an address that is wider than `address_bits`. */
bool tutor_read_address(const tutor_radix *radix, const char *word, uint64_t *address,
                        cs_error *error);

/* "hexadecimal, since one has a letter (--radix changes that)" */
cs_string tutor_describe_radix(const tutor_radix *radix);

/* Padded to hold `bits`, except in decimal. */
cs_string tutor_show_digits(uint64_t value, unsigned base, unsigned bits);
