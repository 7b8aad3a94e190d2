/* The page and the charts of a sweep. One of the things that vary runs along x, another tells the
 * lines of a chart apart, and the rest, if they make too many lines, tell charts apart. */
#include "cli/console.h"
#include "page/page.h"
#include "report/report.h"
#include "report/sweep/results.h"

enum { MOST_PANELS = 12, MOST_DIMENSIONS = CS_MAX_AXES + 2 };
enum { MISS_RATE, MISSES, AMAT, MEMORY, FAULTS, BUS, MESSAGES, INVALIDATIONS, MEASURES };

static const char *const plots[] = {"miss-rate", "misses",        "amat",
                                    "memory",    "page-faults",   "bus",
                                    "messages",  "invalidations", NULL};

/* A value is the sum of what the paths lead to, from a run or from one of its caches. */
static const struct {
    const char *title, *unit, *paths[2];
    bool of_cache;
} measures[MEASURES] = {
    {"miss rate", "misses per access", {"misses"}, true},
    {"misses", "misses", {"misses"}, true},
    {"Average memory access time", "cycles per reference", {"amat"}},
    {"Memory traffic", "bytes read and written", {"memory.bytes_read", "memory.bytes_written"}},
    {"Page faults", "faults", {"virtual.page_faults"}},
    {"Bus transactions", "transactions", {"bus.transactions"}},
    {"Directory messages", "messages", {"directory.messages"}},
    {"invalidations", "lines lost to another core", {"invalidations"}, true},
};

typedef struct {
    const char *key;
    size_t count;
    bool is_numeric;
    double least, most;
} dimension;

typedef struct {
    const json_t *runs;
    dimension varied[MOST_DIMENSIONS];
    size_t varied_count;
    dimension x;
    const char *line_key; /* NULL if all the other keys tell lines apart */
    json_t *charts;
    bool left_out;
} layout;

bool page_check_plot(const cli_args *args, cs_error *error) {
    int plot = 0;
    return cli_choice(args, "plot", plots, &plot, error) &&
           (!cli_has(args, "plot") || cli_has(args, "svg") || CS_FAIL(error, "--plot needs --svg"));
}

static const json_t *value_of(const json_t *run, const char *key) {
    return json_object_get(strcmp(key, "trace") == 0 ? run : json_object_get(run, "set"), key);
}

static bool is_size(const char *key) {
    return cs_ends_with(key, ".size") || cs_ends_with(key, ".line") ||
           cs_ends_with(key, ".sector") || cs_ends_with(key, "page");
}

static void write_setting(const json_t *run, const char *key, cs_text *out) {
    const json_t *value = value_of(run, key);
    if (is_size(key) && json_is_integer(value)) {
        cs_text_add(out, cs_show_size((uint64_t)json_integer_value(value)).text);
    } else {
        cs_write_value(value, out);
    }
}

static bool survey(layout *plan, const char *key) {
    dimension found = {.key = key, .is_numeric = true, .least = 1e300};
    json_auto_t *seen = json_object();
    CS_EACH (run, plan->runs) {
        const json_t *value = value_of(run, key);
        double number = json_number_value(value);
        cs_auto_text text = {0};
        cs_write_value(value, &text);
        cs_json_set(&seen, cs_text_string(&text), json_true());
        found.is_numeric &= json_is_integer(value);
        found.least = number < found.least ? number : found.least;
        found.most = number > found.most ? number : found.most;
    }
    found.count = json_object_size(seen);
    if (found.count > 1 && plan->varied_count < MOST_DIMENSIONS) {
        plan->varied[plan->varied_count++] = found;
    }
    return found.count > 0;
}

/* A cache's size suits x best, then the numbers that have most values. */
static size_t fitness(const dimension *each) {
    size_t rank =
        each->is_numeric ? 2 + cs_ends_with(each->key, ".size") : strcmp(each->key, "trace") != 0;
    return rank * 2 * CS_MAX_MACHINES + cs_min(each->count, CS_MAX_MACHINES);
}

