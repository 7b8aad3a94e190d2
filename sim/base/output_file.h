/* An output file that appears whole or not at all. */
#pragma once

#include "base/text_buffer.h"

typedef struct cs_output cs_output;

/* NULL or "-" is standard output, and a name such as /dev/stdout is that very descriptor. A name
 * that ends in .gz is compressed. */
cs_output *cs_output_open(const char *path, cs_error *error);

bool cs_output_write(cs_output *output, const void *bytes, size_t length, cs_error *error);

/* From here on, a compressed file is to be as small as it can, or as quick. */
bool cs_output_squeeze(cs_output *output, cs_error *error);
bool cs_output_hurry(cs_output *output, cs_error *error);

/* Writes a text, and then holds no descriptor for the draft, so that thousands can wait. A forked
 * process may do this for its parent, unless the file is compressed. */
bool cs_output_fill(cs_output *output, const cs_text *text, cs_error *error);

/* Puts what was written in its place. */
bool cs_output_commit(cs_output *output, cs_error *error);

/* Takes a commit back, if it was to a file. */
void cs_output_undo(cs_output *output);

/* Discards whatever was not committed, or else the file that was replaced. */
void cs_output_close(cs_output *output);

/* The file beside the target, which cs_output_close or a signal handler is to remove. NULL if the
 * target is a pipe or a device. */
const char *cs_output_draft(const cs_output *output);
