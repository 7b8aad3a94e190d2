/* Blocks of stretches, as records. */
#pragma once

#include "trace/recorded/fetch_filter.h"

typedef struct cs_stretch_reader cs_stretch_reader;

/* One serves a whole trace. NULL when memory runs out. The filter may be NULL, and stays the
 * caller's. */
cs_stretch_reader *cs_stretch_reader_new(cs_fetch_filter *filter);
void cs_stretch_reader_free(cs_stretch_reader *reader);

/* As cs_decode_references. */
bool cs_decode_stretches(cs_stretch_reader *reader, cs_block *block, cs_record_buffer *buffer);

/* After the last block. False when memory runs out. */
bool cs_stretch_reader_finish(cs_stretch_reader *reader);

/* Whether any but thread 0 has run so far. */
bool cs_stretch_reader_has_threads(const cs_stretch_reader *reader);

/* The highest site so far, plus 1. */
size_t cs_stretch_reader_sites(const cs_stretch_reader *reader);
