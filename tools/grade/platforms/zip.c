/* The layout is that of PKWARE's APPNOTE.TXT, section 4.3. */
#include "grade/platforms/zip.h"

#include <zlib.h>

enum {
    VERSION = 20,
    MADE_ON_UNIX = 3 << 8,
    UTF8_NAMES = 1 << 11,
    NEW_YEAR_2020 = 40 << 9 | 1 << 5 | 1
};
enum { PLAIN_FILE = 0100000 };

static void put(cs_text *out, uint64_t value, unsigned bytes) {
    for (; bytes--; value >>= 8) {
        cs_text_repeat(out, (char)value, 1);
    }
}

/* The fields that a file's two headers share. */
static void describe(cs_text *out, const char *name, const cs_text *contents, uint64_t sum) {
    put(out, VERSION, 2);
    put(out, UTF8_NAMES, 2);
    put(out, 0, 4); /* stored, at midnight */
    put(out, NEW_YEAR_2020, 2);
    put(out, sum, 4);
    put(out, contents->length, 4);
    put(out, contents->length, 4);
    put(out, strlen(name), 2);
    put(out, 0, 2);
}

bool grade_zip_add(grade_zip *zip, const char *name, unsigned mode, const cs_text *contents,
                   cs_error *error) {
    if (++zip->count >= UINT16_MAX || zip->bytes.length + contents->length > GRADE_MOST_ZIP_BYTES) {
        return CS_FAIL(error, "a bundle has a limit of 65,534 files and 512 MiB");
    }
    uint64_t sum = crc32(0, (const Bytef *)cs_text_string(contents), (uInt)contents->length);
    cs_text_add(&zip->directory, "PK\1\2");
    put(&zip->directory, MADE_ON_UNIX | VERSION, 2);
    describe(&zip->directory, name, contents, sum);
    put(&zip->directory, 0, 8); /* no comment, the first disk, and no attributes of DOS */
    put(&zip->directory, PLAIN_FILE | mode, 2);
    put(&zip->directory, zip->bytes.length, 4);
    cs_text_add(&zip->directory, name);

    cs_text_add(&zip->bytes, "PK\3\4");
    describe(&zip->bytes, name, contents, sum);
    cs_text_add(&zip->bytes, name);
    cs_text_append(&zip->bytes, cs_text_string(contents), contents->length);
    return !contents->failed || CS_OUT_OF_MEMORY(error);
}

void grade_zip_finish(grade_zip *zip) {
    size_t start = zip->bytes.length;
    cs_text_append(&zip->bytes, cs_text_string(&zip->directory), zip->directory.length);
    cs_text_add(&zip->bytes, "PK\5\6");
    put(&zip->bytes, 0, 4);
    put(&zip->bytes, zip->count, 2);
    put(&zip->bytes, zip->count, 2);
    put(&zip->bytes, zip->directory.length, 4);
    put(&zip->bytes, start, 4);
    put(&zip->bytes, 0, 2);
    zip->bytes.failed |= zip->directory.failed;
    cs_text_free(&zip->directory);
}
