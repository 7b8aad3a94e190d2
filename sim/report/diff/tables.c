/* A diff's tables, as text and as CSV. */
#include "report/diff/diff.h"
#include "report/short_names.h"

enum { MOST_ROWS_SHOWN = 20, FEWEST_ROWS_SHOWN = 3, LINES_ROUND_A_TABLE = 2, LEAST_SOURCE = 20 };
enum { NAME_WIDTH = 30, PLACE_WIDTH = 24, LIBRARY_WIDTH = 15 };

static void add_signed(cs_table *table, int64_t change) {
    cs_table_printf(table, "%s%s",
                    change < 0   ? "-"
                    : change > 0 ? "+"
                                 : "",
                    cs_show_count((uint64_t)llabs(change)).text);
}

static void add_total(const cs_diff *diff, const cs_metric *metric, cs_table *table) {
    uint64_t old = cs_count_in(diff->tree, CS_OLD, metric);
    uint64_t new = cs_count_in(diff->tree, CS_NEW, metric);
    cs_string change = cs_show_change(old, new);
    cs_table_end_row(table);
    cs_table_printf(table, "%s%s", metric->role == CS_CLASS ? "  " : "", metric->heading);
    cs_table_count(table, old);
    cs_table_count(table, new);
    add_signed(table, cs_change_in(diff->tree, metric));
    const char *sign = new < old ? "-" : cs_ends_with(change.text, "%") ? "+" : "";
    cs_table_cell(table, new == old ? "" : cs_string_of("%s%s", sign, change.text).text);
}

static bool is_counted(const cs_diff *diff, const cs_metric *metric) {
    return cs_count_in(diff->tree, CS_OLD, metric) || cs_count_in(diff->tree, CS_NEW, metric);
}

/* The classes go under the first level, whose misses they part. True if it left any out. */
static bool write_totals(const cs_diff *diff, bool is_brief, cs_text *out) {
    cs_table table = cs_table_new("|old|new|change|");
    bool is_cut = false;
    table.right_from = 1;
    CS_EACH_METRIC (metric, diff->profile) {
        if (metric->is_cache || metric->has_classes ||
            (metric->role <= CS_COST && is_counted(diff, metric))) {
            add_total(diff, metric, &table);
        }
        CS_EACH_METRIC (part, diff->profile) {
            if (!metric->has_classes || part->role != CS_CLASS || !is_counted(diff, part)) {
                continue;
            }
            if (is_brief && !cs_is_notable(diff, part, cs_change_in(diff->tree, part))) {
                is_cut = true;
            } else {
                add_total(diff, part, &table);
            }
        }
    }
    if (is_counted(diff, &cs_cycles_metric)) {
        add_total(diff, &cs_cycles_metric, &table);
    }
    cs_table_paragraph(&table, out);
    return is_cut;
}

/* Where a variable is declared, or a function's library or file; for a line, its place. */
static cs_string show_where(const json_t *side, cs_grouping grouping) {
    const char *declared = cs_string_at(side, "declared");
    if (grouping == CS_BY_FUNCTION && json_object_get(side, "library")) {
        return cs_string_of("%s", cs_string_at(side, "library"));
    }
    if (cs_groups_code(grouping)) {
        return cs_string_of("%s", cs_string_at(side, grouping == CS_BY_SOURCE ? "name" : "file"));
    }
    return cs_string_of("%s%s%s", cs_string_at(side, "storage"), *declared ? ", " : "", declared);
}

static const json_t *latest_side(const json_t *row) {
    return cs_version_of(row, cs_version_of(row, CS_NEW) ? CS_NEW : CS_OLD);
}

static bool has_changed(const cs_diff *diff, const json_t *row, bool only_notably) {
    bool found = false;
    CS_EACH_METRIC (metric, diff->profile) {
        int64_t change = cs_change_in(row, metric);
        found |= only_notably ? metric->role == CS_COST && cs_is_notable(diff, metric, change)
                              : metric->role <= CS_COST && change;
    }
    return found;
}

typedef struct {
    cs_grouping grouping;
    bool is_brief, has_long_names;
    const cs_metric *lead;
    const cs_metric *others[CS_MAX_METRICS]; /* of which only the change is shown */
    size_t other_count;
} layout;

