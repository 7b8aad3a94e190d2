#include "report/site_totals.h"

typedef struct {
    const cs_site *site;
    cs_grouping grouping;
    bool parts_functions;
} member;

typedef struct {
    json_t *row;
    uint64_t misses, weight;
    size_t place; /* in the order of names */
} group;

static int compare_names(const member *a, const member *b) {
    if (a->grouping == CS_BY_VARIABLE) {
        return cs_compare(a->site->variable, b->site->variable);
    }
    int order = strcmp(a->site->file, b->site->file);
    order = order ? order : cs_compare(a->site->line, b->site->line);
    return order || a->site->line || !a->parts_functions
               ? order
               : strcmp(a->site->function, b->site->function);
}

static int compare_members(const void *left, const void *right) {
    const member *a = left;
    const member *b = right;
    return compare_names(a, b) ? compare_names(a, b) : (a->site > b->site) - (a->site < b->site);
}

static int compare_groups(const void *left, const void *right) {
    const group *a = left;
    const group *b = right;
    int order = cs_compare(b->misses, a->misses);
    order = order ? order : cs_compare(b->weight, a->weight);
    return order ? order : cs_compare(a->place, b->place);
}

static json_t *name_row(const cs_symbols *symbols, const member *first) {
    const cs_site *site = first->site;
    const cs_variable *variable = &symbols->variables[site->variable];
    if (first->grouping == CS_BY_VARIABLE) {
        cs_string place = cs_show_place(variable->file, variable->line);
        return CS_OBJECT({"name", cs_json_string(variable->name)},
                         {"storage", cs_json_string(variable->storage)},
                         {"declared", cs_json_text_or_null(place.text)});
    }
    return CS_OBJECT({"name", cs_json_string(cs_show_site(site).text)},
                     {"function", cs_json_string(site->function)},
                     {"file", cs_json_text_or_null(site->file)},
                     {"line", cs_json_count(site->line)});
}

json_t *cs_rank_sites(const cs_symbols *symbols, cs_grouping grouping,
                      const cs_site_counter *counter) {
    size_t sites = cs_min(counter->count, symbols->site_count);
    member *members = malloc((sites + 1) * sizeof *members);
    size_t *indices = malloc((sites + 1) * sizeof *indices);
    group *groups = malloc((sites + 1) * sizeof *groups);
    json_t *list = members && indices && groups ? json_array() : NULL;
    size_t used = 0;
    size_t count = 0;
    for (size_t i = 0; list && i < sites; i++) {
        if (counter->is_used(counter->context, i, grouping)) {
            members[used++] = (member){&symbols->sites[i], grouping, counter->parts_functions};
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
            groups[count] = (group){row, cs_count_at(row, "misses"), weight, count};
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

void cs_site_headings(cs_grouping grouping, cs_table *table) {
    cs_table_cells(table, grouping == CS_BY_VARIABLE ? "variable|where" : "source|function");
}

void cs_site_cells(const json_t *row, const char *suffix, cs_table *table) {
    const char *declared = cs_string_at(row, "declared");
    cs_table_end_row(table);
    cs_table_cell(table, cs_string_at(row, "name"));
    if (json_object_get(row, "storage")) {
        cs_table_printf(table, "%s%s%s", cs_string_at(row, "storage"), *declared ? ", " : "",
                        declared);
    } else {
        cs_table_printf(table, "%s%s", cs_string_at(row, "function"), suffix);
    }
}

void cs_tell_of_more(size_t shown, size_t rows, cs_text *out) {
    if (shown < rows) {
        cs_text_printf(out, "and %zu more, which --csv and --json list\n", rows - shown);
    }
}
