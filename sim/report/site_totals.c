#include "report/site_totals.h"

#include "base/span.h"

const char *const cs_grouping_names[] = {"variable", "source",  "function",
                                         "field",    "library", NULL};

typedef struct {
    const cs_site *site;
    cs_grouping grouping;
    bool parts_functions, has_libraries;
} member;

typedef struct {
    json_t *row;
    uint64_t misses, weight;
    size_t place; /* in the order of names */
} group;

/* Equal names mostly share their bytes, and may be long. */
static int compare_words(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a, b);
}

static int compare_functions(const member *a, const member *b) {
    int order = a->has_libraries ? compare_words(a->site->library, b->site->library) : 0;
    return order ? order : compare_words(a->site->function, b->site->function);
}

static int compare_names(const member *a, const member *b) {
    if (!cs_groups_code(a->grouping)) {
        int order = cs_compare(a->site->variable, b->site->variable);
        return order || a->grouping == CS_BY_VARIABLE
                   ? order
                   : strcmp(a->site->field.name, b->site->field.name);
    }
    if (a->grouping == CS_BY_LIBRARY) {
        return compare_words(a->site->library, b->site->library);
    }
    /* A symbol's code has lines of every file that was inlined into it. */
    bool is_symbol = a->has_libraries && a->grouping == CS_BY_FUNCTION;
    int order = is_symbol ? 0 : compare_words(a->site->file, b->site->file);
    if (a->grouping == CS_BY_FUNCTION) {
        return order ? order : compare_functions(a, b);
    }
    order = order ? order : cs_compare(a->site->line, b->site->line);
    bool is_parted = a->grouping == CS_BY_POSITION || (a->parts_functions && !a->site->line);
    return order || !is_parted ? order : compare_functions(a, b);
}

static int compare_members(const void *left, const void *right) {
    const member *a = left;
    const member *b = right;
    int order = compare_names(a, b);
    return order ? order : (a->site > b->site) - (a->site < b->site);
}

static int compare_groups(const void *left, const void *right) {
    const group *a = left;
    const group *b = right;
    int order = cs_compare(b->misses, a->misses);
    order = order ? order : cs_compare(b->weight, a->weight);
    return order ? order : cs_compare(a->place, b->place);
}

static json_t *name_data(const cs_symbols *symbols, uint64_t index, const char *field) {
    const cs_variable *variable = &symbols->variables[index];
    cs_text name = {0};
    cs_text_printf(&name, "%s%s%s", variable->name, *field ? "." : "", field);
    cs_string place = cs_show_place(variable->file, variable->line);
    return CS_OBJECT(
        {"name", cs_json_take_text(&name)}, {"storage", cs_json_string(variable->storage)},
        {"declared", cs_json_text_or_null(place.text)}, {"index", cs_json_count(index)});
}

/* "(no line)", or "(no line in libc.so.6)". */
static json_t *name_unknown(const char *what, const member *first) {
    const char *library = first->has_libraries ? first->site->library : "";
    return cs_json_string(cs_string_of("(no %s%s%s)", what, *library ? " in " : "", library).text);
}

static json_t *name_code(const member *first) {
    const cs_site *site = first->site;
    if (first->grouping == CS_BY_FUNCTION) {
        return CS_OBJECT({"name", *site->function ? cs_json_string(site->function)
                                                  : name_unknown("function", first)},
                         {"file", cs_json_text_or_null(site->file)});
    }
    return CS_OBJECT({"name", *site->file ? cs_json_string(cs_show_site(site).text)
                                          : name_unknown("line", first)},
                     {"function", cs_json_string(site->function)},
                     {"file", cs_json_text_or_null(site->file)},
                     {"line", cs_json_count(site->line)});
}

static json_t *name_row(const cs_symbols *symbols, const member *first) {
    const cs_site *site = first->site;
    if (first->grouping == CS_BY_VARIABLE) {
        return name_data(symbols, site->variable, "");
    }
    if (first->grouping == CS_BY_FIELD) {
        json_t *row = name_data(symbols, site->variable, site->field.name);
        return CS_SET(&row, {"variable", cs_json_string(symbols->variables[site->variable].name)},
                      {"field", cs_json_text_or_null(site->field.name)});
    }
    if (first->grouping == CS_BY_LIBRARY) {
        return CS_OBJECT({"name", cs_json_string(*site->library ? site->library : "(no library)")});
    }
    json_t *row = name_code(first);
    return CS_SET(&row,
                  {first->has_libraries ? "library" : NULL, cs_json_text_or_null(site->library)});
}

