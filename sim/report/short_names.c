#include "report/short_names.h"

#include "base/bits.h"
#include "base/span.h"

#include <ctype.h>

static bool is_within_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static cs_string without_middle(const char *name, size_t width) {
    size_t length = strlen(name);
    if (length <= width) {
        return cs_string_of("%s", name);
    }
    size_t head = (width - strlen("..") + 1) / 2;
    const char *tail = name + length - (width - strlen("..") - head);
    while (head && is_within_character(name[head])) {
        head--;
    }
    while (is_within_character(*tail)) {
        tail++;
    }
    return cs_string_of("%.*s..%s", (int)head, name, tail);
}

/* Less the ".so.6" of any library in it. */
static cs_string without_version(const char *name) {
    const char *version = strstr(name, ".so.");
    if (!version || !isdigit((unsigned char)version[strlen(".so.")])) {
        return cs_string_of("%s", name);
    }
    const char *rest = version + strlen(".so");
    return cs_string_of("%.*s%s", (int)(version - name), name, rest + strspn(rest, ".0123456789"));
}

/* The bytes of "operator<<", "operator()" or the like, whose signs are no brackets; or 0. */
static size_t operator_length(const char *at) {
    if (!cs_starts_with(at, "operator")) {
        return 0;
    }
    const char *signs = at + strlen("operator");
    return strlen("operator") + (cs_starts_with(signs, "()") ? 2 : strspn(signs, "<>=-"));
}

/* Empties each pair of `brackets` that follows a name, so not "(anonymous namespace)". */
static cs_string without_lists(const char *name, const char brackets[2]) {
    cs_string rest;
    size_t used = 0;
    unsigned depth = 0;
    for (const char *at = name; *at && used + 1 < sizeof rest.text;) {
        size_t length = operator_length(at);
        bool opens = !length && *at == brackets[0] &&
                     (depth || *at == '<' || (at > name && !strchr(" :", at[-1])));
        depth -= !length && depth && *at == brackets[1];
        length = cs_min(cs_max(length, 1), sizeof rest.text - 1 - used);
        if (!depth) {
            memcpy(rest.text + used, at, length);
            used += length;
        }
        depth += opens;
        at += length;
    }
    rest.text[used] = '\0';
    return rest;
}

/* Only a template's name has one. Its last word before the parameters is the function. */
static const char *skip_return_type(const char *name) {
    const char *start = strstr(name, "<>()");
    while (start && start > name && start[-1] != ' ') {
        start--;
    }
    return start && (isalpha((unsigned char)*start) || *start == '_') ? start : name;
}

cs_string cs_shorten_name(const char *name, size_t width) {
    if (strlen(name) <= width) {
        return cs_string_of("%s", name);
    }
    cs_string plain = without_lists(name, "<>");
    if (strlen(plain.text) <= width) {
        return plain;
    }
    cs_string bare = without_lists(plain.text, "()");
    char *clone = strstr(bare.text, " [clone ");
    if (clone && strlen(bare.text) > width) {
        *clone = '\0';
    }
    const char *rest = strlen(bare.text) > width ? skip_return_type(bare.text) : bare.text;
    while (strlen(rest) > width && !cs_starts_with(rest, "(heap ") && strstr(rest, "::")) {
        rest = strstr(rest, "::") + strlen("::");
    }
    cs_string last = without_version(rest);
    char *lists = strstr(last.text, "<>()");
    if (lists && strlen(last.text) > width) {
        *lists = '\0';
    }
    return without_middle(last.text, width);
}

cs_string cs_shorten_place(const char *place, size_t width) {
    return strlen(place) <= width ? cs_string_of("%s", place)
                                  : cs_shorten_library(cs_base_name(place), width);
}

cs_string cs_shorten_library(const char *library, size_t width) {
    return without_middle(without_version(library).text, width);
}
