#include "trace/compression.h"

#include "config.h"

#include <zlib.h>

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

static bool zlib_open(void *state) {
    return inflateInit2(state, MAX_WBITS + 16) == Z_OK;
}

static cs_codec_status zlib_inflate(z_stream *stream, cs_codec_buffers *buffers, int flush) {
    int result;
    RUN_STREAM(stream, buffers, result = inflate(stream, flush));
    return status_of(result == Z_STREAM_END, result == Z_OK || result == Z_BUF_ERROR);
}

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

/* ISA-L loses its place in a header that comes in two pieces, so zlib reads that part. */
typedef struct {
    z_stream header_reader;
    gz_header header;
    struct inflate_state body;
} gzip_state;

static bool gzip_open(void *state) {
    gzip_state *gzip = state;
    isal_inflate_init(&gzip->body);
    gzip->body.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return zlib_open(&gzip->header_reader) &&
           inflateGetHeader(&gzip->header_reader, &gzip->header) == Z_OK;
}

static cs_codec_status gzip_step(void *state, cs_codec_buffers *buffers) {
    gzip_state *gzip = state;
    if (!gzip->header.done) {
        return zlib_inflate(&gzip->header_reader, buffers, Z_BLOCK);
    }
    int result;
    RUN_STREAM(&gzip->body, buffers, result = isal_inflate(&gzip->body));
    return status_of(result >= 0 && gzip->body.block_state == ISAL_BLOCK_FINISH, result >= 0);
}

static void gzip_close(void *state) {
    inflateEnd(&((gzip_state *)state)->header_reader);
}

static const cs_decoder gzip_decoder = {sizeof(gzip_state), gzip_open, gzip_step, gzip_close};
#else
static cs_codec_status gzip_step(void *state, cs_codec_buffers *buffers) {
    return zlib_inflate(state, buffers, Z_NO_FLUSH);
}

static void gzip_close(void *state) {
    inflateEnd(state);
}

static const cs_decoder gzip_decoder = {sizeof(z_stream), zlib_open, gzip_step, gzip_close};
#endif

#ifdef HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

/* Unless it is told otherwise, the library refuses the windows of zstd --long=28 and above. */
static bool zstd_open(void *state) {
    ZSTD_DStream *stream = *(ZSTD_DStream **)state = ZSTD_createDStream();
    int largest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    return stream && !ZSTD_isError(ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, largest));
}

static cs_codec_status zstd_step(void *state, cs_codec_buffers *buffers) {
    ZSTD_inBuffer in = {buffers->in, IN_LEFT(buffers), 0};
    ZSTD_outBuffer out = {buffers->out, OUT_LEFT(buffers), 0};
    size_t result = ZSTD_decompressStream(*(ZSTD_DStream **)state, &out, &in);
    buffers->in += in.pos;
    buffers->out += out.pos;
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation
               ? CS_CODEC_NO_MEMORY
               : status_of(result == 0, !ZSTD_isError(result));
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
    const uint64_t memory_limit = UINT64_C(1) << 31; /* xz writes no dictionary past 1.5 GiB */
    return lzma_stream_decoder(state, memory_limit, 0) == LZMA_OK;
}

static cs_codec_status xz_step(void *state, cs_codec_buffers *buffers) {
    lzma_stream *stream = state;
    lzma_ret result;
    RUN_STREAM(stream, buffers, result = lzma_code(stream, LZMA_RUN));
    if (result == LZMA_MEM_ERROR) {
        return CS_CODEC_NO_MEMORY;
    }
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

#ifdef __wasi__
#define REMEDY(advice) "a browser opens only plain and gzipped traces, so unpack it first"
#else
#define REMEDY(advice) advice
#endif

enum { ZSTD_ROW = 1 };

static const cs_codec codecs[] = {
    {"gzip", "\x1F\x8B\x08", 3, &gzip_decoder, NULL},
    [ZSTD_ROW] = {"zstd", "\x28\xB5\x2F\xFD", 4, ZSTD_DECODER,
                  REMEDY("install libzstd-dev and rebuild, or pipe it through zstdcat")},
    {"xz", "\xFD\x37\x7A\x58\x5A\x00", 6, XZ_DECODER,
     REMEDY("install liblzma-dev and rebuild, or pipe it through xzcat")},
    {"bzip2", "BZh", 3, BZIP2_DECODER,
     REMEDY("install libbz2-dev and rebuild, or pipe it through bzcat")},
    {"zip", "PK\x03\x04", 4, NULL, REMEDY("unpack it, or pipe it through unzip -p")},
    {"lz4", "\x04\x22\x4D\x18", 4, NULL, REMEDY("pipe it through lz4cat")},
    {".Z", "\x1F\x9D", 2, NULL, REMEDY("pipe it through zcat")},
};

/* A frame that holds no data, such as pzstd starts with: RFC 8878, section 3.1.2. */
static bool is_skippable_frame(const uint8_t *bytes, size_t length) {
    return length >= 4 && (bytes[0] & 0xF0) == 0x50 && !memcmp(bytes + 1, "\x2A\x4D\x18", 3);
}

const cs_codec *cs_codec_of(const uint8_t *bytes, size_t length) {
    if (is_skippable_frame(bytes, length)) {
        return &codecs[ZSTD_ROW];
    }
    for (size_t i = 0; i < CS_COUNT_OF(codecs); i++) {
        const cs_codec *codec = &codecs[i];
        if (length >= codec->magic_length && !memcmp(bytes, codec->magic, codec->magic_length)) {
            return codec;
        }
    }
    return NULL;
}
