/* The tables of --by. As text, a recording with fetches gets one for its data and one for those. */
#include "report/report.h"
#include "report/short_names.h"

enum { MOST_ROWS_SHOWN = 20, MOST_FETCH_ROWS_SHOWN = 10 };
enum { SLIGHT_FETCHES = 20 }; /* a screen leaves them out if they have less than this part */

/* In characters. The two names of a row get what its counts leave, within these bounds. */
enum {
    USUAL_WIDTH = 80,
    LEAST_FOR_NAMES = 44,
    LEAST_ON_SCREEN = 32,
    MOST_FOR_NAMES = 200,
    GAP = 2
};

typedef struct {
    const cs_result *result;
    cs_grouping grouping;
    cs_table_style style;
    size_t columns;
    bool is_brief;
    bool has_fetches;
    unsigned counted; /* CS_HOLDS_ALL, or just one kind of reference */
    uint64_t all_misses;
    size_t widths[2]; /* of the names, if they are shortened */
} layout;

/* `cache` is NULL for a count that is not one of `misses_in`. */
static uint64_t count_in(const json_t *row, const char *key, const char *cache) {
    const json_t *value = json_object_get(row, key);
    return (uint64_t)json_integer_value(cache ? json_object_get(value, cache) : value);
}

static uint64_t misses_in(const layout *shape, const json_t *row, const char *key,
                          const char *cache) {
    uint64_t all = count_in(row, key, cache);
    uint64_t fetched = count_in(json_object_get(row, "of_fetches"), key, cache);
    return shape->counted == CS_HOLDS_ALL    ? all
           : shape->counted == CS_HOLDS_DATA ? all - fetched
                                             : fetched;
}

/* With no row, the cell is the heading. */
static void add_cell(const layout *shape, const json_t *row, const char *heading, uint64_t value,
                     cs_table *table) {
    if (!row) {
        cs_table_cell(table, heading);
    } else if (shape->style == CS_AS_CSV) {
        cs_table_printf(table, "%ju", (uintmax_t)value);
    } else {
        cs_table_count(table, value);
    }
}

static void add_count(const layout *shape, const json_t *row, const char *key, cs_table *table) {
    add_cell(shape, row, key, count_in(row, key, NULL), table);
}

static void add_level(const layout *shape, const json_t *row, const char *name, cs_table *table) {
    add_cell(shape, row, row ? "" : cs_string_of("%s misses", name).text,
             misses_in(shape, row, "misses_in", name), table);
}

static void add_levels(const layout *shape, const json_t *row, cs_table *table) {
    const cs_config *config = shape->result->config;
    for (const cs_cache_config *cache = config->caches;
         cache < config->caches + config->cache_count; cache++) {
        if (cache->level > config->caches->level) {
            add_level(shape, row, cache->name, table);
        }
    }
    unsigned wanted = shape->has_fetches ? shape->counted : CS_HOLDS_DATA;
    for (unsigned index = 0; index < config->vm.tlb_count; index++) {
        const cs_tlb_config *tlb = &config->vm.tlbs[index];
        if (wanted == CS_HOLDS_DATA ? cs_tlb_sees_data(&config->vm, tlb)
                                    : wanted == CS_HOLDS_ALL || tlb->holds != CS_HOLDS_DATA) {
            add_level(shape, row, tlb->name, table);
        }
    }
    if (config->vm.frames) {
        add_cell(shape, row, "page faults", misses_in(shape, row, "page_faults", NULL), table);
    }
}

