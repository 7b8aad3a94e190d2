#include "trace/merged_traces.h"

enum { MERGED_RECORDS = 4096 };

typedef struct {
    cs_input *input;
    cs_reader *reader;
    cs_trace_info info;
    cs_symbols symbols;
    cs_batch pending;
    bool has_records, ended;
} trace_file;

struct cs_stream {
    cs_stream_options options;
    cs_inputs *inputs;
    cs_fetch_filter *fetch_filter;
    size_t count;
    size_t turn; /* the file to read next */
    size_t ended;
    cs_ref merged[MERGED_RECORDS];
    uint32_t pcs[MERGED_RECORDS];
    trace_file files[];
};

cs_stream *cs_stream_open(const cs_stream_options *options, cs_error *error) {
    size_t count = options->count ? options->count : 1;
    cs_stream *stream = cs_zeroed(sizeof *stream + count * sizeof *stream->files, error);
    if (!stream) {
        return NULL;
    }
    stream->options = *options;
    stream->inputs = cs_inputs_new(options->count ? options->paths : (const char *const[]){"-"},
                                   count, options->rereadable, error);
    if (!stream->inputs) {
        free(stream);
        return NULL;
    }
    stream->count = count;
    for (size_t i = 0; i < count; i++) {
        stream->files[i].input = cs_inputs_at(stream->inputs, i);
        stream->files[i].info.name = cs_input_name(stream->files[i].input);
    }
    return stream;
}

static void close_reader(trace_file *file) {
    cs_reader_close(file->reader);
    file->reader = NULL;
    file->pending = (cs_batch){0};
}

void cs_stream_close(cs_stream *stream) {
    if (!stream) {
        return;
    }
    for (size_t i = 0; i < stream->count; i++) {
        close_reader(&stream->files[i]);
        cs_symbols_free(&stream->files[i].symbols);
    }
    cs_inputs_free(stream->inputs);
    cs_fetch_filter_free(stream->fetch_filter);
    free(stream);
}

bool cs_stream_rewind(cs_stream *stream, cs_error *error) {
    stream->turn = stream->ended = 0;
    for (trace_file *file = stream->files; file < stream->files + stream->count; file++) {
        close_reader(file);
        cs_symbols_free(&file->symbols);
        file->ended = false;
        if (!cs_input_rewind(file->input, error)) {
            return false;
        }
    }
    cs_fetch_filter_free(stream->fetch_filter);
    stream->fetch_filter = NULL;
    return true;
}

bool cs_stream_has_stretches(const cs_stream *stream) {
    return stream->count == 1 && !stream->options.per_core && stream->files->info.has_fetches &&
           cs_stream_can_rewind(stream);
}

const cs_fetch_filter *cs_stream_filter_fetches(cs_stream *stream, unsigned line_shift,
                                                uint32_t sets, cs_error *error) {
    if (cs_stream_rewind(stream, error) &&
        !(stream->fetch_filter = cs_fetch_filter_new(line_shift, sets))) {
        CS_OUT_OF_MEMORY(error);
    }
    return stream->fetch_filter;
}

/* An idle core may have an empty file, so long as some core has work. */
static bool end_file(cs_stream *stream, trace_file *file, cs_error *error) {
    close_reader(file);
    file->ended = true;
    stream->ended++;
    bool excused = stream->options.per_core && stream->ended < stream->count;
    for (size_t i = 0; stream->options.per_core && i < stream->count; i++) {
        excused |= stream->files[i].has_records;
    }
    return file->has_records || excused ||
           CS_FAIL(error, "%s: the trace is empty: it has no records", file->info.name);
}

static bool open_reader(cs_stream *stream, trace_file *file, cs_error *error) {
    cs_reader_options options = {
        .dialect = stream->options.dialect,
        .threaded = !stream->options.per_core,
        .one_core = stream->options.per_core,
        .core = (uint32_t)(file - stream->files),
        .thread_limit = stream->options.thread_limit,
        .symbols = &file->symbols,
        .fetch_filter = stream->fetch_filter,
        .input = file->input,
    };
    if (!file->reader) {
        file->reader = cs_reader_open(-1, file->info.name, &options, error);
    }
    return file->reader != NULL;
}

bool cs_stream_open_file(cs_stream *stream, size_t index, cs_error *error) {
    return open_reader(stream, &stream->files[index], error);
}