/* A screen has room only for the costs that tell what the leading one does not. */
static layout layout_of(const cs_diff *diff, cs_grouping grouping, bool is_brief) {
    const json_t *rows = cs_rows_by(diff->tree, grouping);
    layout shape = {grouping, is_brief, diff->has_long_names, cs_leading_cost(diff, rows)};
    CS_EACH_METRIC (metric, diff->profile) {
        bool is_shown = false;
        CS_EACH (row, metric != shape.lead && metric->role <= CS_COST ? rows : NULL) {
            int64_t change = cs_change_in(row, metric);
            is_shown |=
                is_brief ? metric->role == CS_COST && cs_is_notable(diff, metric, change) &&
                               cs_is_notable(diff, metric, change - cs_change_in(row, shape.lead))
                         : change != 0;
        }
        if (is_shown) {
            shape.others[shape.other_count++] = metric;
        }
    }
    return shape;
}

static void add_headings(const layout *shape, cs_table *table) {
    bool is_source = shape->grouping == CS_BY_SOURCE;
    const char *lead = cs_brief_heading(shape->lead);
    cs_table_cell(table, is_source ? "line" : cs_grouping_names[shape->grouping]);
    if (is_source ? !shape->is_brief : shape->grouping != CS_BY_LIBRARY) {
        cs_table_cell(table, is_source ? "was" : "where");
    }
    cs_table_printf(table, "old %s", lead);
    cs_table_printf(table, "new %s", lead);
    cs_table_cell(table, "change");
    for (size_t i = 0; i < shape->other_count; i++) {
        cs_table_printf(table, "%s change", cs_brief_heading(shape->others[i]));
    }
    if (is_source) {
        cs_table_cell(table, "source");
    }
}

/* The names of a binary recording may be of any length. */
static void add_name(const layout *shape, const char *name,
                     cs_string (*shorten)(const char *name, size_t width), size_t width,
                     cs_table *table) {
    cs_table_cell(table, shape->has_long_names ? shorten(name, width).text : name);
}

static void add_names(const layout *shape, const json_t *row, cs_table *table) {
    const json_t *latest = latest_side(row);
    const char *name = cs_string_at(row, "name");
    if (shape->grouping == CS_BY_SOURCE && shape->is_brief) {
        add_name(shape, cs_base_name(name), cs_shorten_place, PLACE_WIDTH, table);
    } else if (shape->grouping == CS_BY_SOURCE) {
        add_name(shape, cs_version_of(row, CS_NEW) ? name : "-", cs_shorten_place, PLACE_WIDTH,
                 table);
        add_name(shape, cs_version_of(row, CS_OLD) ? cs_string_at(row, "old.name") : "-",
                 cs_shorten_place, PLACE_WIDTH, table);
    } else {
        add_name(shape, name, cs_shorten_name, NAME_WIDTH, table);
    }
    if (shape->grouping == CS_BY_FUNCTION) {
        add_name(shape, show_where(latest, shape->grouping).text, cs_shorten_library, LIBRARY_WIDTH,
                 table);
    } else if (!cs_groups_code(shape->grouping)) {
        cs_table_cell(table, shape->is_brief ? cs_string_at(latest, "storage")
                                             : show_where(latest, shape->grouping).text);
    }
}

static void add_row(const layout *shape, const json_t *row, cs_table *table) {
    const json_t *latest = latest_side(row);
    cs_table_end_row(table);
    add_names(shape, row, table);
    for (unsigned version = 0; version < CS_VERSIONS; version++) {
        cs_table_cell(table, cs_version_of(row, version)
                                 ? cs_show_count(cs_count_in(row, version, shape->lead)).text
                                 : "-");
    }
    add_signed(table, cs_change_in(row, shape->lead));
    for (size_t i = 0; i < shape->other_count; i++) {
        add_signed(table, cs_change_in(row, shape->others[i]));
    }
    if (shape->grouping == CS_BY_SOURCE) {
        const char *text = cs_string_at(latest, "text");
        const char *function = cs_string_at(latest, "function");
        cs_string within = shape->has_long_names ? cs_shorten_name(function, NAME_WIDTH)
                                                 : cs_string_of("%s", function);
        bool is_unknown = shape->has_long_names && !*function;
        cs_table_cell(table,
                      *text || is_unknown ? text : cs_string_of("(in %s)", within.text).text);
    }
}

