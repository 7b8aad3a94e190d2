#include "trace/reader.h"

#include "base/hash_map.h"
#include "trace/chunker.h"
#include "trace/compression.h"
#include "trace/read_ahead.h"

#include <inttypes.h>

enum { SAMPLE_BYTES = 1 << 16, RECORDED_PER_CHUNK = 1 << 14 };

typedef struct {
    cs_span block;
    cs_ref *refs;
    uint32_t *sites; /* of a recording; else the pcs, if there are any */
    size_t count;
    bool is_of_thread_0;
    uint64_t lines; /* that were sound */
    uint64_t position;
    enum { SOUND, BAD_LINE, BAD_FILE } result;
    cs_error fault;
} chunk;

struct cs_reader {
    cs_reader_options options;
    cs_trace_info info;
    cs_chunker chunker;
    cs_recording *recording; /* if set, it takes the place of the chunker and the decoder */
    cs_dialect dialect;
    cs_block_decoder *decoder;
    bool has_loaded, has_pcs;
    cs_read_ahead ahead;
    chunk chunks[CS_PIPELINE_SLOTS];
    char (*buffers)[CS_CHUNK_BUFFER_BYTES]; /* one for each worker */
    cs_map threads; /* from the system's number for each to ours, plus one */
    const chunk *current;
    uint64_t lines_before; /* the current chunk */
};

static void blame_line(chunk *piece, const char *cause, cs_span line) {
    line = cs_without_returns(line);
    piece->result = BAD_LINE;
    if (line.at == line.end) {
        cs_error_set(&piece->fault, "%s", cause);
    } else {
        cs_error_set(&piece->fault, "%s\n    %s", cause,
                     cs_excerpt_of(line.at, cs_span_length(line)).text);
    }
}

static void adopt(cs_reader *reader, const cs_detection *found) {
    const cs_format *format = found->dialect.format;
    reader->dialect = found->dialect;
    reader->info.radix = found->dialect.radix;
    reader->info.columns = found->dialect.columns;
    reader->info.cautions = found->cautions;
    bool hexadecimal = found->dialect.radix == 0 || found->dialect.radix == 16;
    cs_block_decoder *vector = cs_vector_decoder(format);
    cs_block_decoder *fastest = vector ? vector : cs_scalar_decoder(format);
    reader->decoder = fastest && hexadecimal ? fastest : cs_decode_portable;
    reader->has_pcs = format->has_pcs;
    for (unsigned i = 0; i < found->dialect.columns.count; i++) {
        reader->has_pcs |= found->dialect.columns.roles[i] == CS_PC_COLUMN;
    }
    reader->info.format = format;
    reader->info.utf16 = reader->chunker.encoding.units != CS_BYTES;
    reader->info.has_sizes = found->has_sizes;
    reader->info.title = found->title;
    reader->info.ignored_columns = found->ignored_columns;
}

static const char *describe_binary(cs_span start) {
    enum { TAR_MAGIC_AT = 257 };
    size_t length = cs_span_length(start);
    if (length > TAR_MAGIC_AT + 5 && memcmp(start.at + TAR_MAGIC_AT, "ustar", 5) == 0) {
        return "this is a tar archive; unpack it, or pipe it through tar -xO";
    }
    return cs_codec_of((const uint8_t *)start.at, length)
               ? "this is compressed twice; undo the outer layer first"
               : "this is a binary file, not a text trace; for a ChampSim trace, give --format "
                 "champsim";
}

/* Takes what is not records off the front of the chunk, until the format is known. */
static void recognise(cs_reader *reader, chunk *piece) {
    cs_span *block = &piece->block;
    if (cs_looks_binary(block->at, cs_span_length(*block))) {
        piece->result = BAD_FILE;
        cs_error_set(&piece->fault, "%s", describe_binary(*block));
        block->end = block->at;
    }
    while (!reader->decoder && block->at < block->end) {
        cs_span rest = {block->at + cs_min(cs_span_length(*block) - 1, SAMPLE_BYTES), block->end};
        cs_take_line(&rest);
        cs_detection found;
        bool ok = cs_detect((cs_span){block->at, rest.at}, &reader->options.dialect, &found);
        piece->lines += cs_span_count((cs_span){block->at, found.body}, '\n');
        block->at = found.body;
        if (!ok) {
            blame_line(piece, found.cause, cs_take_line(block));
            cs_error_reword(&piece->fault, "%s%s", piece->fault.message, found.advice.text);
            block->end = block->at;
        } else if (found.dialect.format) {
            adopt(reader, &found);
        }
    }
}