json_t *cs_rank_sites(const cs_symbols *symbols, cs_grouping grouping,
                      const cs_site_counter *counter) {
    size_t sites = cs_min(counter->count, symbols->site_count);
    member *members = malloc((sites + 1) * sizeof *members);
    size_t *indices = malloc((sites + 1) * sizeof *indices);
    group *groups = malloc((sites + 1) * sizeof *groups);
    json_t *list = members && indices && groups ? json_array() : NULL;
    bool has_libraries = cs_is_binary_recording(symbols);
    size_t used = 0;
    size_t count = 0;
    for (size_t i = 0; list && i < sites; i++) {
        if (counter->is_used(counter->context, i, grouping)) {
            members[used++] =
                (member){&symbols->sites[i], grouping, counter->parts_functions, has_libraries};
        }
    }
    if (list) {
        qsort(members, used, sizeof *members, compare_members);
        for (size_t first = 0, size = 0; first < used; first += size, count++) {
            for (size = 0;
                 first + size < used && !compare_names(&members[first], &members[first + size]);
                 size++) {
                indices[size] = (size_t)(members[first + size].site - symbols->sites);
            }
            json_t *row = name_row(symbols, &members[first]);
            uint64_t weight = counter->add_counts(counter->context, indices, size, &row);
            uint64_t misses = cs_count_at(row, "misses") - cs_count_at(row, "fetch_misses");
            groups[count] = (group){row, misses, weight, count};
        }
        qsort(groups, count, sizeof *groups, compare_groups);
    }
    for (size_t i = 0; i < count; i++) {
        cs_json_add(&list, groups[i].row);
    }
    free(members);
    free(indices);
    free(groups);
    return list;
}

json_t *cs_rank_rows(const json_t *rows, const char *key) {
    size_t count = json_array_size(rows);
    group *groups = rows ? malloc((count + 1) * sizeof *groups) : NULL;
    if (!groups) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_array_get(rows, i);
        groups[i] = (group){row, cs_count_at(row, key), .place = i};
    }
    qsort(groups, count, sizeof *groups, compare_groups);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        cs_json_add(&list, json_incref(groups[i].row));
    }
    free(groups);
    return list;
}

bool cs_has_grouping(const cs_groupings *groupings, cs_grouping grouping) {
    bool found = false;
    for (size_t i = 0; i < groupings->count; i++) {
        found |= groupings->each[i] == grouping;
    }
    return found;
}

void cs_add_grouping(json_t **run, const cs_groupings *asked, size_t index, json_t *rows) {
    if (index == 0) {
        cs_json_set(run, "by", json_incref(rows));
    }
    if (asked->count > 1) {
        json_t *all = index ? json_incref(json_object_get(*run, "groupings")) : json_object();
        cs_json_set(&all, cs_grouping_names[asked->each[index]], json_incref(rows));
        cs_json_set(run, "groupings", all);
    }
    json_decref(rows);
}

const json_t *cs_rows_by(const json_t *run, cs_grouping grouping) {
    const json_t *all = json_object_get(run, "groupings");
    return all ? json_object_get(all, cs_grouping_names[grouping]) : json_object_get(run, "by");
}

static const char *const headings[] = {[CS_BY_VARIABLE] = "variable|where",
                                       [CS_BY_SOURCE] = "source|function",
                                       [CS_BY_FUNCTION] = "function|file",
                                       [CS_BY_FIELD] = "field|where",
                                       [CS_BY_LIBRARY] = "library|where"};

void cs_join_csv(const cs_groupings *asked, size_t index, const cs_text *csv, cs_text *out) {
    cs_grouping grouping = asked->each[index];
    out->failed |= csv->failed;
    CS_EACH_LINE (line, cs_text_string(csv)) {
        if (asked->count == 1) {
            cs_text_printf(out, "%.*s\n", CS_SPAN_ARGUMENTS(line));
        } else if (line.at != csv->bytes) {
            cs_text_printf(out, "%s,%.*s\n", cs_grouping_names[grouping], CS_SPAN_ARGUMENTS(line));
        } else if (index == 0 && !csv->failed) {
            line.at = strchr(strchr(line.at, ',') + 1, ',');
            cs_text_printf(out, "by,name,where%.*s\n", CS_SPAN_ARGUMENTS(line));
        }
    }
}

void cs_site_headings(cs_grouping grouping, cs_table *table) {
    cs_table_cells(table, headings[grouping]);
}

void cs_site_cells(const json_t *row, const char *suffix, cs_table *table) {
    const char *declared = cs_string_at(row, "declared");
    cs_table_end_row(table);
    cs_table_cell(table, cs_string_at(row, "name"));
    if (json_object_get(row, "storage")) {
        cs_table_printf(table, "%s%s%s", cs_string_at(row, "storage"), *declared ? ", " : "",
                        declared);
    } else if (json_object_get(row, "function")) {
        cs_table_printf(table, "%s%s", cs_string_at(row, "function"), suffix);
    } else {
        cs_table_cell(table, cs_string_at(row, "file"));
    }
}

void cs_tell_of_more(size_t shown, size_t rows, cs_text *out) {
    if (shown < rows) {
        cs_text_printf(out, "and %zu more, which --csv and --json list\n", rows - shown);
    }
}
