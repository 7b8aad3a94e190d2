/* A number and its unit, as people write them: "1024 bits", "7.9 nanoseconds", "4.5x". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* {0} is the unit of a key that names none. */
typedef struct {
    unsigned kind; /* what it counts or measures */
    bool per_second;
    double size;         /* in seconds, bytes or the like; 0 if the question does not say */
    uint64_t word_bytes; /* 0 if the question does not say */
    char name[24];       /* to show beside a bare number; may be empty */
} grade_unit;

/* One of our own, such as "bytes" or "GB/s". */
grade_unit grade_unit_named(const char *name);

/* What a name such as tag_bits or time_ns says that its cell is in. */
grade_unit grade_unit_of_cell(const char *name);

/* Whether it is a time or a rate. */
bool grade_has_time(const grade_unit *unit);

/* Reads a lecturer's answer. `unit` is left alone if it names none. */
bool grade_read_key(const char *text, double *number, grade_unit *unit);

/* Whether the text comes to `number` of the unit, give or take the margin. A bare number is in
 * that unit. */
bool grade_is_quantity(const char *text, double number, double margin, const grade_unit *unit);
