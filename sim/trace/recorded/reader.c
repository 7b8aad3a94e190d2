#include "trace/recorded/reader.h"

#include "trace/recorded/cuda_as_references.h"
#include "trace/recorded/stretch_reader.h"
#include "trace/recorded/symbol_encoding.h"

struct cs_recording {
    cs_source *source;
    cs_symbols *symbols;
    cs_predictor *predictor;
    cs_stretch_reader *stretches;
    cs_lane_decoder lanes;
    cs_text storage;
    cs_block block;
    bool in_block, ended;
};

static bool fail_malformed(cs_error *error) {
    return CS_FAIL(error, "the recorded trace is corrupt: a block makes no sense");
}

cs_recording *cs_recording_open(cs_source *source, cs_symbols *symbols, cs_fetch_filter *filter,
                                cs_error *error) {
    if (!cs_read_header(source, &symbols->version, error)) {
        return NULL;
    }
    cs_recording *recording = calloc(1, sizeof *recording);
    if (!recording || !(recording->predictor = cs_predictor_new()) ||
        !(recording->stretches = cs_stretch_reader_new(filter))) {
        cs_recording_close(recording);
        CS_OUT_OF_MEMORY(error);
        return NULL;
    }
    recording->source = source;
    recording->symbols = symbols;
    return recording;
}

void cs_recording_close(cs_recording *recording) {
    if (recording) {
        cs_predictor_free(recording->predictor);
        cs_stretch_reader_free(recording->stretches);
        cs_lane_decoder_free(&recording->lanes);
        cs_text_free(&recording->storage);
        free(recording);
    }
}

void cs_recording_merge_blocks(cs_recording *recording) {
    recording->lanes.one_thread = true;
}

static bool check_end(cs_recording *recording, cs_error *error) {
    char byte;
    size_t got;
    recording->ended = true;
    if (!cs_source_read(recording->source, &byte, 1, &got, error)) {
        return false;
    }
    if (got > 0) {
        return CS_FAIL(error,
                       "something follows the end of the recorded trace; name several traces "
                       "on the command line, and do not join them");
    }
    size_t sites = cs_max(cs_predictor_sites(recording->predictor), recording->lanes.reader.sites);
    sites = cs_max(sites, cs_stretch_reader_sites(recording->stretches));
    return (sites <= recording->symbols->site_count || fail_malformed(error)) &&
           (cs_stretch_reader_finish(recording->stretches) || CS_OUT_OF_MEMORY(error));
}

bool cs_recording_next_block(cs_recording *recording, cs_block *block, cs_error *error) {
    *block = (cs_block){.type = CS_END_BLOCK};
    while (!recording->ended) {
        if (!cs_read_block(recording->source, &recording->storage, block, error)) {
            return false;
        }
        if (!cs_symbols_take(recording->symbols, block)) {
            return block->type != CS_END_BLOCK || check_end(recording, error);
        }
        if (block->malformed || recording->symbols->failed) {
            return block->malformed ? fail_malformed(error) : CS_OUT_OF_MEMORY(error);
        }
    }
    return true;
}

static bool decode_launches(cs_recording *recording, cs_record_buffer *buffer) {
    bool has_more = cs_decode_lanes(&recording->lanes, &recording->block, buffer);
    recording->symbols->has_launches = true;
    recording->symbols->lacks_blocks = recording->lanes.lacks_blocks;
    return has_more;
}

/* True if the block has more records than fitted. */
static bool decode_block(cs_recording *recording, cs_record_buffer *buffer) {
    cs_block *block = &recording->block;
    switch (block->type) {
    case CS_REFERENCES_BLOCK:
        return cs_decode_references(recording->predictor, block, buffer);
    case CS_STRETCHES_BLOCK:
        return cs_decode_stretches(recording->stretches, block, buffer);
    case CS_LAUNCHES_BLOCK:
        return decode_launches(recording, buffer);
    default:
        block->malformed = block->type != CS_END_BLOCK || recording->lanes.reader.in_launch;
        return false;
    }
}

bool cs_recording_read(cs_recording *recording, cs_record_buffer *buffer, cs_error *error) {
    while (buffer->count < buffer->capacity && !recording->ended) {
        if (!recording->in_block && !cs_recording_next_block(recording, &recording->block, error)) {
            return false;
        }
        recording->in_block = decode_block(recording, buffer);
        if (recording->block.malformed) {
            return fail_malformed(error);
        }
    }
    return true;
}

bool cs_recording_has_stretches(const cs_recording *recording) {
    return cs_stretch_reader_sites(recording->stretches) > 0;
}

bool cs_recording_is_of_thread_0(const cs_recording *recording) {
    return !cs_stretch_reader_has_threads(recording->stretches) &&
           !cs_predictor_sites(recording->predictor) && !recording->symbols->has_launches;
}

bool cs_recording_skip(cs_recording *recording, cs_error *error) {
    bool ok = true;
    while (ok && !recording->ended) {
        ok = cs_recording_next_block(recording, &recording->block, error);
    }
    return ok;
}
