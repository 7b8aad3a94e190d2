/* One trace file, as batches of records. */
#pragma once

#include "trace/detect/detect.h"
#include "trace/recorded/reader.h"

typedef struct cs_reader cs_reader;

typedef struct {
    cs_dialect dialect; /* as far as the user gave it */
    bool threaded;
    bool one_core; /* the file is all `core`'s, so it may name only that core, or 0 */
    uint32_t core;
    uint32_t thread_limit;         /* if not 0, threads must be below it */
    cs_symbols *symbols;           /* for a recorded trace to fill */
    cs_fetch_filter *fetch_filter; /* or NULL */
    cs_input *input;               /* if not NULL, it is read in place of the descriptor */
} cs_reader_options;

typedef struct {
    const char *name;
    const cs_format *format; /* NULL if the file holds no record */
    const char *compression; /* or NULL */
    bool utf16;
    unsigned radix;
    cs_columns columns; /* of the formats csv and columns */
    cs_cautions cautions;
    bool has_fetches; /* it is a recording of every instruction */
    bool has_sizes;   /* as far as its start shows */
    cs_string title;
    cs_string ignored_columns;
    const cs_symbols *symbols; /* of a recorded trace, else NULL; whole only at its end */
} cs_trace_info;

/* The descriptor and the name stay the caller's. */
cs_reader *cs_reader_open(int fd, const char *name, const cs_reader_options *options,
                          cs_error *error);
void cs_reader_close(cs_reader *reader);

/* The batch lasts until the next call, and is empty at the end. The records before a fault
 * come out before the failure does. */
bool cs_reader_next(cs_reader *reader, cs_batch *batch, cs_error *error);

/* Reads on to the symbols of a recorded trace. Nothing may be read after this. */
bool cs_reader_finish(cs_reader *reader, cs_error *error);

/* In place of cs_reader_next: a recorded trace's blocks. NULL for any other format. */
cs_recording *cs_reader_recording(cs_reader *reader);

/* Complete once the first batch has been read. */
const cs_trace_info *cs_reader_info(const cs_reader *reader);

/* Bytes of the file that lie behind the current batch. */
uint64_t cs_reader_position(const cs_reader *reader);
