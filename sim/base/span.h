/* A stretch of someone else's text, and the lines and blanks in it. */
#pragma once

#include "base/encoding.h"

typedef struct {
    const char *at, *end;
} cs_span;

static inline size_t cs_span_length(cs_span span) {
    return (size_t)(span.end - span.at);
}

static inline cs_span cs_span_of(const char *string) {
    return (cs_span){string, string + strlen(string)};
}

/* The arguments of printf's %.*s. */
#define CS_SPAN_ARGUMENTS(span) (int)cs_span_length(span), (span).at

static inline size_t cs_span_count(cs_span span, char byte) {
    size_t count = 0;
    for (; span.at < span.end; span.at++) {
        count += *span.at == byte;
    }
    return count;
}

/* Takes the first line off `text`, without its line feed. */
static inline cs_span cs_take_line(cs_span *text) {
    const char *feed = memchr(text->at, '\n', cs_span_length(*text));
    cs_span line = {text->at, feed ? feed : text->end};
    text->at = feed ? feed + 1 : text->end;
    return line;
}

#define CS_EACH_LINE(line, string)                                                                 \
    for (cs_span rest_ = cs_span_of(string), line;                                                 \
         rest_.at < rest_.end && ((line) = cs_take_line(&rest_), true);)

static inline cs_span cs_without_returns(cs_span line) {
    while (line.at < line.end && line.end[-1] == '\r') {
        line.end--;
    }
    return line;
}

/* The length of the blank at `at`, or 0. Pasting leaves no-break spaces, and joining files leaves
 * byte-order marks. */
static inline size_t cs_blank_length(const char *at, const char *end) {
    if ((unsigned char)*at < 0x80) {
        return *at == ' ' || *at == '\t';
    }
    if (end - at >= 2 && memcmp(at, CS_NO_BREAK_SPACE, 2) == 0) {
        return 2;
    }
    return end - at >= 3 && memcmp(at, CS_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
}

static inline void cs_skip_blanks(cs_span *span) {
    for (size_t length; span->at < span->end && (length = cs_blank_length(span->at, span->end));) {
        span->at += length;
    }
}

static inline cs_span cs_span_trim(cs_span span) {
    cs_skip_blanks(&span);
    const char *end = span.at;
    for (cs_span rest = span; rest.at < rest.end; cs_skip_blanks(&rest)) {
        end = ++rest.at;
    }
    return (cs_span){span.at, end};
}
