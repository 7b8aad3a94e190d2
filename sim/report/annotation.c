#include "report/annotation.h"

#include "report/short_names.h"
#include "report/source_lines.h"

#include <inttypes.h>

enum { CONTEXT_LINES = 3 };

/* Libraries have thousands of lines with no source. Those with this part of the misses are listed.
 */
enum { SLIGHT_LINE = 200 };

typedef struct {
    const json_t *row;
    const char *file;
    uint64_t number;
    uint64_t file_weight;
} counted_line;

typedef struct {
    const cs_profile *profile;
    uint64_t weight; /* of them all */
    const cs_metric *columns[CS_MAX_METRICS];
    size_t column_count;
    bool has_classes;
} margin;

static int compare_lines(const void *left, const void *right) {
    const counted_line *a = left;
    const counted_line *b = right;
    int order = cs_compare(b->file_weight, a->file_weight);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : cs_compare(a->number, b->number);
    order =
        order ? order : strcmp(cs_string_at(a->row, "library"), cs_string_at(b->row, "library"));
    return order ? order
                 : strcmp(cs_string_at(a->row, "function"), cs_string_at(b->row, "function"));
}

static counted_line *end_of_file(counted_line *first, const counted_line *end) {
    counted_line *line = first;
    while (line < end && strcmp(line->file, first->file) == 0) {
        line++;
    }
    return line;
}

/* The worst file first, and within it by number. */
static void sort_lines(const cs_profile *profile, counted_line *lines, size_t count) {
    qsort(lines, count, sizeof *lines, compare_lines);
    for (counted_line *first = lines, *end; first < lines + count; first = end) {
        uint64_t weight = 0;
        end = end_of_file(first, lines + count);
        for (const counted_line *line = first; line < end; line++) {
            weight += cs_profile_weight(profile, line->row);
        }
        for (counted_line *line = first; line < end; line++) {
            line->file_weight = weight;
        }
    }
    qsort(lines, count, sizeof *lines, compare_lines);
}

static margin margin_of(const cs_profile *profile, const json_t *rows) {
    margin shape = {profile};
    CS_EACH (row, rows) {
        shape.weight += cs_profile_weight(profile, row);
    }
    CS_EACH_METRIC (metric, profile) {
        shape.has_classes |= metric->role == CS_CLASS;
        if (metric->role == CS_VOLUME || metric->is_cache ||
            (metric->role == CS_COST && cs_metric_sum(rows, metric))) {
            shape.columns[shape.column_count++] = metric;
        }
    }
    return shape;
}

static const char *commonest_class(const cs_profile *profile, const json_t *row) {
    const char *name = "";
    uint64_t most = 0;
    CS_EACH_METRIC (metric, profile) {
        if (metric->role == CS_CLASS && cs_metric_in(row, metric) > most) {
            most = cs_metric_in(row, metric);
            name = metric->key;
        }
    }
    return name;
}

/* `row` is NULL for a line that is only context. */
static void add_line(const margin *shape, const json_t *row, const char *number, const char *text,
                     cs_table *table) {
    cs_table_end_row(table);
    for (size_t i = 0; i < shape->column_count; i++) {
        cs_table_cell(table, row ? cs_show_count(cs_metric_in(row, shape->columns[i])).text : "");
    }
    uint64_t weight = cs_profile_weight(shape->profile, row);
    cs_table_cell(table,
                  weight ? cs_string_of("%.1f%%", 100 * cs_ratio(weight, shape->weight)).text : "");
    if (shape->has_classes) {
        cs_table_cell(table, commonest_class(shape->profile, row));
    }
    cs_table_cell(table, number);
    cs_table_cell(table, text);
}

/* Adds the lines after `from` and before `to`, with a mark for those left out. Each bound is a line
 * that has counts, or lies outside the file. */
static void add_context(const margin *shape, const cs_source_lines *source, uint64_t from,
                        uint64_t to, cs_table *table) {
    uint64_t gap_start = from ? from + CONTEXT_LINES + 1 : 1;
    uint64_t gap_end = to > source->count ? to : to - cs_min(to, CONTEXT_LINES);
    for (uint64_t number = from + 1; number < to; number++) {
        if (number == gap_start && gap_end > gap_start + 1) {
            add_line(shape, NULL, "...", "", table);
            number = gap_end - 1;
        } else {
            add_line(shape, NULL, cs_string_of("%" PRIu64, number).text,
                     cs_show_source_line(cs_source_line(source, number)).text, table);
        }
    }
}

static bool is_slight(const margin *shape, const counted_line *line) {
    uint64_t weight = cs_profile_weight(shape->profile, line->row);
    return shape->profile->has_fetches && SLIGHT_LINE * weight <= shape->weight;
}