cs_recording *cs_stream_recording(cs_stream *stream, size_t index, cs_error *error) {
    trace_file *file = &stream->files[index];
    if (!open_reader(stream, file, error)) {
        return NULL;
    }
    file->info = *cs_reader_info(file->reader);
    if (!cs_reader_recording(file->reader)) {
        cs_error_set(error, "%s: this needs a trace that 'cachesim record' made", file->info.name);
    }
    return cs_reader_recording(file->reader);
}

bool cs_stream_finish(cs_stream *stream, cs_error *error) {
    for (trace_file *file = stream->files; file < stream->files + stream->count; file++) {
        if (file->reader && !cs_reader_finish(file->reader, error)) {
            return false;
        }
    }
    return true;
}

/* Leaves `pending` empty only at the end of the file. */
static bool refill(cs_stream *stream, trace_file *file, cs_error *error) {
    if (file->pending.count > 0 || file->ended) {
        return true;
    }
    if (!open_reader(stream, file, error) || !cs_reader_next(file->reader, &file->pending, error)) {
        return false;
    }
    file->info = *cs_reader_info(file->reader);
    if (stream->options.per_core && file->pending.sites) {
        file->pending.pcs = file->pending.sites; /* once files are mixed, they serve only as such */
    }
    file->has_records |= file->pending.count > 0;
    return file->pending.count > 0 || end_file(stream, file, error);
}

bool cs_stream_peek(cs_stream *stream, cs_error *error) {
    return refill(stream, stream->files, error);
}

bool cs_stream_can_rewind(const cs_stream *stream) {
    bool can = true;
    for (size_t i = 0; i < stream->count; i++) {
        can &= cs_input_can_rewind(stream->files[i].input);
    }
    return can;
}

/* Moves a core's next record to a place among those merged. */
CS_INLINE void pop(cs_stream *stream, size_t core, size_t place) {
    cs_batch *pending = &stream->files[core].pending;
    stream->merged[place] = *pending->refs++;
    stream->merged[place].thread = (uint32_t)core;
    stream->pcs[place] = pending->pcs ? *pending->pcs++ : 0;
    pending->count--;
}

bool cs_stream_take(cs_stream *stream, uint32_t core, cs_batch *batch, cs_error *error) {
    *batch = (cs_batch){stream->merged, .pcs = stream->pcs};
    if (!refill(stream, &stream->files[core], error)) {
        return false;
    }
    if (!stream->files[core].ended) {
        pop(stream, core, 0);
        batch->count = 1;
    }
    return true;
}

static bool merge(cs_stream *stream, cs_batch *batch, cs_error *error) {
    batch->refs = stream->merged;
    batch->pcs = stream->pcs;
    while (batch->count < MERGED_RECORDS && stream->ended < stream->count) {
        trace_file *file = &stream->files[stream->turn];
        if (file->pending.count == 0 && !file->ended && batch->count > 0) {
            break; /* what is in hand goes out before any fault that lies ahead */
        }
        if (!refill(stream, file, error)) {
            return false;
        }
        if (!file->ended) {
            pop(stream, stream->turn, batch->count);
        }
        if (file->ended || cs_is_reference(&stream->merged[batch->count++])) {
            stream->turn = stream->turn + 1 < stream->count ? stream->turn + 1 : 0;
        }
    }
    return true;
}

bool cs_stream_next(cs_stream *stream, cs_batch *batch, cs_error *error) {
    *batch = (cs_batch){0};
    if (stream->options.per_core) {
        return merge(stream, batch, error);
    }
    while (batch->count == 0 && stream->ended < stream->count) {
        trace_file *file = &stream->files[stream->ended];
        if (!refill(stream, file, error)) {
            return false;
        }
        *batch = file->pending;
        file->pending.count = 0;
    }
    return true;
}

size_t cs_stream_file_count(const cs_stream *stream) {
    return stream->count;
}

const cs_trace_info *cs_stream_info(const cs_stream *stream, size_t file) {
    return &stream->files[file].info;
}

double cs_stream_progress(const cs_stream *stream) {
    double done = 0;
    double total = 0;
    for (const trace_file *file = stream->files; file < stream->files + stream->count; file++) {
        int64_t bytes = cs_input_size(file->input);
        /* A few bytes of a recording can hold most of its references. */
        if (bytes < 0 ||
            (file->reader && cs_reader_info(file->reader)->format == &cs_recorded_format)) {
            return -1;
        }
        total += (double)bytes;
        if (file->ended) {
            done += (double)bytes;
        } else if (file->reader) {
            done += (double)cs_reader_position(file->reader);
        }
    }
    return total > 0 ? done / total : 1;
}
