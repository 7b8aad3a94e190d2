#include "record/pthread/heap_names.h"

#include <ctype.h>

enum { MOST_NAME_BYTES = 79 };

static bool in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *back_over_blanks(const char *start, const char *at) {
    while (at > start && isspace((unsigned char)at[-1])) {
        at--;
    }
    return at;
}

/* The start of `a->b[i].c`, given its end. */
static const char *back_over_path(const char *start, const char *at) {
    for (int depth = 0; at > start; at--) {
        depth += (at[-1] == ']') - (at[-1] == '[');
        bool is_arrow = at[-1] == '>' && at - start > 1 && at[-2] == '-';
        if (depth == 0 && !in_word(at[-1]) && at[-1] != '[' && at[-1] != '.' && !is_arrow) {
            break;
        }
        at -= is_arrow;
    }
    return at;
}

/* With empty brackets, since one name stands for every index. */
static cs_string spell(const char *start, const char *end) {
    cs_string name = {{0}};
    size_t length = 0;
    for (int depth = 0; start < end && length < MOST_NAME_BYTES; start++) {
        depth -= *start == ']';
        if (depth == 0) {
            name.text[length++] = *start;
        }
        depth += *start == '[';
    }
    return name;
}

static cs_string assigned(const char *start, const char *call) {
    for (const char *at = call; at-- > start + 1;) {
        if (*at == '=' && at[1] != '=' && !strchr("=!<>", at[-1])) {
            const char *end = back_over_blanks(start, at);
            /* A pointer to rows: double (*a)[n] */
            const char *closer = memchr(start, ')', (size_t)(end - start));
            end = closer && closer[1] == '[' && back_over_path(start, end) == closer + 1 ? closer
                                                                                         : end;
            return spell(back_over_path(start, end), end);
        }
    }
    return (cs_string){{0}};
}

/* posix_memalign(&a, ...), a.resize(n), or vector<int> a(n). */
static cs_string passed_or_declared(const char *start, const char *end) {
    const char *opener = start + strcspn(start, "({\n");
    const char *word = back_over_path(start, opener);
    const char *before = back_over_blanks(start, word);
    const char *taken = memchr(start, '&', (size_t)(end - start));
    cs_string statement = cs_excerpt_of(start, (size_t)(end - start));
    if (taken && strstr(statement.text, "memalign")) {
        return spell(taken + 1, taken + strcspn(taken, ",)\n"));
    }
    if (opener >= end) {
        return (cs_string){{0}};
    }
    for (const char *at = opener; at-- > word;) {
        if (*at == '.' || *at == '-') {
            return spell(word, at);
        }
    }
    bool has_type = before > start && (before[-1] == '>' || in_word(before[-1])) &&
                    !strstr(statement.text, "return ") && !strstr(statement.text, "new ");
    return spell(word, has_type ? opener : word);
}

cs_string name_of_allocation(const char *source, unsigned line, unsigned column) {
    const char *row = cs_line_numbered(source, line);
    if (!row) {
        return (cs_string){{0}};
    }
    size_t length = strcspn(row, "\n");
    const char *call = row + (column && column <= length ? column - 1 : strcspn(row, ";\n"));
    const char *start = call;
    while (start > row && !strchr(";{}", start[-1])) {
        start--;
    }
    /* An assignment may be broken after its sign. */
    const char *above = back_over_blanks(source, start);
    for (start = above > source && above[-1] == '=' ? above - 1 : start;
         start < row && start > source && start[-1] != '\n';) {
        start--;
    }
    cs_string name = assigned(start, call);
    return *name.text ? name : passed_or_declared(start, call + strcspn(call, ";\n"));
}
