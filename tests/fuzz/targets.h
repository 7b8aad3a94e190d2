/* Each parser, with what is then done with its result, as a function of bytes. Any outcome will do
 * but a crash, a leak or a hang. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(char *bytes, size_t length); /* its own copy, with a zero after it */
} fuzz_target;

/* Ends with a NULL name. */
extern const fuzz_target fuzz_targets[];