/* Cuts the last column short, if that leaves enough of it. */
static void append_clipped(const cs_text *table, size_t columns, cs_text *out) {
    size_t heading = strcspn(cs_text_string(table), "\n");
    bool has_room = heading + LEAST_SOURCE <= columns + strlen("source");
    CS_EACH_LINE (line, cs_text_string(table)) {
        const char *cut = line.at;
        size_t width = 0;
        for (const char *at = line.at; at < line.end; at++) {
            width += (*at & 0xC0) != 0x80;
            cut = width + strlen("...") <= columns ? at + 1 : cut;
        }
        bool is_cut = has_room && width > columns;
        cs_text_append(out, line.at, (size_t)((is_cut ? cut : line.end) - line.at));
        cs_text_add(out, is_cut ? "...\n" : "\n");
    }
    out->failed |= table->failed;
}

/* `columns` is 0 but on a screen. True if it left out a row that changed. */
static bool write_rows(const cs_diff *diff, cs_grouping grouping, size_t columns, size_t most,
                       cs_text *out) {
    layout shape = layout_of(diff, grouping, columns > 0);
    cs_table table = {0};
    size_t shown = 0;
    size_t changed = 0;
    add_headings(&shape, &table);
    CS_EACH (row, cs_rows_by(diff->tree, grouping)) {
        bool is_changed = has_changed(diff, row, false);
        changed += is_changed;
        if (is_changed && shown < most && (!columns || !shown || has_changed(diff, row, true))) {
            add_row(&shape, row, &table);
            shown++;
        }
    }
    cs_auto_text text = {0};
    cs_table_write(&table, CS_AS_TEXT, &text);
    if (!changed) {
        cs_text_printf(out, "\nNo %s changed.\n",
                       grouping == CS_BY_SOURCE
                           ? "line's counts"
                           : cs_string_of("%s's counts", cs_grouping_names[grouping]).text);
    } else {
        cs_text_add(out, "\n");
        append_clipped(&text, grouping == CS_BY_SOURCE ? columns : 0, out);
    }
    if (!columns) {
        cs_tell_of_more(shown, changed, out);
    }
    return shown < changed;
}

bool cs_diff_text(const cs_diff *diff, size_t columns, size_t rows, cs_text *out) {
    size_t start = out->length;
    bool is_cut = write_totals(diff, columns > 0, out);
    for (size_t i = 0; i < diff->groupings.count; i++) {
        size_t used = cs_span_count(cs_span_of(cs_text_string(out) + start), '\n');
        size_t room = (rows - cs_min(rows, used)) / (diff->groupings.count - i);
        size_t most = cs_max(room, FEWEST_ROWS_SHOWN + LINES_ROUND_A_TABLE) - LINES_ROUND_A_TABLE;
        is_cut |= write_rows(diff, diff->groupings.each[i], columns,
                             columns ? most : MOST_ROWS_SHOWN, out);
    }
    return is_cut;
}

/* With no row, the cells are headings. A version that lacks the row, or the count, has none. */
static void add_csv_counts(const json_t *row, const cs_metric *metric, cs_table *table) {
    static const char *const parts[] = {"old", "new", "change"};
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++) {
        const json_t *part = json_object_get(row, parts[i]);
        if (row) {
            part = metric->is_cache ? json_object_get(part, "misses_in") : part;
            cs_table_value(table, json_object_get(part, metric->key));
        } else {
            cs_table_printf(table, "%s %s", parts[i],
                            metric->is_cache ? metric->heading : metric->key);
        }
    }
}

static void add_csv_row(const cs_diff *diff, const json_t *row, cs_table *table) {
    CS_EACH_METRIC (metric, diff->profile) {
        add_csv_counts(row, metric, table);
    }
    if (!diff->profile->gpu) {
        add_csv_counts(row, &cs_cycles_metric, table);
    }
    cs_table_end_row(table);
}

void cs_diff_csv(const cs_diff *diff, cs_text *out) {
    cs_table table = cs_table_new("by|name|old where|new where|text");
    add_csv_row(diff, NULL, &table);
    cs_table_cells(&table, "total||||");
    add_csv_row(diff, diff->tree, &table);
    for (size_t i = 0; i < diff->groupings.count; i++) {
        cs_grouping grouping = diff->groupings.each[i];
        CS_EACH (row, cs_rows_by(diff->tree, grouping)) {
            cs_table_cell(&table, cs_grouping_names[grouping]);
            cs_table_cell(&table, cs_string_at(row, "name"));
            cs_table_cell(&table, show_where(cs_version_of(row, CS_OLD), grouping).text);
            cs_table_cell(&table, show_where(cs_version_of(row, CS_NEW), grouping).text);
            cs_table_cell(&table, cs_string_at(latest_side(row), "text"));
            add_csv_row(diff, row, &table);
        }
    }
    cs_table_write(&table, CS_AS_CSV, out);
}