static bool load_recorded(cs_reader *reader, chunk *piece);

static bool load(void *context, size_t slot, size_t worker) {
    cs_reader *reader = context;
    chunk *piece = &reader->chunks[slot];
    if (reader->recording) {
        return load_recorded(reader, piece);
    }
    bool is_first = !reader->has_loaded;
    reader->has_loaded = true;
    piece->lines = 0;
    piece->count = 0;
    bool ok =
        cs_chunker_next(&reader->chunker, reader->buffers[worker], &piece->block, &piece->fault);
    piece->result = ok ? SOUND : BAD_FILE;
    piece->position = cs_source_position(reader->chunker.source);
    if (!reader->decoder) {
        recognise(reader, piece);
    } else if (is_first && !reader->dialect.format->makes_sense(piece->block)) {
        piece->result = BAD_FILE;
        cs_error_set(&piece->fault, "these bytes are no record of the format");
        piece->block.end = piece->block.at;
    }
    return piece->result == SOUND && !reader->chunker.ended;
}

static const char *thread_fault(const cs_reader_options *options, uint32_t thread) {
    if (options->one_core && thread != 0 && thread != options->core) {
        return "with --per-core, the file's place on the command line is its core, but this "
               "line names another";
    }
    if (options->thread_limit && thread >= options->thread_limit) {
        return "the core number is past the limit of 255; give --cores N to run thread t on core "
               "t mod N";
    }
    return NULL;
}

static bool check_threads(const cs_reader *reader, chunk *piece, const cs_ref *end) {
    const cs_ref *ref = piece->refs;
    uint32_t bits = cs_bounds_of((cs_batch){ref, (size_t)(end - ref)}).thread;
    piece->is_of_thread_0 = bits == 0;
    bool may_clash = thread_fault(&reader->options, bits) || (bits && reader->options.one_core);
    for (; may_clash && ref < end; ref++) {
        if (thread_fault(&reader->options, ref->thread)) {
            return false;
        }
    }
    return true;
}

/* Each record depends on those before it, so none of this can wait for the second step. */
static bool load_recorded(cs_reader *reader, chunk *piece) {
    cs_record_buffer buffer = {piece->refs, piece->sites, 0, RECORDED_PER_CHUNK};
    bool ok = cs_recording_read(reader->recording, &buffer, &piece->fault);
    piece->count = buffer.count;
    if (!reader->has_loaded) {
        reader->info.has_fetches = cs_recording_has_stretches(reader->recording);
        reader->ahead.stays_put = reader->info.has_fetches;
        reader->has_loaded = true;
    }
    piece->is_of_thread_0 = cs_recording_is_of_thread_0(reader->recording);
    if (!piece->is_of_thread_0 && !check_threads(reader, piece, piece->refs + buffer.count)) {
        piece->count = 0;
        while (!thread_fault(&reader->options, piece->refs[piece->count].thread)) {
            piece->count++;
        }
        ok = CS_FAIL(&piece->fault, "thread %u: %s", piece->refs[piece->count].thread,
                     thread_fault(&reader->options, piece->refs[piece->count].thread));
    }
    piece->result = ok ? SOUND : BAD_FILE;
    piece->position = cs_source_position(reader->chunker.source);
    return ok && buffer.count == buffer.capacity;
}

/* Decodes the block again, a line at a time, up to the one with the forbidden thread. */
static cs_decoding find_bad_thread(const cs_reader *reader, cs_span block, cs_ref *out) {
    for (cs_decoding result = {.out = out};; result.lines++) {
        cs_ref *record = result.out;
        cs_span line = cs_take_line(&block);
        cs_decode_line(&reader->dialect, line, &result);
        if (result.out > record && thread_fault(&reader->options, record->thread)) {
            return (cs_decoding){record, result.lines,
                                 thread_fault(&reader->options, record->thread), line};
        }
    }
}

