/* A recorded program in a page: its counts by line and by variable, and its source. */
#include "page/page.h"
#include "report/site_totals.h"
#include "report/source_lines.h"

enum { SOURCE_ROOM = 1000 * PAGE_KB, WHOLE_FILE_LINES = 150, CONTEXT_LINES = 4 };
enum { RANKED_LINES = 20 }; /* the page's table of the worst has no more */

/* Puts the text under its number, and adds the bytes that it takes to `used`. */
static bool keep_line(const cs_source_lines *file, size_t number, json_t *kept, size_t *used) {
    cs_string key = cs_string_of("%zu", number);
    if (json_object_get(kept, key.text)) {
        return true;
    }
    json_t *line = cs_json_string(cs_show_source_line(cs_source_line(file, number)).text);
    *used += page_size_of(line) + strlen(key.text) + strlen("'':,");
    return json_object_set_new(kept, key.text, line) == 0;
}

static bool keep_around(const cs_source_lines *file, size_t number, json_t *kept, size_t *used) {
    size_t reach = file->count > WHOLE_FILE_LINES ? CONTEXT_LINES : WHOLE_FILE_LINES;
    bool ok = kept != NULL;
    for (size_t at = number > reach ? number - reach : 1;
         ok && at <= cs_min(number + reach, file->count); at++) {
        ok = keep_line(file, at, kept, used);
    }
    return ok;
}

/* The lines kept of a file, whose listing is begun if it has none. */
static json_t *kept_of(json_t *listings, const char *name, const cs_source_lines *file) {
    CS_EACH (listing, listings) {
        if (strcmp(cs_string_at(listing, "file"), name) == 0) {
            return json_object_get(listing, "lines");
        }
    }
    json_t *listing =
        json_pack("{ss sI s{}}", "file", name, "line_count", (json_int_t)file->count, "lines");
    return json_array_append_new(listings, listing) == 0 ? json_object_get(listing, "lines") : NULL;
}

/* Short files whole, and of long ones the lines that have counts, worst first, while they fit. */
static json_t *sources_json(const cs_symbols *symbols, const json_t *by_source) {
    json_auto_t *listings = json_array();
    cs_sources sources = {symbols};
    bool ok = listings != NULL;
    size_t used = 0;
    for (size_t row = 0; ok && row < json_array_size(by_source) && used < SOURCE_ROOM; row++) {
        const json_t *place = json_array_get(by_source, row);
        const char *name = cs_string_at(place, "file");
        size_t number = cs_count_at(place, "line");
        const cs_source_lines *file = number ? cs_source_of(&sources, name) : NULL;
        ok = file ? keep_around(file, number, kept_of(listings, name, file), &used)
                  : !sources.failed;
    }
    cs_sources_free(&sources);
    return ok ? json_incref(listings) : NULL;
}

/* Takes the rows. Most are libraries' lines, with no text to stand beside, and would crowd out the
 * program's own. */
static json_t *without_unlisted(const cs_symbols *symbols, json_t *by_source) {
    json_t *kept = by_source ? json_array() : NULL;
    CS_EACH (row, by_source) {
        if (row_index < RANKED_LINES || cs_find_source_text(symbols, cs_string_at(row, "file"))) {
            cs_json_add(&kept, json_incref(row));
        }
    }
    json_decref(by_source);
    return kept;
}

void page_add_program(json_t **data, const cs_symbols *symbols, json_t *by_source,
                      json_t *by_variable) {
    CS_SET(data, {"source_count", cs_json_count(json_array_size(by_source))},
           {"variable_count", cs_json_count(json_array_size(by_variable))});
    if (cs_is_binary_recording(symbols)) {
        by_source = without_unlisted(symbols, by_source);
        cs_json_set_count(data, "listed_count", json_array_size(by_source));
    }
    page_fit(by_source, 900 * PAGE_KB);
    page_fit(by_variable, 200 * PAGE_KB);
    json_t *sources = sources_json(symbols, by_source);
    page_fit(sources, 3 * SOURCE_ROOM / 2);
    CS_SET(data, {"sources", sources}, {"by_source", by_source}, {"by_variable", by_variable});
}
