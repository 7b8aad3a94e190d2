/* An output file that appears whole or not at all. */
#pragma once

#include "base/error.h"

typedef struct cs_output cs_output;

/* NULL or "-" is standard output. A name that ends in .gz is compressed. */
cs_output *cs_output_open(const char *path, cs_error *error);

bool cs_output_write(cs_output *output, const void *bytes, size_t length, cs_error *error);

/* Puts what was written in its place. */
bool cs_output_commit(cs_output *output, cs_error *error);

/* Discards whatever was not committed. */
void cs_output_close(cs_output *output);

/* The file beside the target, for a signal handler to remove; NULL if there is none. */
const char *cs_output_draft(const cs_output *output);
