/* The results of a sweep, as a person reads them. */
#include "report/report.h"
#include "report/sweep/results.h"

typedef enum { PLAIN, SIZE, ACCESSES, MISS_RATE } measure_form;

enum {
    DETAIL = 1,    /* only a side-by-side comparison has room for it */
    IF_ANY = 2,    /* left out if it is 0 everywhere */
    MULTICORE = 4, /* left out if every machine has one core */
    DESIGN = 8,    /* it is in the cache's config, not its counts */
};

/* A list of these ends with a NULL heading. */
typedef struct {
    const char *heading, *path;
    unsigned flags;
    measure_form form;
} measure;

static const measure cache_measures[] = {
    {"size", "size", DETAIL | DESIGN, SIZE},
    {"line", "line", DETAIL | DESIGN, SIZE},
    {"entries", "entries", DETAIL | DESIGN},
    {"ways", "ways", DETAIL | DESIGN},
    {"replacement", "replacement", DETAIL | DESIGN},
    {"write", "write", DETAIL | DESIGN},
    {"latency", "latency", DETAIL | DESIGN},
    {"accesses", "hits", 0, ACCESSES},
    {"misses", "misses"},
    {"miss rate", "misses", 0, MISS_RATE},
    {"per 1000 instr.", "mpki"},
    {"compulsory", "compulsory"},
    {"capacity", "capacity"},
    {"conflict", "conflict"},
    {"true sharing", "true_sharing", MULTICORE},
    {"false sharing", "false_sharing", MULTICORE},
    {"evictions", "evictions", DETAIL},
    {"write-backs", "writebacks"},
    {"back-invalidations", "back_invalidations", DETAIL | IF_ANY},
    {"victim hits", "victim_hits", IF_ANY},
    {"stream hits", "stream_hits", IF_ANY},
    {"prefetches", "prefetches", IF_ANY},
    {"of them used", "prefetches_used", IF_ANY},
    {"upgrades", "upgrades", DETAIL | MULTICORE | IF_ANY},
    {"invalidations", "invalidations", IF_ANY},
    {"updates", "bus_upd", MULTICORE | IF_ANY},
    {"transfers", "transfers", DETAIL | IF_ANY},
    {0},
};

static const measure machine_measures[] = {
    {"cores", "config.cores", DETAIL | MULTICORE},
    {"protocol", "config.coherence.protocol", DETAIL | MULTICORE},
    {"references", "references", DETAIL},
    {"bus transactions", "bus.transactions", MULTICORE},
    {"messages", "directory.messages"},
    {"page faults", "virtual.page_faults"},
    {"page writes", "virtual.page_writes", IF_ANY},
    {"memory reads", "memory.reads", DETAIL},
    {"memory writes", "memory.writes", DETAIL},
    {"cycles", "cycles", DETAIL},
    {"AMAT", "amat"},
    {"check", "check.passed"},
    {0},
};

/* The runs on one trace. */
typedef struct {
    const json_t *runs;
    size_t first, end;
    bool side_by_side, multicore;
} section;

/* The object that a measure's path starts from; `cache` is NULL for the whole machine. */
static const json_t *subject_of(const json_t *run, const char *cache, const measure *what) {
    if (!cache || !(what->flags & DESIGN)) {
        return cache ? cs_cache_or_tlb(run, cache) : run;
    }
    bool is_cache = json_object_get(json_object_get(run, "caches"), cache);
    const json_t *designs = cs_json_at(run, is_cache ? "config.caches" : "config.virtual.tlbs");
    CS_EACH (design, designs) {
        if (strcmp(cs_string_at(design, "name"), cache) == 0) {
            return design;
        }
    }
    return NULL;
}

