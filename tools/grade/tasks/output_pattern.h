/* Finding a count in a student's output: "hits: {}", "Cache {core} ... misses {}". */
#pragma once

#include "base/text_buffer.h"

/* It must have one {}. */
bool grade_check_pattern(const char *pattern, cs_error *error);

bool grade_is_per_core(const char *pattern);

typedef struct {
    uint64_t count;
    cs_string line; /* that it was read from, or the end of that */
} grade_printed_count;

/* The number at the match that fits best. */
bool grade_find_count(const char *pattern, unsigned core, const cs_text *output,
                      grade_printed_count *found);