static void decode(void *context, size_t slot, size_t worker) {
    (void)worker;
    cs_reader *reader = context;
    chunk *piece = &reader->chunks[slot];
    if (piece->block.at == piece->block.end) {
        return;
    }
    cs_decoding result = {.out = piece->refs, .pcs = reader->has_pcs ? piece->sites : NULL};
    reader->decoder(&reader->dialect, piece->block, &result);
    if (reader->dialect.format->has_threads && !reader->dialect.format->has_system_threads &&
        !check_threads(reader, piece, result.out)) {
        result = find_bad_thread(reader, piece->block, piece->refs);
    }
    piece->count = (size_t)(result.out - piece->refs);
    piece->lines += result.lines;
    if (result.cause) {
        blame_line(piece, result.cause, result.culprit);
    }
}

static bool allocate(cs_reader *reader) {
    bool ok = true;
    for (size_t i = 0; i < reader->ahead.slots; i++) {
        reader->chunks[i].refs = malloc(CS_MOST_CHUNK_RECORDS * sizeof(cs_ref));
        reader->chunks[i].sites = malloc(CS_MOST_CHUNK_RECORDS * sizeof(uint32_t));
        ok &= reader->chunks[i].refs && reader->chunks[i].sites;
    }
    reader->buffers = calloc(CS_PIPELINE_WORKERS, sizeof *reader->buffers);
    return ok && reader->buffers;
}

static bool start(cs_reader *reader, int fd, cs_error *error) {
    cs_source *source = reader->chunker.source = cs_source_open(fd, reader->options.input, error);
    if (!source) {
        return false;
    }
    const cs_format *format = reader->options.dialect.format;
    if (!format && strstr(cs_base_name(reader->info.name), ".champsim")) {
        format = &cs_champsim_format;
    }
    if (cs_is_recorded(source)) {
        if (reader->options.dialect.format || reader->options.dialect.ops.count) {
            return CS_FAIL(
                error, "cachesim recorded this trace, so leave out --format, --columns and --ops");
        }
        reader->info.format = &cs_recorded_format;
        reader->info.has_sizes = true;
        reader->info.symbols = reader->options.symbols;
        reader->recording =
            cs_recording_open(source, reader->options.symbols, reader->options.fetch_filter, error);
        if (!reader->recording) {
            return false;
        }
        if (reader->options.thread_limit || reader->options.one_core) {
            cs_recording_merge_blocks(reader->recording);
        }
    } else if (format && !format->parse) {
        reader->chunker.binary = true;
        adopt(reader, &(cs_detection){.dialect.format = format});
    }
    reader->info.compression = cs_source_compression(source);
    return allocate(reader) || CS_OUT_OF_MEMORY(error);
}

cs_reader *cs_reader_open(int fd, const char *name, const cs_reader_options *options,
                          cs_error *error) {
    cs_reader *reader = cs_zeroed(sizeof *reader, error);
    if (!reader) {
        return NULL;
    }
    reader->options = *options;
    reader->info.name = name;
    reader->threads = cs_map_new(sizeof(uint64_t));
    cs_read_ahead_start(&reader->ahead, (cs_stages){reader, load, decode}, options->threaded);
    if (!start(reader, fd, error)) {
        cs_error_reword(error, "%s: %s", name, error->message);
        cs_reader_close(reader);
        return NULL;
    }
    return reader;
}

static void halt(cs_reader *reader) {
    if (reader->chunker.source) {
        cs_source_interrupt(reader->chunker.source);
    }
    cs_read_ahead_halt(&reader->ahead);
}