static void add_cell(cs_table *table, const json_t *run, const char *cache, const measure *what) {
    const json_t *subject = subject_of(run, cache, what);
    const json_t *value = cs_json_at(subject, what->path);
    uint64_t count = (uint64_t)json_integer_value(value);
    uint64_t accesses = cs_count_at(subject, "hits") + cs_count_at(subject, "misses");
    if (!value) {
        cs_table_cell(table, "-");
    } else if (json_is_string(value)) {
        cs_table_cell(table, json_string_value(value));
    } else if (json_is_boolean(value)) {
        cs_table_cell(table, json_is_true(value) ? "passed" : "FAILED");
    } else if (json_is_real(value)) {
        cs_table_printf(table, "%.2f", json_real_value(value));
    } else if (what->form == SIZE) {
        cs_table_cell(table, cs_show_size(count).text);
    } else if (what->form == MISS_RATE) {
        cs_table_cell(table, cs_show_percent(count, accesses).text);
    } else {
        cs_table_count(table, what->form == ACCESSES ? accesses : count);
    }
}

static bool is_shown(const section *part, const char *cache, const measure *what) {
    if ((what->flags & DETAIL && !part->side_by_side) ||
        (what->flags & MULTICORE && !part->multicore)) {
        return false;
    }
    for (size_t i = part->first; i < part->end; i++) {
        const json_t *subject = subject_of(json_array_get(part->runs, i), cache, what);
        if (what->flags & IF_ANY ? cs_count_at(subject, what->path) != 0
                                 : cs_json_at(subject, what->path) != NULL) {
            return true;
        }
    }
    return false;
}

static void add_compared_rows(const section *part, const char *cache, cs_table *table) {
    const char *label = cache ? cache : "Machine";
    for (const measure *what = cache ? cache_measures : machine_measures; what->heading; what++) {
        if (is_shown(part, cache, what)) {
            cs_table_cell(table, label);
            cs_table_cell(table, what->heading);
            for (size_t i = part->first; i < part->end; i++) {
                add_cell(table, json_array_get(part->runs, i), cache, what);
            }
            cs_table_end_row(table);
            label = "";
        }
    }
}

/* The keys of `caches` are the names of the caches that any of the runs has. */
static void add_comparison(const section *part, json_t *caches, cs_table *table) {
    const char *cache;
    json_t *counts;
    table->right_from = 2;
    cs_table_cells(table, "|");
    for (size_t i = part->first; i < part->end; i++) {
        cs_table_cell(table, cs_string_at(json_array_get(part->runs, i), "set." CS_CONFIG_KEY));
    }
    cs_table_end_row(table);
    json_object_foreach(caches, cache, counts) {
        add_compared_rows(part, cache, table);
        cs_table_end_row(table);
    }
    add_compared_rows(part, NULL, table);
}

typedef struct {
    bool names_caches;
    size_t count, for_cache; /* the measures of a cache come first */
    const measure *measures[CS_COUNT_OF(cache_measures) + CS_COUNT_OF(machine_measures)];
} layout;

static layout choose_layout(const section *part, json_t *caches) {
    layout chosen = {.names_caches = json_object_size(caches) > 1};
    for (const measure *what = cache_measures; what->heading; what++) {
        const char *cache;
        json_t *counts;
        bool shown = false;
        json_object_foreach(caches, cache, counts) {
            shown |= is_shown(part, cache, what);
        }
        chosen.measures[chosen.count] = what;
        chosen.count += shown;
    }
    chosen.for_cache = chosen.count;
    for (const measure *what = machine_measures; what->heading; what++) {
        chosen.measures[chosen.count] = what;
        chosen.count += is_shown(part, NULL, what);
    }
    return chosen;
}

/* What concerns the whole machine goes on the row of its first cache. */
static void add_row(const layout *columns, const json_t *run, const char *cache, bool is_first,
                    cs_table *table) {
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(run, "set"), key, value) {
        cs_auto_text text = {0};
        if (is_first && json_is_integer(value) &&
            (cs_ends_with(key, ".size") || cs_ends_with(key, "page"))) {
            cs_text_add(&text, cs_show_size((uint64_t)json_integer_value(value)).text);
        } else if (is_first) {
            cs_write_value(value, &text);
        }
        cs_table_cell(table, cs_text_string(&text));
        table->cells.failed |= text.failed;
    }
    if (columns->names_caches) {
        cs_table_cell(table, cache);
    }
    for (size_t i = 0; i < (is_first ? columns->count : columns->for_cache); i++) {
        add_cell(table, run, i < columns->for_cache ? cache : NULL, columns->measures[i]);
    }
    cs_table_end_row(table);
}