static bool lay_out(layout *plan) {
    json_t *setting = json_object_get(json_array_get(plan->runs, 0), "set");
    bool ok = true;
    for (void *at = json_object_iter(setting); at; at = json_object_iter_next(setting, at)) {
        ok = ok && survey(plan, json_object_iter_key(at));
    }
    ok = ok && survey(plan, "trace");
    plan->x = (dimension){.key = "trace"};
    for (size_t i = 0; i < plan->varied_count; i++) {
        plan->x = fitness(&plan->varied[i]) > fitness(&plan->x) ? plan->varied[i] : plan->x;
    }
    size_t lines = 1;
    const char *first = NULL;
    for (size_t i = 0; i < plan->varied_count; i++) {
        if (plan->varied[i].key != plan->x.key) {
            first = first ? first : plan->varied[i].key;
            lines = cs_min(lines * plan->varied[i].count, CS_MAX_MACHINES);
        }
    }
    plan->line_key = lines > PAGE_MOST_SERIES ? first : NULL;
    return ok;
}

static page_scale scale_of(const dimension *x) {
    if (!x->is_numeric) {
        return PAGE_NAMES;
    }
    if (is_size(x->key) && x->least > 0) {
        return PAGE_LOG_BYTES;
    }
    bool doubles = x->least > 0 && x->count < 64 &&
                   x->most >= x->least * (double)(UINT64_C(1) << (x->count - 1));
    return doubles ? PAGE_LOG_2 : PAGE_LINEAR;
}

static void name_run(const layout *plan, const json_t *run, cs_text *title, cs_text *line) {
    bool names_trace = plan->x.count > 1 && strcmp(plan->x.key, "trace") == 0;
    for (size_t i = 0; i < plan->varied_count; i++) {
        const char *key = plan->varied[i].key;
        cs_text *out = plan->line_key && key != plan->line_key ? title : line;
        bool is_name = !strcmp(key, "trace") || !strcmp(key, CS_CONFIG_KEY);
        names_trace |= strcmp(key, "trace") == 0;
        if (key != plan->x.key) {
            cs_text_printf(out, "%s%s%s", out->length ? ", " : "", is_name ? "" : key,
                           is_name ? "" : " = ");
            write_setting(run, key, out);
        }
    }
    if (!names_trace) {
        cs_text_printf(title, ", on %s", cs_string_at(run, "trace"));
    }
}

/* Looks among the charts from `first` on. NULL with no more `left_out` is a lack of memory. */
static json_t *series_for(layout *plan, size_t first, const char *name, const char *title,
                          const char *line, page_axis y) {
    json_t *roomy = NULL;
    for (size_t i = first; i < json_array_size(plan->charts); i++) {
        json_t *chart = json_array_get(plan->charts, i);
        const json_t *all = json_object_get(chart, "series");
        if (strcmp(cs_string_at(chart, "title"), title) != 0) {
            continue;
        }
        CS_EACH (series, all) {
            if (strcmp(cs_string_at(series, "name"), line) == 0) {
                return series;
            }
        }
        roomy = json_array_size(all) < PAGE_MOST_SERIES ? chart : NULL;
    }
    if (!roomy && json_array_size(plan->charts) - first == MOST_PANELS) {
        plan->left_out = true;
        return NULL;
    }
    page_axis x = {plan->x.key, scale_of(&plan->x)};
    return page_add_series(roomy ? roomy : page_add_chart(plan->charts, name, title, x, y), line);
}

/* False if the run has no such measure. */
static bool read_measure(const json_t *subject, unsigned measure, double *value, cs_string *words) {
    const char *const *paths = measures[measure].paths;
    uint64_t count =
        cs_count_at(subject, paths[0]) + (paths[1] ? cs_count_at(subject, paths[1]) : 0);
    uint64_t accesses = cs_count_at(subject, "hits") + count;
    *value = (double)count;
    if (measure == MISS_RATE) {
        *value = accesses ? 100 * *value / (double)accesses : 0;
        *words = cs_show_percent(count, accesses);
    } else if (measure == AMAT) {
        *value = json_number_value(cs_json_at(subject, paths[0]));
        *words = cs_string_of("%.2f", *value);
    } else {
        *words = cs_show_count(count);
    }
    return cs_json_at(subject, paths[0]) && (measure != MISS_RATE || accesses);
}

/* Values may be listed in any order, but a line runs from left to right. */
static bool keep_in_order(json_t *series) {
    json_t *points = json_object_get(series, "points");
    size_t last = json_array_size(points) - 1;
    json_t *point = json_array_get(points, last);
    size_t at = last;
    while (at && json_number_value(json_array_get(json_array_get(points, at - 1), 0)) >
                     json_number_value(json_array_get(point, 0))) {
        at--;
    }
    return json_array_insert(points, at, point) == 0 && json_array_remove(points, last + 1) == 0;
}

