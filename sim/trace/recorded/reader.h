/* Reads a recorded trace, as records or block by block. Its errors do not name the file. */
#pragma once

#include "trace/recorded/fetch_filter.h"
#include "trace/recorded/symbols.h"

typedef struct cs_recording cs_recording;

/* The source, the symbols and the filter stay the caller's. The symbols are whole once the end is
 * read. The filter may be NULL. */
cs_recording *cs_recording_open(cs_source *source, cs_symbols *symbols, cs_fetch_filter *filter,
                                cs_error *error);
void cs_recording_close(cs_recording *recording);

/* Makes every block of a CUDA program thread 0, for a machine that was given no cores. */
void cs_recording_merge_blocks(cs_recording *recording);

/* The next block that is not symbols; the last is a CS_END_BLOCK. It lasts until the next call. */
bool cs_recording_next_block(cs_recording *recording, cs_block *block, cs_error *error);

/* Adds records to the buffer. It is left with room only at the end, or on failure. */
bool cs_recording_read(cs_recording *recording, cs_record_buffer *buffer, cs_error *error);

/* Whether any block so far was of stretches. */
bool cs_recording_has_stretches(const cs_recording *recording);

/* True if it knows, with no search, that all records so far were thread 0's. */
bool cs_recording_is_of_thread_0(const cs_recording *recording);

/* Passes over the remaining records, to reach the symbols. */
bool cs_recording_skip(cs_recording *recording, cs_error *error);
