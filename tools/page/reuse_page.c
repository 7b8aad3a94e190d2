/* The page and the charts of `cachesim reuse`. */
#include "page/page.h"
#include "report/sweep/results.h"

static json_t *start_chart(json_t *charts, const json_t *report, const char *name, const char *what,
                           page_axis x, page_axis y) {
    const json_t *traces = json_object_get(report, "traces");
    cs_string title =
        cs_string_of("%s of %s%s", what, cs_string_at(json_array_get(traces, 0), "name"),
                     json_array_size(traces) > 1 ? " and others" : "");
    return page_add_series(page_add_chart(charts, name, title.text, x, y), "");
}

static bool add_curve(json_t *charts, const json_t *report) {
    const json_t *curve = json_object_get(report, "curve");
    cs_string meaning = cs_string_of("miss rate, fully associative LRU, %s lines",
                                     cs_show_size(cs_count_at(report, "line")).text);
    json_t *series = start_chart(charts, report, "curve", "Miss-ratio curve",
                                 (page_axis){"cache size", PAGE_LOG_BYTES},
                                 (page_axis){meaning.text, PAGE_PERCENT});
    bool ok = series != NULL;
    for (size_t i = 0; ok && i < json_array_size(curve); i++) {
        const json_t *point = json_array_get(curve, i);
        uint64_t size = cs_count_at(point, "size");
        uint64_t misses = cs_count_at(point, "misses");
        cs_string rate = cs_string_of("%s (%s misses)",
                                      cs_show_percent(misses, cs_count_at(report, "accesses")).text,
                                      cs_show_count(misses).text);
        ok = page_add_point(series, (double)size,
                            100 * json_number_value(json_object_get(point, "miss_rate")),
                            cs_show_size(size).text, rate.text);
    }
    return ok;
}

static bool add_distances(json_t *charts, const json_t *report) {
    const json_t *distances = json_object_get(report, "distances");
    json_t *series = start_chart(
        charts, report, "distances", "Reuse distances", (page_axis){"distance", PAGE_NAMES},
        (page_axis){"accesses, by the other lines used since this one", PAGE_LINEAR});
    bool ok = series != NULL;
    for (size_t first = 0, end = 1; ok && first < json_array_size(distances);
         first = end, end *= 2) {
        uint64_t accesses = 0;
        for (size_t distance = first; distance < end; distance++) {
            accesses += (uint64_t)json_integer_value(json_array_get(distances, distance));
        }
        cs_string range = cs_string_of("%s%s%s", cs_show_count(first).text, first < 2 ? "" : " to ",
                                       first < 2 ? "" : cs_show_count(end - 1).text);
        ok = page_add_point(series, (double)first, (double)accesses, range.text,
                            cs_show_count(accesses).text);
    }
    uint64_t lines = cs_count_at(report, "lines");
    return ok && page_add_point(series, 0, (double)lines, "first use", cs_show_count(lines).text);
}

static bool add_working_set(json_t *charts, const json_t *report) {
    const json_t *windows = json_object_get(report, "working_set");
    cs_string meaning = cs_string_of("size of the lines used in each window of %s references",
                                     CS_SHOWN(report, "window"));
    json_t *series =
        start_chart(charts, report, "working-set", "Working set",
                    (page_axis){"references", PAGE_LINEAR}, (page_axis){meaning.text, PAGE_BYTES});
    bool ok = series != NULL;
    for (size_t i = 0; ok && i < json_array_size(windows); i++) {
        const json_t *window = json_array_get(windows, i);
        uint64_t start = cs_count_at(window, "start");
        uint64_t end = start + cs_count_at(window, "references");
        cs_string when =
            cs_string_of("%s to %s", cs_show_count(start + 1).text, cs_show_count(end).text);
        cs_string size =
            cs_string_of("%s (%s lines)", cs_show_size(cs_count_at(window, "bytes")).text,
                         CS_SHOWN(window, "lines"));
        ok = page_add_point(series, (double)end, (double)cs_count_at(window, "bytes"), when.text,
                            size.text);
    }
    return ok;
}

bool page_write_reuse(const cli_args *args, json_t *report, cs_error *error) {
    json_t *charts = json_array();
    if (!add_curve(charts, report) || !add_working_set(charts, report) ||
        !add_distances(charts, report)) {
        json_decref(report);
        report = NULL;
    }
    json_object_del(report, "curve");
    json_object_del(report, "distances");
    json_object_del(report, "working_set");
    page_fit_run(report);
    const char *plot = cli_has(args, "table") ? cli_value(args, "table") : "curve";
    return page_deliver(args, (page_parts){"reuse", report, charts, plot, 4000 * PAGE_KB}, error);
}