/* `name` is what --plot calls these charts, or "" if it never draws them. */
static bool add_measure(layout *plan, unsigned measure, const char *cache, const char *name) {
    size_t first = json_array_size(plan->charts);
    page_axis y = {measures[measure].unit, measure == MISS_RATE ? PAGE_PERCENT
                                           : measure == MEMORY  ? PAGE_BYTES
                                                                : PAGE_LINEAR};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(plan->runs); i++) {
        const json_t *run = json_array_get(plan->runs, i);
        const json_t *subject = cache ? cs_cache_or_tlb(run, cache) : run;
        double value;
        cs_string words;
        if (!read_measure(subject, measure, &value, &words)) {
            continue;
        }
        cs_auto_text title = {0};
        cs_auto_text line = {0};
        cs_auto_text x = {0};
        cs_text_printf(&title, "%s%s%s by %s", cache ? cache : "", cache ? " " : "",
                       measures[measure].title, plan->x.key);
        name_run(plan, run, &title, &line);
        write_setting(run, plan->x.key, &x);
        json_t *series =
            series_for(plan, first, name, cs_text_string(&title), cs_text_string(&line), y);
        double place = plan->x.is_numeric ? json_number_value(value_of(run, plan->x.key)) : 0;
        ok = !title.failed && !line.failed && !x.failed &&
             (series ? page_add_point(series, place, value, cs_text_string(&x), words.text) &&
                           keep_in_order(series)
                     : plan->left_out);
    }
    return ok;
}

/* The cache that x belongs to, else the first that was used. */
static const char *main_cache(const layout *plan, json_t *caches) {
    const char *name;
    const char *used = NULL;
    json_t *is_used;
    json_object_foreach(caches, name, is_used) {
        size_t length = strlen(name);
        if (strncmp(plan->x.key, name, length) == 0 && plan->x.key[length] == '.') {
            return name;
        }
        used = !used && json_is_true(is_used) ? name : used;
    }
    return used ? used : "";
}

/* Every cache and TLB of any run, and whether it was used. */
static json_t *list_caches(const json_t *runs, bool *is_multicore) {
    json_t *all = json_object();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const char *name;
        json_t *cache;
        *is_multicore |= cs_count_at(json_array_get(runs, i), "config.cores") > 1;
        json_auto_t *levels = cs_caches_and_tlbs(json_array_get(runs, i));
        json_object_foreach(levels, name, cache) {
            bool is_used = cs_count_at(cache, "misses") || cs_count_at(cache, "hits");
            cs_json_set(&all, name,
                        json_boolean(is_used || json_is_true(json_object_get(all, name))));
        }
    }
    return all;
}

static bool add_charts(layout *plan, unsigned plot) {
    bool is_multicore = false;
    json_auto_t *caches = list_caches(plan->runs, &is_multicore);
    const char *chosen = main_cache(plan, caches);
    bool ok = caches != NULL;
    for (unsigned measure = 0; ok && measure < MEASURES; measure++) {
        if (measure == plot || (measure != MISSES && (measure < BUS || is_multicore))) {
            ok = add_measure(plan, measure, measures[measure].of_cache ? chosen : NULL,
                             plots[measure]);
        }
    }
    for (void *at = json_object_iter(caches); ok && at; at = json_object_iter_next(caches, at)) {
        const char *name = json_object_iter_key(at);
        ok = name == chosen || add_measure(plan, MISS_RATE, name, "");
    }
    return ok;
}

bool page_write_sweep(const cli_args *args, const json_t *results, cs_error *error) {
    int plot = MISS_RATE;
    if (!cli_choice(args, "plot", plots, &plot, error)) {
        return false;
    }
    layout plan = {.runs = json_object_get(results, "runs"), .charts = json_array()};
    json_t *data = lay_out(&plan) && add_charts(&plan, (unsigned)plot) ? cs_json_document() : NULL;
    json_t *varied = json_array();
    for (size_t i = 0; i < plan.varied_count; i++) {
        cs_json_add(&varied, json_string(plan.varied[i].key));
    }
    CS_SET(&data, {"varied", varied}, {"run_count", cs_json_count(json_array_size(plan.runs))},
           {"left_out", json_boolean(plan.left_out)});
    page_add_sweep_setting(&data, results);
    if (plan.left_out) {
        cli_note("a measure has at most 12 charts, so some runs are not drawn");
    }
    return page_deliver(args, (page_parts){"sweep", data, plan.charts, plots[plot], 4400 * PAGE_KB},
                        error);
}
