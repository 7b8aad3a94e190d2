/* Blocks of stretches, as records. */
#pragma once

#include "trace/recorded/reference_encoding.h"

typedef struct cs_stretch_reader cs_stretch_reader;

/* One serves a whole trace. NULL when memory runs out. */
cs_stretch_reader *cs_stretch_reader_new(void);
void cs_stretch_reader_free(cs_stretch_reader *reader);

/* As cs_decode_references. */
bool cs_decode_stretches(cs_stretch_reader *reader, cs_block *block, cs_record_buffer *buffer);

/* The highest site so far, plus 1. */
size_t cs_stretch_reader_sites(const cs_stretch_reader *reader);
