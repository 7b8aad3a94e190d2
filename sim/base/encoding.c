#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>

enum { BYTE_ORDER_MARK = 0xFEFF, NO_BREAK_SPACE = 0xA0, JUDGED_UNITS = 8 };

static unsigned unit_at(const char *bytes, size_t index, bool big) {
    const unsigned char *pair = (const unsigned char *)bytes + 2 * index;
    return (unsigned)pair[big] | (unsigned)pair[!big] << 8;
}

static bool is_utf16(const char *bytes, size_t length, bool big) {
    if (length >= 2 && unit_at(bytes, 0, big) == BYTE_ORDER_MARK) {
        return true;
    }
    for (size_t i = 0; i < length / 2 && i < JUDGED_UNITS; i++) {
        unsigned unit = unit_at(bytes, i, big);
        if (unit < '\t' || unit > '~') {
            return false;
        }
    }
    return length >= 4;
}

cs_encoding cs_encoding_of(const char *bytes, size_t length) {
    cs_encoding encoding = {CS_BYTES, memchr(bytes, '\r', length) && !memchr(bytes, '\n', length)};
    if (is_utf16(bytes, length, false)) {
        encoding.units = CS_UTF16_LITTLE;
    } else if (is_utf16(bytes, length, true)) {
        encoding.units = CS_UTF16_BIG;
    }
    return encoding;
}

static char narrow(unsigned unit) {
    if (unit == BYTE_ORDER_MARK || unit == NO_BREAK_SPACE) {
        return ' ';
    }
    return (char)(unit < 0x80 ? unit : '?');
}

size_t cs_encoding_convert(cs_encoding encoding, char *bytes, size_t length) {
    if (encoding.units != CS_BYTES) {
        size_t units = length / 2;
        for (size_t i = 0; i < units; i++) {
            bytes[i] = narrow(unit_at(bytes, i, encoding.units == CS_UTF16_BIG));
        }
        if (length % 2 != 0) {
            bytes[units++] = '?'; /* half a character: the file was cut */
        }
        length = units;
    }
    for (size_t i = 0; encoding.carriage_returns && i < length; i++) {
        if (bytes[i] == '\r') {
            bytes[i] = '\n';
        }
    }
    return length;
}

bool cs_looks_binary(const char *bytes, size_t length) {
    /* A stray control byte is one garbled line, which has a better error. */
    size_t judged = length < 1024 ? length : 1024;
    size_t controls = 0;
    for (size_t i = 0; i < judged; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        controls += byte < '\t' || (byte > '\r' && byte < ' ');
    }
    return controls > 2 && controls * 25 > judged;
}

/* False at the first byte that is not of this encoding. */
static bool convert(const char *encoding, const char *bytes, size_t length, cs_text *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool ok = (intptr_t)converter != -1;
    while (ok && length) {
        char block[4096];
        char *end = block;
        size_t room = sizeof block;
        ok = iconv(converter, (char **)&bytes, &length, &end, &room) != SIZE_MAX || errno == E2BIG;
        cs_text_append(out, block, (size_t)(end - block));
    }
    if ((intptr_t)converter != -1) {
        iconv_close(converter);
    }
    return ok;
}

void cs_decode_bytes(const char *bytes, size_t length, cs_text *out) {
    static const char *const names[] = {
        [CS_BYTES] = "UTF-8", [CS_UTF16_LITTLE] = "UTF-16LE", [CS_UTF16_BIG] = "UTF-16BE"};
    unsigned units = cs_encoding_of(bytes, length).units;
    static const char *const marks[] = {CS_BYTE_ORDER_MARK, "\xFF\xFE", "\xFE\xFF"};
    size_t mark = strlen(marks[units]);
    mark = length >= mark && memcmp(bytes, marks[units], mark) == 0 ? mark : 0;
    size_t start = out->length;
    cs_text_add(out, "");
    /* A spreadsheet on Windows saves Latin-1. Broken UTF-16 then has zeros, and so is no text. */
    if (!convert(names[units], bytes + mark, length - mark, out)) {
        cs_text_truncate(out, start);
        out->failed |= !convert("ISO-8859-1", bytes + mark, length - mark, out);
    }
}

bool cs_decode_text(const char *bytes, size_t length, cs_text *out) {
    cs_auto_text whole = {0};
    cs_decode_bytes(bytes, length, &whole);
    const char *at = cs_text_string(&whole);
    bool is_text = strlen(at) == whole.length && !cs_looks_binary(at, whole.length);
    cs_text_add(out, "");
    while (is_text && *at) {
        size_t plain = strcspn(at, "\r\x1A\xC2\xEF");
        if (*at == '\r' || *at == '\x1A') {
            at += 1 + (at[strspn(at, "\r")] == '\n' ? strspn(at + 1, "\r") : 0);
            cs_text_add(out, *at == '\n' ? "" : "\n");
        } else if (cs_starts_with(at, CS_BYTE_ORDER_MARK)) {
            at += strlen(CS_BYTE_ORDER_MARK);
        } else if (cs_starts_with(at, CS_NO_BREAK_SPACE)) {
            cs_text_add(out, " ");
            at += strlen(CS_NO_BREAK_SPACE);
        } else {
            cs_text_append(out, at, plain ? plain : 1);
            at += plain ? plain : 1;
        }
    }
    out->failed |= whole.failed;
    return is_text;
}