static void add_rows(const section *part, json_t *caches, cs_table *table) {
    layout columns = choose_layout(part, caches);
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(json_array_get(part->runs, part->first), "set"), key,
                        value) {
        cs_table_cell(table, key);
    }
    if (columns.names_caches) {
        cs_table_cell(table, "cache");
    }
    for (size_t i = 0; i < columns.count; i++) {
        cs_table_cell(table, columns.measures[i]->heading);
    }
    cs_table_end_row(table);
    for (size_t i = part->first; i < part->end; i++) {
        const json_t *run = json_array_get(part->runs, i);
        bool is_first = true;
        json_auto_t *levels = cs_caches_and_tlbs(run);
        table->cells.failed |= !levels;
        json_object_foreach(levels, key, value) {
            add_row(&columns, run, key, is_first, table);
            is_first = false;
        }
    }
}

void cs_describe_extent(const json_t *run, cs_text *out) {
    uint64_t references = cs_count_at(run, "references") + cs_count_at(run, "skipped");
    cs_text_printf(out, "%s: %s", cs_string_at(run, "trace"),
                   cs_show_counted(references, "reference").text);
    if (cs_count_at(run, "warmup")) {
        cs_text_printf(out, " after a warm-up of %s", CS_SHOWN(run, "warmup"));
    }
    cs_text_add(out, json_is_true(json_object_get(run, "limited")) ? ", up to the limit" : "");
}

static void describe_trace(const json_t *run, cs_text *out) {
    const json_t *file = json_array_get(json_object_get(run, "traces"), 0);
    cs_text_add(out, "Trace    ");
    cs_describe_extent(run, out);
    if (*cs_string_at(file, "format")) {
        cs_text_printf(out, ", format %s", cs_string_at(file, "format"));
    }
    if (*cs_string_at(file, "title")) {
        cs_text_printf(out, "\n         skipped the title line \"%s\"",
                       cs_string_at(file, "title"));
    }
    cs_text_add(out, "\n\n");
}

/* Writes the runs from `first` that share its trace, and returns where they end. */
static size_t write_section(const json_t *runs, size_t first, cs_text *out) {
    const json_t *leader = json_array_get(runs, first);
    section part = {runs, first, first,
                    .side_by_side = json_object_size(json_object_get(leader, "set")) == 1 &&
                                    cs_json_at(leader, "set." CS_CONFIG_KEY)};
    json_auto_t *caches = json_object();
    for (const json_t *run; (run = json_array_get(runs, part.end)) &&
                            !strcmp(cs_string_at(run, "trace"), cs_string_at(leader, "trace"));
         part.end++) {
        part.multicore |= cs_count_at(run, "config.cores") > 1;
        json_auto_t *levels = cs_caches_and_tlbs(run);
        out->failed |= json_object_update_missing(caches, levels) != 0;
    }
    cs_table table = {0};
    describe_trace(leader, out);
    (part.side_by_side ? add_comparison : add_rows)(&part, caches, &table);
    cs_table_write(&table, CS_AS_TEXT, out);
    return part.end;
}

void cs_results_text(const json_t *results, cs_text *out) {
    const json_t *runs = json_object_get(results, "runs");
    const json_t *skipped = json_object_get(results, "skipped");
    for (size_t first = 0; first < json_array_size(runs);) {
        cs_text_add(out, first ? "\n" : "");
        first = write_section(runs, first, out);
    }
    const char *trace = NULL;
    CS_EACH (entry, skipped) {
        if (!trace || strcmp(trace, cs_string_at(entry, "trace")) != 0) {
            trace = cs_string_at(entry, "trace");
            cs_text_printf(out, "\nSkipped on %s:\n", trace);
        }
        cs_text_add(out, "  ");
        cs_describe_skipped(entry, out);
        cs_text_add(out, "\n");
    }
}