void cs_reader_close(cs_reader *reader) {
    if (!reader) {
        return;
    }
    halt(reader);
    cs_read_ahead_free(&reader->ahead);
    cs_recording_close(reader->recording);
    cs_source_close(reader->chunker.source);
    for (size_t i = 0; i < CS_PIPELINE_SLOTS; i++) {
        free(reader->chunks[i].refs);
        free(reader->chunks[i].sites);
    }
    cs_map_free(&reader->threads);
    free(reader->buffers);
    free(reader);
}

static bool report_fault(cs_reader *reader, cs_error *error) {
    const chunk *piece = reader->current;
    const char *name = reader->info.name;
    uint64_t line = reader->lines_before + piece->lines + 1;
    *error = piece->fault;
    halt(reader);
    /* Corrupt compressed data turns to nonsense well before its checksum says so. */
    bool damaged = cs_source_is_damaged(reader->chunker.source, error);
    if (reader->chunker.binary) {
        return CS_REWORD(error, "%s: record %" PRIu64 ": %s\n  (read as format %s)", name, line,
                         error->message, reader->info.format->name);
    }
    if (line == 1 && (damaged || piece->result == BAD_FILE)) {
        return CS_REWORD(error, "%s: %s", name, error->message);
    }
    if (damaged || piece->result == BAD_FILE || !reader->info.format) {
        return CS_REWORD(error, "%s:%" PRIu64 ": %s", name, line, error->message);
    }
    if (!reader->info.format->example) {
        return CS_REWORD(error, "%s:%" PRIu64 ": %s\n  (read as the columns %s)", name, line,
                         error->message, cs_show_columns(&reader->info.columns).text);
    }
    return CS_REWORD(error, "%s:%" PRIu64 ": %s\n  (read as format %s, whose lines look like '%s')",
                     name, line, error->message, reader->info.format->name,
                     reader->info.format->example);
}

/* Chunks are decoded side by side, but this must see them in order. */
static bool number_threads(cs_reader *reader, chunk *piece, cs_error *error) {
    for (cs_ref *ref = piece->refs; ref < piece->refs + piece->count; ref++) {
        uint64_t *number = cs_map_insert(&reader->threads, ref->thread);
        if (!number) {
            return CS_OUT_OF_MEMORY(error);
        }
        *number = *number ? *number : reader->threads.count;
        const char *fault = thread_fault(&reader->options, (uint32_t)*number - 1);
        if (fault || (reader->options.one_core && *number > 1)) {
            return CS_FAIL(error, "%s: thread %u: %s", reader->info.name, ref->thread,
                           reader->options.one_core ? "with --per-core, a file has one thread"
                                                    : fault);
        }
        ref->thread = (uint32_t)*number - 1;
    }
    return true;
}

bool cs_reader_next(cs_reader *reader, cs_batch *batch, cs_error *error) {
    *batch = (cs_batch){0};
    while (batch->count == 0) {
        if (reader->current) {
            if (reader->current->result != SOUND) {
                return report_fault(reader, error);
            }
            reader->lines_before += reader->current->lines;
            reader->current = NULL;
        }
        size_t slot;
        if (!cs_read_ahead_next(&reader->ahead, &slot)) {
            break;
        }
        reader->current = &reader->chunks[slot];
        if (reader->current->count && reader->info.format->has_system_threads &&
            !number_threads(reader, &reader->chunks[slot], error)) {
            return false;
        }
        const chunk *piece = reader->current;
        *batch = (cs_batch){piece->refs, piece->count, reader->recording ? piece->sites : NULL,
                            piece->is_of_thread_0,
                            piece->count && reader->has_pcs ? piece->sites : NULL};
    }
    return true;
}

bool cs_reader_finish(cs_reader *reader, cs_error *error) {
    if (!reader->recording) {
        return true;
    }
    cs_read_ahead_halt(&reader->ahead);
    return cs_recording_skip(reader->recording, error) ||
           CS_REWORD(error, "%s: %s", reader->info.name, error->message);
}

cs_recording *cs_reader_recording(cs_reader *reader) {
    return reader->recording;
}

const cs_trace_info *cs_reader_info(const cs_reader *reader) {
    return &reader->info;
}

uint64_t cs_reader_position(const cs_reader *reader) {
    return reader->current ? reader->current->position : 0;
}