static void add_counts(const layout *shape, const json_t *row, cs_table *table) {
    static const char *const headings[] = {[CS_HOLDS_DATA] = "data misses",
                                           [CS_HOLDS_INSTRUCTIONS] = "fetch misses",
                                           [CS_HOLDS_ALL] = "misses"};
    const cs_result *result = shape->result;
    bool is_classified = json_object_get(cs_cache_in(result, CS_ALL_CORES, 0), "conflict");
    bool may_share = result->cores > 1 && shape->counted != CS_HOLDS_INSTRUCTIONS;
    uint64_t misses = misses_in(shape, row, "misses", NULL);
    if (!shape->is_brief && shape->counted != CS_HOLDS_INSTRUCTIONS) {
        add_count(shape, row, "reads", table);
        add_count(shape, row, "writes", table);
    }
    if (!shape->is_brief && shape->has_fetches && shape->counted != CS_HOLDS_DATA) {
        add_count(shape, row, "fetches", table);
    }
    add_cell(shape, row, headings[shape->counted], misses, table);
    cs_table_cell(table, row ? cs_show_percent(misses, shape->all_misses).text : "share");
    if (shape->has_fetches && shape->counted == CS_HOLDS_ALL) {
        add_count(shape, row, "data_misses", table);
        add_count(shape, row, "fetch_misses", table);
    }
    for (unsigned kind = CS_COMPULSORY;
         is_classified && kind <= (may_share ? CS_FALSE_SHARING : CS_CONFLICT); kind++) {
        const char *key = cs_cache_counters[kind].name;
        add_cell(shape, row, key, misses_in(shape, row, key, NULL), table);
    }
    add_levels(shape, row, table);
}

/* A row's name if `column` is 0, and else where it is. */
static cs_string short_name(const layout *shape, const json_t *row, size_t column, size_t width) {
    cs_grouping grouping = shape->grouping;
    const char *declared = cs_string_at(row, "declared");
    if (column == 0) {
        return (grouping == CS_BY_SOURCE ? cs_shorten_place
                                         : cs_shorten_name)(cs_string_at(row, "name"), width);
    }
    if (cs_groups_code(grouping)) {
        return grouping == CS_BY_SOURCE ? cs_shorten_name(cs_string_at(row, "function"), width)
                                        : cs_shorten_library(cs_string_at(row, "library"), width);
    }
    cs_string where =
        cs_string_of("%s%s%s", cs_string_at(row, "storage"), *declared ? ", " : "", declared);
    return strlen(where.text) <= width ? where : cs_shorten_place(declared, width);
}

static void add_names(const layout *shape, const json_t *row, cs_table *table) {
    bool has_library = shape->has_fetches && shape->grouping == CS_BY_FUNCTION;
    bool is_alone = shape->grouping == CS_BY_LIBRARY && shape->style == CS_AS_TEXT;
    if (row && shape->widths[0]) {
        cs_table_end_row(table);
        for (size_t column = 0; column < (is_alone ? 1 : 2); column++) {
            cs_table_cell(table, short_name(shape, row, column, shape->widths[column]).text);
        }
    } else if (row && has_library) {
        cs_table_end_row(table);
        cs_table_cell(table, cs_string_at(row, "name"));
        cs_table_cell(table, cs_string_at(row, "library"));
    } else if (row) {
        cs_site_cells(row, "", table);
    } else if (has_library || is_alone) {
        cs_table_cells(table, is_alone ? "library" : "function|library");
    } else {
        cs_site_headings(shape->grouping, table);
    }
}

static size_t width_of_counts(const layout *shape, const json_t *rows, size_t shown) {
    cs_table table = {0};
    cs_auto_text text = {0};
    for (size_t i = 0; i <= shown; i++) {
        add_counts(shape, i ? json_array_get(rows, i - 1) : NULL, &table);
        cs_table_end_row(&table);
    }
    cs_table_write(&table, CS_AS_TEXT, &text);
    return strcspn(cs_text_string(&text), "\n");
}

/* A column that needs less than its part leaves the rest to the other. */
static void fit_names(layout *shape, const json_t *rows, size_t shown) {
    size_t taken = width_of_counts(shape, rows, shown) + GAP + GAP;
    size_t room = cs_max(cs_min(shape->columns - cs_min(taken, shape->columns), MOST_FOR_NAMES),
                         shape->is_brief ? LEAST_ON_SCREEN : LEAST_FOR_NAMES);
    size_t needs[2] = {strlen("variable"), strlen("function")};
    for (size_t i = 0; i < shown; i++) {
        for (size_t column = 0; column < 2; column++) {
            cs_string name = short_name(shape, json_array_get(rows, i), column, room);
            needs[column] = cs_max(needs[column], strlen(name.text));
        }
    }
    size_t part = shape->grouping == CS_BY_SOURCE ? 2 * room / 5 : room / 3;
    shape->widths[1] = cs_min(needs[1], cs_max(part, room - cs_min(room, needs[0])));
    shape->widths[0] = room - shape->widths[1];
}

