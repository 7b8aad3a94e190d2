/* The traces of one command: one after another, or side by side with one for each core. */
#pragma once

#include "trace/reader.h"

typedef struct cs_stream cs_stream;

typedef struct {
    const char *const *paths; /* "-", or none at all, is standard input */
    size_t count;
    cs_dialect dialect; /* as far as the user gave it */
    bool per_core;
    bool rereadable;       /* for cs_stream_rewind; a pipe is copied as it is read */
    uint32_t thread_limit; /* if not 0, threads must be below it */
} cs_stream_options;

cs_stream *cs_stream_open(const cs_stream_options *options, cs_error *error);
void cs_stream_close(cs_stream *stream);
bool cs_stream_rewind(cs_stream *stream, cs_error *error);

/* The next batch, empty at the end. Per-core files take turns of one reference. */
bool cs_stream_next(cs_stream *stream, cs_batch *batch, cs_error *error);

/* In place of cs_stream_next: one core's next record, or none at the end of its file. */
bool cs_stream_take(cs_stream *stream, uint32_t core, cs_batch *batch, cs_error *error);

/* Opens a file before its turn, and takes no record from it. */
bool cs_stream_open_file(cs_stream *stream, size_t index, cs_error *error);

/* In place of cs_stream_next: the blocks of a file, which must be a recorded trace. */
cs_recording *cs_stream_recording(cs_stream *stream, size_t index, cs_error *error);

/* After stopping early: reads on to the symbols of recorded traces. */
bool cs_stream_finish(cs_stream *stream, cs_error *error);

/* Whether every file can be read again. */
bool cs_stream_can_rewind(const cs_stream *stream);

/* Reads far enough to know the first file's format, and hands nothing out. */
bool cs_stream_peek(cs_stream *stream, cs_error *error);

/* After a peek: whether the next function applies. */
bool cs_stream_has_stretches(const cs_stream *stream);

/* Starts again, and leaves fetches out until the next rewind: see fetch_filter.h. NULL on failure.
 */
const cs_fetch_filter *cs_stream_filter_fetches(cs_stream *stream, unsigned line_shift,
                                                uint32_t sets, cs_error *error);

size_t cs_stream_file_count(const cs_stream *stream);
const cs_trace_info *cs_stream_info(const cs_stream *stream, size_t file);

/* The part of the files that has been read, or a negative number if their size is unknown. */
double cs_stream_progress(const cs_stream *stream);

/* Called now and then, if it is not NULL. */
typedef struct {
    void *context;
    void (*tick)(void *context, const cs_stream *stream, size_t more_records);
} cs_progress;

static inline void cs_tick(cs_progress progress, const cs_stream *stream, size_t records) {
    if (progress.tick) {
        progress.tick(progress.context, stream, records);
    }
}
