#include "trace/compression.h"

#include "config.h"

#define IN_LEFT(buffers) ((unsigned)((buffers)->in_end - (buffers)->in))
#define OUT_LEFT(buffers) ((unsigned)((buffers)->out_end - (buffers)->out))

/* Runs `call` on a stream with zlib's field names, which most of the libraries have copied. */
#define RUN_STREAM(stream, buffers, call)                                                          \
    do {                                                                                           \
        (stream)->next_in = (void *)(buffers)->in;                                                 \
        (stream)->avail_in = IN_LEFT(buffers);                                                     \
        (stream)->next_out = (void *)(buffers)->out;                                               \
        (stream)->avail_out = OUT_LEFT(buffers);                                                   \
        (call);                                                                                    \
        (buffers)->in = (buffers)->in_end - (stream)->avail_in;                                    \
        (buffers)->out = (buffers)->out_end - (stream)->avail_out;                                 \
    } while (0)

static cs_codec_status status_of(bool ended, bool sound) {
    if (ended) {
        return CS_CODEC_MEMBER_END;
    }
    return sound ? CS_CODEC_MORE : CS_CODEC_CORRUPT;
}

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

static bool gzip_open(void *state) {
    struct inflate_state *stream = state;
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_GZIP;
    return true;
}

static cs_codec_status gzip_step(void *state, cs_codec_buffers *buffers) {
    struct inflate_state *stream = state;
    int result;
    RUN_STREAM(stream, buffers, result = isal_inflate(stream));
    return status_of(result >= 0 && stream->block_state == ISAL_BLOCK_FINISH, result >= 0);
}

static const cs_decoder gzip_decoder = {sizeof(struct inflate_state), gzip_open, gzip_step};
#else
#include <zlib.h>

static bool gzip_open(void *state) {
    return inflateInit2(state, MAX_WBITS + 16) == Z_OK;
}

static cs_codec_status gzip_step(void *state, cs_codec_buffers *buffers) {
    z_stream *stream = state;
    int result;
    RUN_STREAM(stream, buffers, result = inflate(stream, Z_NO_FLUSH));
    return status_of(result == Z_STREAM_END, result == Z_OK || result == Z_BUF_ERROR);
}

static void gzip_close(void *state) {
    inflateEnd(state);
}

static const cs_decoder gzip_decoder = {sizeof(z_stream), gzip_open, gzip_step, gzip_close};
#endif

#ifdef HAVE_ZSTD
#include <zstd.h>

static bool zstd_open(void *state) {
    return (*(ZSTD_DStream **)state = ZSTD_createDStream()) != NULL;
}

static cs_codec_status zstd_step(void *state, cs_codec_buffers *buffers) {
    ZSTD_inBuffer in = {buffers->in, IN_LEFT(buffers), 0};
    ZSTD_outBuffer out = {buffers->out, OUT_LEFT(buffers), 0};
    size_t result = ZSTD_decompressStream(*(ZSTD_DStream **)state, &out, &in);
    buffers->in += in.pos;
    buffers->out += out.pos;
    return status_of(result == 0, !ZSTD_isError(result));
}

static void zstd_close(void *state) {
    ZSTD_freeDStream(*(ZSTD_DStream **)state);
}

static const cs_decoder zstd_decoder = {sizeof(ZSTD_DStream *), zstd_open, zstd_step, zstd_close};
#define ZSTD_DECODER (&zstd_decoder)
#else
#define ZSTD_DECODER NULL
#endif

#ifdef HAVE_LZMA
#include <lzma.h>

static bool xz_open(void *state) {
    const uint64_t memory_limit = UINT64_C(1) << 30;
    return lzma_stream_decoder(state, memory_limit, 0) == LZMA_OK;
}

static cs_codec_status xz_step(void *state, cs_codec_buffers *buffers) {
    lzma_stream *stream = state;
    lzma_ret result;
    RUN_STREAM(stream, buffers, result = lzma_code(stream, LZMA_RUN));
    return status_of(result == LZMA_STREAM_END, result == LZMA_OK || result == LZMA_BUF_ERROR);
}

static void xz_close(void *state) {
    lzma_end(state);
}

static const cs_decoder xz_decoder = {sizeof(lzma_stream), xz_open, xz_step, xz_close};
#define XZ_DECODER (&xz_decoder)
#else
#define XZ_DECODER NULL
#endif

#ifdef HAVE_BZIP2
#include <bzlib.h>

static bool bzip2_open(void *state) {
    return BZ2_bzDecompressInit(state, 0, 0) == BZ_OK;
}

static cs_codec_status bzip2_step(void *state, cs_codec_buffers *buffers) {
    bz_stream *stream = state;
    int result;
    RUN_STREAM(stream, buffers, result = BZ2_bzDecompress(stream));
    return status_of(result == BZ_STREAM_END, result == BZ_OK);
}

static void bzip2_close(void *state) {
    BZ2_bzDecompressEnd(state);
}

static const cs_decoder bzip2_decoder = {sizeof(bz_stream), bzip2_open, bzip2_step, bzip2_close};
#define BZIP2_DECODER (&bzip2_decoder)
#else
#define BZIP2_DECODER NULL
#endif

static const cs_codec codecs[] = {
    {"gzip", "\x1F\x8B\x08", 3, &gzip_decoder, NULL},
    {"zstd", "\x28\xB5\x2F\xFD", 4, ZSTD_DECODER,
     "install libzstd-dev and rebuild, or pipe it through zstdcat"},
    {"xz", "\xFD\x37\x7A\x58\x5A\x00", 6, XZ_DECODER,
     "install liblzma-dev and rebuild, or pipe it through xzcat"},
    {"bzip2", "BZh", 3, BZIP2_DECODER, "install libbz2-dev and rebuild, or pipe it through bzcat"},
    {"zip", "PK\x03\x04", 4, NULL, "unpack it, or pipe it through unzip -p"},
};

const cs_codec *cs_codec_of(const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < CS_COUNT_OF(codecs); i++) {
        const cs_codec *codec = &codecs[i];
        if (length >= codec->magic_length && !memcmp(bytes, codec->magic, codec->magic_length)) {
            return codec;
        }
    }
    return NULL;
}
