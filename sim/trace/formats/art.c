/* Named for its best-known trace: # type address instructions. */
#include "trace/format.h"

static cs_parse_result parse(const cs_dialect *dialect, cs_line *line) {
    (void)dialect;
    if (!cs_line_ended(line)) {
        return cs_line_refuse(line, CS_LINE_FOREIGN, "expected # at the start of the record");
    }
    line->rest.at++;
    uint64_t type;
    cs_span word = cs_line_word(line);
    if (cs_span_length(word) != 1 || !cs_span_decimal(word, &type)) {
        return CS_LINE_OK; /* a real comment */
    }
    if (type > 1) {
        return cs_line_refuse(line, CS_LINE_BAD, "expected 0 for a load or 1 for a store");
    }
    cs_ref ref = {.kind = type ? CACHESIM_WRITE : CACHESIM_READ};
    cs_ref executed = {.kind = CACHESIM_INSTRUCTIONS};
    if (!cs_line_next_address(line, &ref)) {
        return CS_LINE_BAD;
    }
    if (!cs_span_decimal(cs_line_word(line), &executed.address)) {
        return cs_line_refuse(line, CS_LINE_BAD, "expected a decimal count of instructions");
    }
    if (!cs_line_expect_end(line)) {
        return CS_LINE_BAD;
    }
    cs_line_emit(line, executed);
    return cs_line_emit(line, ref);
}

const cs_format cs_art_format = {
    .name = "art",
    .example = "# 0 1f00 2",
    .kinds = CS_DATA_KINDS | CS_KIND_BIT(INSTRUCTIONS),
    .parse = parse,
    .records_start_with_hash = true,
};
