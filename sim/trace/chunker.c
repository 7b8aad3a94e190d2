#include "trace/chunker.h"

static size_t whole_lines(const char *text, size_t length) {
    while (length > 0 && text[length - 1] != '\n') {
        length--;
    }
    return length;
}

bool cs_chunker_next(cs_chunker *chunker, char *buffer, cs_span *block, cs_error *error) {
    char *fresh = buffer + chunker->carried;
    size_t got;
    memcpy(buffer, chunker->carry, chunker->carried);
    bool ok = cs_source_read(chunker->source, fresh, CS_CHUNK_BYTES, &got, error);
    chunker->ended = !ok || got < CS_CHUNK_BYTES;
    if (chunker->binary) {
        *block = (cs_span){buffer, buffer + (ok ? got : 0)};
        return ok;
    }
    if (!chunker->started) {
        chunker->started = true;
        chunker->encoding = cs_encoding_of(fresh, got);
    }
    size_t length = chunker->carried + cs_encoding_convert(chunker->encoding, fresh, got);
    size_t whole = whole_lines(buffer, length);
    chunker->carried = length - whole;
    /* An overlong line is the last that anyone will parse. */
    chunker->ended |= chunker->carried > CS_LONGEST_CARRY;
    if (!chunker->ended) {
        memcpy(chunker->carry, buffer + whole, chunker->carried);
    } else if (ok && whole < length) {
        buffer[length] = '\n';
        whole = length + 1;
    }
    *block = (cs_span){buffer, buffer + whole};
    return ok;
}
