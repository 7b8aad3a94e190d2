/* A spreadsheet's export: a header that names the columns, then a record a row. */
#include "base/csv.h"
#include "trace/format.h"

enum { MAX_FIELDS = 64 };

static const struct {
    const char *name;
    cs_column column;
} headings[] = {
    {"op", CS_OP_COLUMN},           {"operation", CS_OP_COLUMN}, {"type", CS_OP_COLUMN},
    {"kind", CS_OP_COLUMN},         {"rw", CS_OP_COLUMN},        {"r/w", CS_OP_COLUMN},
    {"address", CS_ADDRESS_COLUMN}, {"addr", CS_ADDRESS_COLUMN}, {"size", CS_SIZE_COLUMN},
    {"bytes", CS_SIZE_COLUMN},      {"core", CS_CORE_COLUMN},    {"thread", CS_CORE_COLUMN},
    {"cpu", CS_CORE_COLUMN},        {"tid", CS_CORE_COLUMN},     {"processor", CS_CORE_COLUMN},
};

/* Gives the number of fields, or -1 for too many or an open quote. */
static int split(cs_span row, char separator, cs_span *fields) {
    int count = cs_csv_row(&row, separator, true, fields, MAX_FIELDS);
    return count > MAX_FIELDS ? -1 : count;
}

static int column_named(cs_span field) {
    for (size_t i = 0; i < CS_COUNT_OF(headings); i++) {
        if (cs_span_is(field, headings[i].name)) {
            return (int)headings[i].column;
        }
    }
    return -1;
}

static cs_parse_result read_header(cs_dialect *dialect, cs_line *line, cs_string *ignored) {
    cs_span fields[MAX_FIELDS];
    bool repeated = false;
    *ignored = (cs_string){{0}};
    dialect->field_count = split(line->rest, dialect->separator, fields);
    memset(dialect->field_of, -1, sizeof dialect->field_of);
    for (int i = 0; i < dialect->field_count; i++) {
        int column = column_named(fields[i]);
        if (column >= 0) {
            repeated |= dialect->field_of[column] >= 0;
            dialect->field_of[column] = i;
        } else if (cs_span_length(fields[i]) > 0) {
            cs_string_add(ignored, "%s%.24s", *ignored->text ? ", " : "",
                          cs_excerpt_of(fields[i].at, cs_span_length(fields[i])).text);
        }
    }
    if (dialect->field_of[CS_ADDRESS_COLUMN] < 0) {
        return cs_line_refuse(line, CS_LINE_FOREIGN, "expected a header such as op,address,size");
    }
    if (repeated) {
        return cs_line_refuse(line, CS_LINE_BAD, "two columns of the header mean the same");
    }
    if (dialect->field_of[CS_OP_COLUMN] < 0 && *ignored->text) {
        return cs_line_refuse(line, CS_LINE_BAD, "name the column of reads and writes 'op'");
    }
    return CS_LINE_OK;
}

cs_parse_result cs_csv_header(cs_dialect *dialect, cs_line *line, cs_string *ignored) {
    line->rest = cs_without_returns(line->rest);
    cs_parse_result result = CS_LINE_FOREIGN;
    for (const char *separator = ",;\t"; *separator && result == CS_LINE_FOREIGN; separator++) {
        dialect->separator = *separator;
        result = read_header(dialect, line, ignored);
    }
    return result;
}

static int kind_of(cs_span op) {
    if (cs_span_is(op, "l")) {
        return CACHESIM_READ;
    }
    if (cs_span_is(op, "m")) {
        return -1; /* a read to Dinero, a read and a write to Valgrind */
    }
    return cs_span_is(op, "s") ? CACHESIM_WRITE : cs_plain_kind(op);
}

/* pandas writes 8.0 in a column that has gaps. */
static cs_span without_point(cs_span number) {
    bool has_point = cs_span_length(number) > 2 && memcmp(number.end - 2, ".0", 2) == 0;
    return (cs_span){number.at, has_point ? number.end - 2 : number.end};
}

static cs_parse_result parse(const cs_dialect *dialect, cs_line *line) {
    cs_span fields[MAX_FIELDS];
    int count = split(line->rest, dialect->separator, fields);
    if (count < 0) {
        return cs_line_refuse(line, CS_LINE_BAD, "a quote is open, or there are over 64 fields");
    }
    while (count > 0 && cs_span_length(fields[count - 1]) == 0) {
        count--;
    }
    if (count == 0) {
        return CS_LINE_OK;
    }
    if (count > dialect->field_count) {
        return cs_line_refuse(line, CS_LINE_BAD, "the row has more fields than the header");
    }
    cs_span cells[CS_COLUMNS];
    for (int column = 0; column < CS_COLUMNS; column++) {
        int field = dialect->field_of[column];
        bool present = field >= 0 && field < count;
        cells[column] = present ? fields[field] : (cs_span){line->rest.at, line->rest.at};
    }
    int kind = dialect->field_of[CS_OP_COLUMN] < 0 ? CACHESIM_READ : kind_of(cells[CS_OP_COLUMN]);
    if (kind < 0) {
        return cs_line_refuse(line, CS_LINE_BAD, "expected an operation, such as r, w or i");
    }
    cs_ref ref = {.kind = (uint16_t)kind};
    bool sized = cs_span_length(cells[CS_SIZE_COLUMN]) > 0;
    bool threaded = dialect->field_of[CS_CORE_COLUMN] >= 0;
    if (!cs_line_address(line, cells[CS_ADDRESS_COLUMN], &ref) ||
        (sized && !cs_line_size(line, without_point(cells[CS_SIZE_COLUMN]), 10, &ref)) ||
        (threaded && !cs_line_thread(line, without_point(cells[CS_CORE_COLUMN]), &ref))) {
        return CS_LINE_BAD;
    }
    return cs_line_emit(line, ref);
}

static void emit(const cs_emitter *emitter, const cs_ref *ref) {
    cs_text_add(emitter->out, cs_plain_spelling(ref->kind));
    cs_emit_number(emitter, ",0x", ref->address, 16);
    cs_text_add(emitter->out, ",");
    if (ref->size || ref->kind == CACHESIM_COPY_BACK_ALL || ref->kind == CACHESIM_INVALIDATE_ALL) {
        cs_emit_number(emitter, "", ref->size, 10);
    }
    cs_emit_number(emitter, ",", ref->thread, 10);
}

const cs_format cs_csv_format = {
    .name = "csv",
    .example = "r,0x1f00,4,0",
    .sizes = "decimal",
    .has_threads = true,
    .kinds = CS_ALL_KINDS,
    .parse = parse,
    .header = "op,address,size,core",
    .emit = emit,
};
