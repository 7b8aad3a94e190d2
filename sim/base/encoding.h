/* Where a user's bytes become text: UTF-8, UTF-16 or Latin-1, with any system's line ends. */
#pragma once

#include "base/text_buffer.h"

#define CS_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define CS_NO_BREAK_SPACE "\xC2\xA0"

/* Appends a whole file as UTF-8, without its byte-order mark. */
void cs_decode_bytes(const char *bytes, size_t length, cs_text *out);

/* The same, with line feeds, and plain blanks for no-break ones. False if it is not text. */
bool cs_decode_text(const char *bytes, size_t length, cs_text *out);

/* A trace is too long to be held whole, so its first bytes are judged, and each block is then
 * converted in place to its new length. Records are ASCII, so any other UTF-16 character can only
 * be in a comment or a mistake, and becomes '?'. */
typedef struct {
    enum { CS_BYTES, CS_UTF16_LITTLE, CS_UTF16_BIG } units;
    bool carriage_returns; /* lines end with CR alone */
} cs_encoding;

cs_encoding cs_encoding_of(const char *bytes, size_t length);
size_t cs_encoding_convert(cs_encoding encoding, char *bytes, size_t length);

/* Whether converted bytes are something other than text. */
bool cs_looks_binary(const char *bytes, size_t length);