/* The rows must be in the order of the misses that the table counts. */
static void write_rows(layout shape, const json_t *ranked, size_t most, cs_text *out) {
    const char *volume = shape.counted == CS_HOLDS_DATA ? "data_references" : "fetches";
    json_auto_t *rows = json_array();
    CS_EACH (row, ranked) {
        shape.all_misses += misses_in(&shape, row, "misses", NULL);
        if (shape.counted == CS_HOLDS_ALL || count_in(row, volume, NULL)) {
            cs_json_add(&rows, json_incref(row));
        }
    }
    size_t shown = cs_min(json_array_size(rows), most);
    while (shape.is_brief && shown > 1 &&
           1000 * misses_in(&shape, json_array_get(rows, shown - 1), "misses", NULL) <
               shape.all_misses) {
        shown--;
    }
    if (shape.counted != CS_HOLDS_ALL) {
        fit_names(&shape, rows, shown);
    }
    cs_table table = {0};
    for (size_t i = 0; i <= shown; i++) {
        const json_t *row = i ? json_array_get(rows, i - 1) : NULL;
        add_names(&shape, row, &table);
        add_counts(&shape, row, &table);
    }
    cs_table_write(&table, shape.style, out);
    cs_tell_of_more(shown, shape.is_brief ? shown : json_array_size(rows), out);
    out->failed |= !rows || !ranked;
}

static uint64_t sum_of(const json_t *rows, const char *key) {
    uint64_t sum = 0;
    CS_EACH (row, rows) {
        sum += count_in(row, key, NULL);
    }
    return sum;
}

static void write_first_table(layout shape, const json_t *rows, cs_text *out) {
    shape.has_fetches = json_object_get(json_array_get(rows, 0), "fetches");
    shape.counted = shape.has_fetches && shape.style == CS_AS_TEXT ? CS_HOLDS_DATA : CS_HOLDS_ALL;
    write_rows(shape, rows, shape.style == CS_AS_CSV ? SIZE_MAX : MOST_ROWS_SHOWN, out);
}

static void write_fetches(layout shape, const json_t *rows, cs_text *out) {
    json_auto_t *ranked = cs_rank_rows(rows, "fetch_misses");
    shape.has_fetches = true;
    shape.counted = CS_HOLDS_INSTRUCTIONS;
    write_rows(shape, ranked, MOST_FETCH_ROWS_SHOWN, out);
}

void cs_by_text(const cs_result *result, cs_grouping grouping, cs_table_style style, cs_text *out) {
    const json_t *rows = cs_rows_by(result->tree, grouping);
    layout shape = {result, grouping, style, USUAL_WIDTH};
    write_first_table(shape, rows, out);
    if (style == CS_AS_TEXT && sum_of(rows, "fetches")) {
        cs_text_add(out, "\n");
        write_fetches(shape, rows, out);
    }
}

void cs_by_summary(const cs_result *result, cs_grouping grouping, size_t columns, cs_text *out) {
    write_first_table((layout){result, grouping, CS_AS_TEXT, columns, true},
                      cs_rows_by(result->tree, grouping), out);
}

bool cs_by_fetch_summary(const cs_result *result, cs_grouping grouping, size_t columns,
                         cs_text *out) {
    const json_t *rows = cs_rows_by(result->tree, grouping);
    bool matters = SLIGHT_FETCHES * sum_of(rows, "fetch_misses") > sum_of(rows, "misses");
    if (matters) {
        write_fetches((layout){result, grouping, CS_AS_TEXT, columns, true}, rows, out);
    }
    return matters;
}
