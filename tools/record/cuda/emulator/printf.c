/* printf in a kernel. The arguments lie in a buffer, each aligned to its own size. */
#include "record/cuda/emulator/warp.h"

enum { LONGEST_STRING = 1 << 20, WIDEST_FIELD = 4096 };

typedef struct {
    const gpu_warp *warp;
    unsigned lane;
    uint64_t next;
    unsigned taken;
} argument_list;

void gpu_read_string(const gpu_warp *warp, unsigned lane, uint64_t address, cs_text *out) {
    for (size_t i = 0; i < LONGEST_STRING; i++) {
        const uint8_t *byte = gpu_peek(warp, lane, address + i, 1);
        if (!byte || !*byte) {
            return;
        }
        cs_text_append(out, (const char *)byte, 1);
    }
}

static uint64_t take(argument_list *arguments, size_t size) {
    uint64_t value = 0;
    arguments->next = (arguments->next + size - 1) / size * size;
    const uint8_t *bytes = gpu_peek(arguments->warp, arguments->lane, arguments->next, size);
    if (bytes) {
        memcpy(&value, bytes, size);
    }
    arguments->next += size;
    arguments->taken++;
    return value;
}

static int read_size(const char **at, argument_list *arguments) {
    long size = 0;
    if (**at == '*') {
        size = (int32_t)take(arguments, 4);
        ++*at;
    }
    for (; **at >= '0' && **at <= '9'; ++*at) {
        size = size > WIDEST_FIELD ? size : size * 10 + (**at - '0');
    }
    return (int)(labs(size) > WIDEST_FIELD ? WIDEST_FIELD : size);
}

/* The host's printf is given a format that is rebuilt from checked parts. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static const char *convert(const char *start, argument_list *arguments, cs_text *out) {
    const char *at = start + 1;
    int flags = (int)strspn(at, "-+ #0");
    at += flags;
    int width = read_size(&at, arguments);
    int precision = -1;
    if (*at == '.') {
        at++;
        precision = read_size(&at, arguments);
    }
    size_t modifiers = strspn(at, "hlzjt");
    uint8_t bits = !modifiers ? 32 : *at != 'h' ? 64 : modifiers == 1 ? 16 : 8;
    at += modifiers;
    bool is_whole = *at && strchr("diouxX", *at);
    cs_auto_text format = {0};
    cs_auto_text string = {0};
    cs_text_printf(&format, "%%%.*s*.*%s%c", flags, start + 1, is_whole ? "ll" : "", *at);
    const char *rebuilt = cs_text_string(&format);
    if (is_whole) {
        ptx_type type = {strchr("di", *at) ? 's' : 'u', bits};
        cs_text_printf(out, rebuilt, width, precision,
                       (unsigned long long)ptx_fit(take(arguments, bits == 64 ? 8 : 4), type));
    } else if (*at && strchr("eEfFgGaA", *at)) {
        cs_text_printf(out, rebuilt, width, precision,
                       ptx_real(take(arguments, 8), PTX_TYPE('f', 64)));
    } else if (*at == 's') {
        gpu_read_string(arguments->warp, arguments->lane, take(arguments, 8), &string);
        cs_text_printf(out, rebuilt, width, precision, cs_text_string(&string));
    } else if (*at == 'c') {
        cs_text_printf(out, rebuilt, width, -1, (int)(uint8_t)take(arguments, 4));
    } else if (*at == 'p') {
        cs_text_printf(out, "%#*llx", width, (unsigned long long)take(arguments, 8));
    } else {
        cs_text_append(out, start, *at == '%' ? 1 : (size_t)(at - start) + (*at != 0));
    }
    return at + (*at != 0);
}

unsigned gpu_printf(const gpu_warp *warp, unsigned lane, uint64_t format, uint64_t arguments,
                    cs_text *out) {
    argument_list list = {warp, lane, arguments};
    cs_auto_text text = {0};
    gpu_read_string(warp, lane, format, &text);
    for (const char *at = cs_text_string(&text); *at;) {
        size_t plain = strcspn(at, "%");
        cs_text_append(out, at, plain);
        at = at[plain] ? convert(at + plain, &list, out) : at + plain;
    }
    return list.taken;
}
