#include "trace/recorded/container.h"

#include <zlib.h>

enum { MAGIC_BYTES = 12, WORD_BYTES = 4, PREFIX_BYTES = 1 + WORD_BYTES };

static const char magic[MAGIC_BYTES + 1] = "\211cachesim\r\n\032";

static void store_word(uint8_t *bytes, uint64_t value) {
    for (unsigned i = 0; i < WORD_BYTES; i++) {
        bytes[i] = (uint8_t)(value >> 8 * i);
    }
}

static uint32_t load_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t checksum(const uint8_t *prefix, const char *payload, size_t length) {
    return (uint32_t)crc32(crc32(0, prefix, PREFIX_BYTES), (const Bytef *)payload, (uInt)length);
}

static bool read_all(cs_source *source, void *bytes, size_t length, cs_error *error) {
    size_t got;
    return cs_source_read(source, bytes, length, &got, error) &&
           (got == length ||
            CS_FAIL(error, "the recorded trace is truncated; copy or record it again"));
}

bool cs_is_recorded(const cs_source *source) {
    return cs_source_starts_with(source, magic, MAGIC_BYTES);
}

bool cs_read_header(cs_source *source, uint32_t *version, cs_error *error) {
    uint8_t header[MAGIC_BYTES + WORD_BYTES];
    if (!read_all(source, header, sizeof header, error)) {
        return false;
    }
    *version = load_word(header + MAGIC_BYTES);
    return (*version >= 1 && *version <= CS_RECORDED_VERSION) ||
           CS_FAIL(error,
                   "this trace is in version %u of the recorded format, and this cachesim "
                   "reads up to version %d; use a newer one",
                   *version, CS_RECORDED_VERSION);
}

bool cs_read_block(cs_source *source, cs_text *storage, cs_block *block, cs_error *error) {
    uint8_t prefix[PREFIX_BYTES];
    if (!read_all(source, prefix, sizeof prefix, error)) {
        return false;
    }
    uint32_t length = load_word(prefix + 1);
    if (length > CS_MAX_BLOCK_BYTES) {
        return CS_FAIL(error, "the recorded trace is corrupt: a block is over the limit of 16 MiB");
    }
    cs_text_truncate(storage, 0);
    cs_text_repeat(storage, 0, length + WORD_BYTES);
    if (!(!storage->failed || CS_OUT_OF_MEMORY(error)) ||
        !read_all(source, storage->bytes, storage->length, error)) {
        return false;
    }
    const uint8_t *payload = (const uint8_t *)storage->bytes;
    *block = (cs_block){prefix[0], payload, payload + length, false};
    return load_word(block->end) == checksum(prefix, storage->bytes, length) ||
           CS_FAIL(error, "the recorded trace is corrupt: a block fails its checksum");
}

bool cs_write_header(cs_output *output, cs_error *error) {
    uint8_t version[WORD_BYTES];
    store_word(version, CS_RECORDED_VERSION);
    return cs_output_write(output, magic, MAGIC_BYTES, error) &&
           cs_output_write(output, version, sizeof version, error);
}

bool cs_write_block(cs_output *output, uint8_t type, cs_text *payload, cs_error *error) {
    uint8_t prefix[PREFIX_BYTES] = {type};
    uint8_t sum[WORD_BYTES];
    if (payload->failed || payload->length > CS_MAX_BLOCK_BYTES) {
        return CS_OUT_OF_MEMORY(error);
    }
    store_word(prefix + 1, payload->length);
    store_word(sum, checksum(prefix, cs_text_string(payload), payload->length));
    bool ok = cs_output_write(output, prefix, sizeof prefix, error) &&
              cs_output_write(output, cs_text_string(payload), payload->length, error) &&
              cs_output_write(output, sum, sizeof sum, error);
    cs_text_truncate(payload, 0);
    return ok;
}

void cs_put_string(cs_text *payload, const char *string) {
    cs_text_append(payload, string ? string : "", string ? strlen(string) + 1 : 1);
}

const char *cs_take_string(cs_block *block) {
    const char *string = (const char *)block->at;
    const uint8_t *zero = memchr(string, 0, (size_t)(block->end - block->at));
    block->malformed |= !zero;
    block->at = zero ? zero + 1 : block->end;
    return zero ? string : "";
}
