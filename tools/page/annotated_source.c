/* A recorded program in a page: its counts by line and by variable, and its source. */
#include "base/span.h"
#include "page/page.h"

enum {
    SOURCE_ROOM = 1000 * PAGE_KB,
    WHOLE_FILE_LINES = 150,
    CONTEXT_LINES = 4,
    MOST_LINE_BYTES = 400,
};

typedef struct {
    const char **starts; /* of each line, and one more */
    size_t count;
    json_t *kept; /* a line's number to its text */
} listing;

static bool find_lines(listing *file, const char *text) {
    text += cs_starts_with(text, CS_BYTE_ORDER_MARK) ? strlen(CS_BYTE_ORDER_MARK) : 0;
    file->starts = malloc((cs_span_count(cs_span_of(text), '\n') + 2) * sizeof *file->starts);
    for (const char *at = text; file->starts; file->count++) {
        file->starts[file->count] = at;
        if (!*at) {
            break;
        }
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    return file->starts != NULL;
}

/* Adds the bytes that it takes to `used`. */
static bool keep_line(listing *file, size_t number, size_t *used) {
    cs_string key = cs_string_of("%zu", number);
    if (json_object_get(file->kept, key.text)) {
        return true;
    }
    const char *start = file->starts[number - 1];
    size_t length = (size_t)(file->starts[number] - start);
    while (length && strchr("\r\n", start[length - 1])) {
        length--;
    }
    cs_text text = {0};
    cs_text_append(&text, start, cs_min(length, MOST_LINE_BYTES));
    cs_text_add(&text, length > MOST_LINE_BYTES ? "..." : "");
    json_t *line = cs_json_take_text(&text);
    *used += page_size_of(line) + strlen(key.text) + strlen("'':,");
    return json_object_set_new(file->kept, key.text, line) == 0;
}

static bool keep_around(listing *file, size_t number, size_t *used) {
    size_t reach = file->count > WHOLE_FILE_LINES ? CONTEXT_LINES : WHOLE_FILE_LINES;
    bool ok = true;
    for (size_t at = number > reach ? number - reach : 1;
         ok && at <= cs_min(number + reach, file->count); at++) {
        ok = keep_line(file, at, used);
    }
    return ok;
}

static bool start_listing(listing *file, const cs_source_text *text, json_t *sources) {
    if (!find_lines(file, text->text)) {
        return false;
    }
    json_t *source = json_pack("{so sI s{}}", "file", cs_json_string(text->file), "line_count",
                               (json_int_t)file->count, "lines");
    file->kept = json_object_get(source, "lines");
    return json_array_append_new(sources, source) == 0;
}

/* Short files whole, and of long ones the lines that have counts, worst first, while they fit. */
static json_t *sources_json(const cs_symbols *symbols, const json_t *by_source) {
    json_t *sources = json_array();
    listing *files = calloc(symbols->text_count + 1, sizeof *files);
    bool ok = sources && files;
    size_t used = 0;
    for (size_t row = 0; ok && row < json_array_size(by_source) && used < SOURCE_ROOM; row++) {
        const json_t *place = json_array_get(by_source, row);
        size_t number = cs_count_at(place, "line");
        for (size_t i = 0; number && i < symbols->text_count; i++) {
            if (strcmp(cs_string_at(place, "file"), symbols->texts[i].file) == 0) {
                ok = (files[i].starts || start_listing(&files[i], &symbols->texts[i], sources)) &&
                     keep_around(&files[i], number, &used);
                break;
            }
        }
    }
    for (size_t i = 0; files && i < symbols->text_count; i++) {
        free((void *)files[i].starts);
    }
    free(files);
    if (!ok) {
        json_decref(sources);
    }
    return ok ? sources : NULL;
}

void page_add_program(json_t **data, const cs_symbols *symbols, json_t *by_source,
                      json_t *by_variable) {
    CS_SET(data, {"source_count", cs_json_count(json_array_size(by_source))},
           {"variable_count", cs_json_count(json_array_size(by_variable))});
    page_fit(by_source, 900 * PAGE_KB);
    page_fit(by_variable, 200 * PAGE_KB);
    json_t *sources = sources_json(symbols, by_source);
    page_fit(sources, 3 * SOURCE_ROOM / 2);
    CS_SET(data, {"sources", sources}, {"by_source", by_source}, {"by_variable", by_variable});
}
