#include "base/gzip_writer.h"

#include "config.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

enum { GZIP_WINDOW = 15 + 16, GZIP_LEVEL = 4, GZIP_MEMORY_LEVEL = 8 };

struct cs_gzip_writer {
    cs_gzip_sink *put;
    void *context;
    z_stream zlib;
    bool is_hurried, uses_isal;
    cs_text pending; /* for ISA-L, which takes it in large pieces */
};

cs_gzip_writer *cs_gzip_writer_new(cs_gzip_sink *put, void *context) {
    cs_gzip_writer *writer = calloc(1, sizeof *writer);
    if (!writer || deflateInit2(&writer->zlib, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW,
                                GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        free(writer);
        return NULL;
    }
    writer->put = put;
    writer->context = context;
    return writer;
}

void cs_gzip_writer_free(cs_gzip_writer *writer) {
    if (writer) {
        deflateEnd(&writer->zlib);
        cs_text_free(&writer->pending);
        free(writer);
    }
}

static bool put_compressed(cs_gzip_writer *writer, const void *bytes, size_t length, int flush,
                           cs_error *error) {
    unsigned char block[1 << 15];
    writer->zlib.next_in = bytes;
    writer->zlib.avail_in = (uInt)length;
    do {
        writer->zlib.next_out = block;
        writer->zlib.avail_out = sizeof block;
        (void)deflate(&writer->zlib, flush); /* it fails only on a broken stream */
        if (!writer->put(writer->context, block, sizeof block - writer->zlib.avail_out, error)) {
            return false;
        }
    } while (writer->zlib.avail_out == 0);
    return true;
}

static bool set_level(cs_gzip_writer *writer, int level, cs_error *error) {
    z_stream *zlib = &writer->zlib;
    unsigned char room[1];
    bool ok = put_compressed(writer, NULL, 0, Z_BLOCK, error);
    zlib->next_out = room; /* it wants some, though nothing is left to write */
    zlib->avail_out = sizeof room;
    (void)deflateParams(zlib, level, Z_DEFAULT_STRATEGY);
    return ok && writer->put(writer->context, room, sizeof room - zlib->avail_out, error);
}

/* In a large file that hardly shrinks, a search for matches is most of the time, and in vain. */
static bool hurry_over_noise(cs_gzip_writer *writer, cs_error *error) {
    enum { LARGE_BYTES = 1 << 24, POOR_RATIO = 3 };
    z_stream *zlib = &writer->zlib;
    if (writer->is_hurried || zlib->total_out < LARGE_BYTES ||
        zlib->total_in / POOR_RATIO > zlib->total_out) {
        return true;
    }
    writer->is_hurried = true;
    return set_level(writer, Z_BEST_SPEED, error);
}

bool cs_gzip_squeeze(cs_gzip_writer *writer, cs_error *error) {
    return set_level(writer, Z_BEST_COMPRESSION, error);
}

#ifdef HAVE_ISAL
/* A gzip file may have any number of members, and this writes one. */
static bool put_member(cs_gzip_writer *writer, cs_error *error) {
    enum { WORK_BYTES = ISAL_DEF_LVL1_DEFAULT };
    size_t length = writer->pending.length;
    size_t room = length + length / 8 + 1024;
    struct isal_zstream *stream = malloc(sizeof *stream + WORK_BYTES + room);
    if (!stream || writer->pending.failed) {
        free(stream);
        return CS_OUT_OF_MEMORY(error);
    }
    uint8_t *packed = (uint8_t *)(stream + 1) + WORK_BYTES;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = WORK_BYTES;
    stream->next_in = (uint8_t *)writer->pending.bytes;
    stream->avail_in = (uint32_t)length;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)room;
    bool ok = (isal_deflate_stateless(stream) == COMP_OK || CS_OUT_OF_MEMORY(error)) &&
              writer->put(writer->context, packed, stream->total_out, error);
    free(stream);
    cs_text_truncate(&writer->pending, 0);
    return ok;
}
#endif

bool cs_gzip_finish(cs_gzip_writer *writer, cs_error *error) {
#ifdef HAVE_ISAL
    if (writer->uses_isal) {
        return !writer->pending.length || put_member(writer, error);
    }
#endif
    return put_compressed(writer, NULL, 0, Z_FINISH, error);
}

bool cs_gzip_hurry(cs_gzip_writer *writer, cs_error *error) {
    if (writer->is_hurried) {
        return true;
    }
    writer->is_hurried = true;
#ifdef HAVE_ISAL
    bool ok = cs_gzip_finish(writer, error);
    writer->uses_isal = true;
    return ok;
#else
    return set_level(writer, Z_BEST_SPEED, error);
#endif
}

bool cs_gzip_write(cs_gzip_writer *writer, const void *bytes, size_t length, cs_error *error) {
    enum { MEMBER_BYTES = 1 << 18 };
    if (writer->uses_isal) {
        cs_text_append(&writer->pending, bytes, length);
        return (!writer->pending.failed || CS_OUT_OF_MEMORY(error)) &&
               (writer->pending.length < MEMBER_BYTES || cs_gzip_finish(writer, error));
    }
    return put_compressed(writer, bytes, length, Z_NO_FLUSH, error) &&
           hurry_over_noise(writer, error);
}
