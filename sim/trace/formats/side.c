/* The address first, then its side of the machine: I, D, R or W. */
#include "trace/format.h"

static cs_parse_result parse(const cs_dialect *dialect, cs_line *line) {
    (void)dialect;
    cs_span address = cs_line_word(line);
    cs_span side = cs_line_word(line);
    cs_ref ref = {.kind = CACHESIM_READ};
    if (cs_span_is(side, "i")) {
        ref.kind = CACHESIM_FETCH;
    } else if (cs_span_is(side, "w")) {
        ref.kind = CACHESIM_WRITE;
    } else if (!cs_span_is(side, "d") && !cs_span_is(side, "r")) {
        bool starts_well = cs_span_has_0x(address) || cs_span_is_hexadecimal(address);
        return cs_line_refuse(line, starts_well ? CS_LINE_BAD : CS_LINE_FOREIGN,
                              "expected an address, then I, D, R or W");
    }
    if (!cs_line_address(line, address, &ref) || !cs_line_expect_end(line)) {
        return CS_LINE_BAD;
    }
    return cs_line_emit(line, ref);
}

static void emit(const cs_emitter *emitter, const cs_ref *ref) {
    static const char *const sides[] = {" D", " W", " I"};
    cs_emit_number(emitter, "0x", ref->address, 16);
    cs_text_add(emitter->out, sides[ref->kind]);
}

const cs_format cs_side_format = {
    .name = "side",
    .example = "0x1f00 D",
    .kinds = CS_DATA_KINDS | CS_KIND_BIT(FETCH),
    .parse = parse,
    .emit = emit,
};
