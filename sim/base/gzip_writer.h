/* Compresses with zlib, or when it must hurry with ISA-L, where that is built in. */
#pragma once

#include "base/text_buffer.h"

typedef struct cs_gzip_writer cs_gzip_writer;

/* Takes the compressed bytes. */
typedef bool cs_gzip_sink(void *context, const void *bytes, size_t length, cs_error *error);

/* NULL when memory runs out. */
cs_gzip_writer *cs_gzip_writer_new(cs_gzip_sink *put, void *context);
void cs_gzip_writer_free(cs_gzip_writer *writer);

bool cs_gzip_write(cs_gzip_writer *writer, const void *bytes, size_t length, cs_error *error);

/* From here on, the result is to be as small as it can, or as quick. Hurrying is for good. */
bool cs_gzip_squeeze(cs_gzip_writer *writer, cs_error *error);
bool cs_gzip_hurry(cs_gzip_writer *writer, cs_error *error);

/* Ends a gzip member, so that the sink has a whole file. */
bool cs_gzip_finish(cs_gzip_writer *writer, cs_error *error);
