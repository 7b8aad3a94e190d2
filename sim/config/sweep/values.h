/* A list of values as the user types it: "1,2,4", "1K..64K", "10..50+10" or "lru,fifo". */
#pragma once

#include "base/error.h"

enum { CS_MAX_VALUES = 10000 };

typedef struct {
    char **texts; /* a range's are in decimal */
    size_t count;
} cs_values;

/* Free them even on failure. */
bool cs_values_parse(const char *text, cs_values *values, cs_error *error);
void cs_values_free(cs_values *values);
