/* A function that can fail returns false or NULL, and fills in an error. Only programs print. */
#pragma once

#include "base/short_string.h"
#include "cachesim.h"

#include <stdlib.h>

typedef struct {
    char message[sizeof(cs_string)];
    cachesim_code code; /* CACHESIM_OK in one that is all zeros */
} cs_error;

/* Blames the input. */
void cs_error_set(cs_error *error, const char *format, ...) CS_PRINTF(2, 3);

/* Keeps the code, for adding to a message. The arguments may include the old one. */
void cs_error_reword(cs_error *error, const char *format, ...) CS_PRINTF(2, 3);

void cs_error_set_no_memory(cs_error *error);

static inline bool cs_false(void) {
    return false;
}

/* These are false, for `return CS_FAIL(error, ...)`. */
#define CS_FAIL(error, ...) (cs_error_set(error, __VA_ARGS__), cs_false())
#define CS_REWORD(error, ...) (cs_error_reword(error, __VA_ARGS__), cs_false())
#define CS_OUT_OF_MEMORY(error) (cs_error_set_no_memory(error), cs_false())

/* calloc, with the error for NULL. */
static inline void *cs_zeroed(size_t bytes, cs_error *error) {
    void *block = calloc(1, bytes);
    return block || CS_OUT_OF_MEMORY(error) ? block : NULL;
}

/* Fails with "subject: what errno means". */
bool cs_fail_errno(cs_error *error, const char *subject, int number);