static cs_string show_function(const margin *shape, const json_t *row) {
    const char *function = cs_string_at(row, "function");
    if (!shape->profile->has_fetches) {
        return cs_string_of("%s", function);
    }
    return cs_string_of("%s in %s",
                        *function ? cs_shorten_name(function, CS_SHORT_NAME).text : "(no function)",
                        cs_shorten_library(cs_string_at(row, "library"), CS_SHORT_NAME).text);
}

static void write_file(const margin *shape, const cs_source_lines *source,
                       const counted_line *first, const counted_line *end, cs_text *out) {
    cs_table table = {0};
    cs_text_add(out, "\n-- ");
    cs_append_printable(out, *first->file ? first->file : "(no line)");
    cs_text_printf(out, ": %.1f%% of the %s\n", 100 * cs_ratio(first->file_weight, shape->weight),
                   cs_profile_weight_name(shape->profile));
    for (size_t i = 0; i < shape->column_count; i++) {
        cs_table_cell(&table, cs_brief_heading(shape->columns[i]));
    }
    cs_table_cells(&table, shape->has_classes ? "share|mostly|line" : "share|line");
    cs_table_cell(&table, source ? "source" : "function");
    uint64_t last = 0;
    for (const counted_line *line = first; line < end; line++) {
        if (!source && is_slight(shape, line)) {
            continue;
        }
        bool is_held = source && line->number && line->number <= source->count;
        cs_string text =
            is_held ? cs_show_source_line(cs_source_line(source, line->number))
                    : cs_string_of(source ? "(in %s)" : "%s", show_function(shape, line->row).text);
        if (source && line->number && last <= source->count) {
            add_context(shape, source, last, cs_min(line->number, source->count + 1), &table);
            last = line->number;
        }
        add_line(shape, line->row, line->number ? cs_string_of("%" PRIu64, line->number).text : "",
                 text.text, &table);
    }
    if (last && last < source->count) {
        add_context(shape, source, last, source->count + 1, &table);
    }
    cs_table_write(&table, CS_AS_TEXT, out);
}

static void write_files(const margin *shape, counted_line *lines, size_t count, cs_text *out,
                        cs_text *notes) {
    cs_sources sources = {shape->profile->symbols};
    size_t missing = 0;
    size_t slight_lines = 0;
    uint64_t slight_weight = 0;
    for (counted_line *first = lines, *end; first < lines + count; first = end) {
        const cs_source_lines *source = cs_source_of(&sources, first->file);
        end = end_of_file(first, lines + count);
        size_t listed = (size_t)(end - first);
        for (const counted_line *line = first; !source && line < end; line++) {
            if (is_slight(shape, line)) {
                listed--;
                slight_lines++;
                slight_weight += cs_profile_weight(shape->profile, line->row);
            }
        }
        if (listed) {
            write_file(shape, source, first, end, out);
        }
        if (listed && !source && *first->file) {
            cs_text_add(notes, missing++ ? ", " : "the trace holds no source for ");
            cs_append_printable(notes, first->file);
        }
    }
    if (slight_lines) {
        cs_text_printf(out, "\n-- %s with no source: %.1f%% of the %s\n",
                       cs_show_counted(slight_lines, "lesser line").text,
                       100 * cs_ratio(slight_weight, shape->weight),
                       cs_profile_weight_name(shape->profile));
    }
    cs_text_add(
        notes,
        missing ? "; it keeps only the program's own files, if they can be read as it is recorded\n"
                : "");
    out->failed |= sources.failed;
    cs_sources_free(&sources);
}

void cs_annotate(const cs_profile *profile, cs_text *out, cs_text *notes) {
    json_auto_t *rows = cs_profile_rows(profile, CS_BY_SOURCE);
    counted_line *lines = rows ? calloc(json_array_size(rows) + 1, sizeof *lines) : NULL;
    if (!lines) {
        out->failed = true;
        return;
    }
    margin shape = margin_of(profile, rows);
    size_t count = 0;
    bool has_numbers = false;
    CS_EACH (row, rows) {
        bool has_counts = false;
        for (size_t i = 0; i < shape.column_count; i++) {
            has_counts |= cs_metric_in(row, shape.columns[i]) > 0;
        }
        if (has_counts) {
            lines[count++] =
                (counted_line){row, cs_string_at(row, "file"), cs_count_at(row, "line")};
            has_numbers |= cs_count_at(row, "line") > 0;
        }
    }
    sort_lines(profile, lines, count);
    const cs_config *config = cs_machine_config(profile->machine);
    if (count) {
        cs_text_add(out, "\nThe source, with each line's misses under the name of each cache\n");
    }
    if (count && profile->has_fetches &&
        config->first[CS_DATA_SIDE] == config->first[CS_INSTRUCTION_SIDE]) {
        cs_text_printf(out, "Those of %s are parted into data and fetch\n",
                       cs_first_cache(config)->name);
    }
    write_files(&shape, lines, count, out, notes);
    if (!has_numbers) {
        cs_text_add(notes, count ? "no reference has a line of source; build the program with -g\n"
                                 : "there is no reference to annotate\n");
    }
    free(lines);
}
