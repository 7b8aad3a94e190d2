#include "report/reuse_and_working_set.h"

#include <inttypes.h>

enum { BAR_WIDTH = 30 };

void cs_reuse_curve(const cs_reuse *reuse, cs_curve_point *points, size_t count) {
    uint64_t misses = reuse->accesses;
    for (size_t i = 0; i < count; i++) {
        misses -= cs_reuse_count(reuse, i ? points[i - 1].lines : 0, points[i].lines);
        points[i].misses = misses;
    }
}

typedef struct {
    uint64_t start, references, lines;
} step;

static step step_of(const cs_reuse *reuse, size_t period) {
    uint64_t length = cs_reuse_period_length(reuse);
    return (step){period * length, cs_min(length, reuse->references - period * length),
                  cs_reuse_working_set(reuse, period)};
}

static void end_with_bar(cs_table *table, uint64_t value, uint64_t longest) {
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)(BAR_WIDTH * cs_ratio(value, longest) + 0.5));
    cs_table_cell(table, bar);
    cs_table_end_row(table);
}

static void add_curve(const cs_reuse_report *report, cs_table *table, cs_text *out) {
    const cs_reuse *reuse = report->reuse;
    cs_text_add(out, "\nMiss-ratio curve: a fully associative LRU cache of each size\n");
    cs_table_cells(table, "size|lines|misses|miss rate");
    cs_table_end_row(table);
    for (size_t i = 0; i < report->point_count; i++) {
        cs_curve_point point = report->points[i];
        cs_table_cell(table, cs_show_size(point.lines * reuse->options.line).text);
        cs_table_count(table, point.lines);
        cs_table_count(table, point.misses);
        cs_table_cell(table, cs_show_percent(point.misses, reuse->accesses).text);
        end_with_bar(table, point.misses, report->points->misses);
    }
}

static void add_distances(const cs_reuse_report *report, cs_table *table, cs_text *out) {
    const cs_reuse *reuse = report->reuse;
    uint64_t counts[64];
    uint64_t most = reuse->lines.count;
    unsigned groups = 0;
    for (unsigned bit = 0; bit < CS_COUNT_OF(counts); bit++) {
        counts[bit] = cs_reuse_count(reuse, UINT64_C(1) << bit >> 1, UINT64_C(1) << bit);
        most = cs_max(most, counts[bit]);
        groups = counts[bit] ? bit + 1 : groups;
    }
    cs_text_add(out, "\nReuse distance: the other lines used since the line's last use\n");
    cs_table_cells(table, "distance|accesses|share");
    cs_table_end_row(table);
    for (unsigned bit = 0; bit <= groups; bit++) {
        uint64_t count = bit < groups ? counts[bit] : reuse->lines.count;
        if (bit == groups) {
            cs_table_cell(table, "first use");
        } else if (bit < 2) {
            cs_table_count(table, bit);
        } else {
            cs_table_printf(table, "%s-%s", cs_show_count(UINT64_C(1) << (bit - 1)).text,
                            cs_show_count((UINT64_C(1) << bit) - 1).text);
        }
        cs_table_count(table, count);
        cs_table_cell(table, cs_show_percent(count, reuse->accesses).text);
        end_with_bar(table, count, most);
    }
}

static void add_working_set(const cs_reuse_report *report, cs_table *table, cs_text *out) {
    const cs_reuse *reuse = report->reuse;
    uint64_t length = cs_reuse_period_length(reuse);
    uint64_t most = 0;
    for (size_t period = 0; period < reuse->period_count; period++) {
        most = cs_max(most, step_of(reuse, period).lines);
    }
    cs_text_printf(out, "\nWorking set: the lines used in each window of %s\n",
                   cs_show_counted(length, "reference").text);
    cs_table_cells(table, "from|references|lines|bytes");
    cs_table_end_row(table);
    for (size_t period = 0; period < reuse->period_count; period++) {
        step each = step_of(reuse, period);
        cs_table_count(table, each.start);
        cs_table_count(table, each.references);
        cs_table_count(table, each.lines);
        cs_table_count(table, each.lines * reuse->options.line);
        end_with_bar(table, each.lines, most);
    }
}

void cs_reuse_text(const cs_reuse_report *report, cs_reuse_table which, cs_text *out) {
    static void (*const adders[])(const cs_reuse_report *, cs_table *, cs_text *) = {
        [CS_CURVE] = add_curve, [CS_DISTANCES] = add_distances, [CS_WORKING_SET] = add_working_set};
    const cs_reuse *reuse = report->reuse;
    cs_text_printf(out, "\n%s", cs_show_counted(reuse->references, "reference").text);
    if (reuse->skipped) {
        cs_text_printf(out, ", and %s skipped", cs_show_count(reuse->skipped).text);
    }
    cs_text_printf(out, "; %s access%s to %s of %s\n", cs_show_count(reuse->accesses).text,
                   reuse->accesses == 1 ? "" : "es",
                   cs_show_counted(reuse->lines.count, "line").text,
                   cs_show_size(reuse->options.line).text);
    for (unsigned each = 0; each < CS_COUNT_OF(adders); each++) {
        if (which == each || which == CS_ALL_REUSE_TABLES) {
            cs_table table = {0};
            adders[each](report, &table, out);
            cs_table_write(&table, CS_AS_TEXT, out);
        }
    }
}

void cs_reuse_csv(const cs_reuse_report *report, cs_reuse_table which, cs_text *out) {
    const cs_reuse *reuse = report->reuse;
    if (which == CS_DISTANCES) {
        cs_text_add(out, "distance,accesses\n");
        for (size_t distance = 0; distance < reuse->lines.count; distance++) {
            if (reuse->distances[distance]) {
                cs_text_printf(out, "%zu,%" PRIu64 "\n", distance, reuse->distances[distance]);
            }
        }
        cs_text_printf(out, "inf,%zu\n", reuse->lines.count);
    } else if (which == CS_WORKING_SET) {
        cs_text_add(out, "start,references,lines,bytes\n");
        for (size_t period = 0; period < reuse->period_count; period++) {
            step each = step_of(reuse, period);
            cs_text_printf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", each.start,
                           each.references, each.lines, each.lines * reuse->options.line);
        }
    } else {
        cs_text_add(out, "size,lines,misses,miss_rate\n");
        for (size_t i = 0; i < report->point_count; i++) {
            cs_curve_point point = report->points[i];
            cs_text_printf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%.9f\n",
                           point.lines * reuse->options.line, point.lines, point.misses,
                           cs_ratio(point.misses, reuse->accesses));
        }
    }
}

static json_t *curve_json(const cs_reuse_report *report) {
    json_t *curve = json_array();
    for (size_t i = 0; i < report->point_count; i++) {
        cs_curve_point point = report->points[i];
        cs_json_add(
            &curve,
            CS_OBJECT({"size", cs_json_count(point.lines * report->reuse->options.line)},
                      {"lines", cs_json_count(point.lines)},
                      {"misses", cs_json_count(point.misses)},
                      {"miss_rate", json_real(cs_ratio(point.misses, report->reuse->accesses))}));
    }
    return curve;
}

static json_t *distances_json(const cs_reuse *reuse) {
    json_t *distances = json_array();
    size_t end = reuse->lines.count;
    while (end && reuse->distances[end - 1] == 0) {
        end--;
    }
    for (size_t distance = 0; distance < end; distance++) {
        cs_json_add(&distances, cs_json_count(reuse->distances[distance]));
    }
    return distances;
}

static json_t *working_set_json(const cs_reuse *reuse) {
    json_t *steps = json_array();
    for (size_t period = 0; period < reuse->period_count; period++) {
        step each = step_of(reuse, period);
        cs_json_add(&steps, CS_OBJECT({"start", cs_json_count(each.start)},
                                      {"references", cs_json_count(each.references)},
                                      {"lines", cs_json_count(each.lines)},
                                      {"bytes", cs_json_count(each.lines * reuse->options.line)}));
    }
    return steps;
}

json_t *cs_reuse_json(const cs_reuse_report *report) {
    const cs_reuse *reuse = report->reuse;
    json_t *document = cs_json_document();
    return CS_SET(&document, {"line", cs_json_count(reuse->options.line)},
                  {"references", cs_json_count(reuse->references)},
                  {"skipped", cs_json_count(reuse->skipped)},
                  {"accesses", cs_json_count(reuse->accesses)},
                  {"lines", cs_json_count(reuse->lines.count)}, {"curve", curve_json(report)},
                  {"distances", distances_json(reuse)},
                  {"window", cs_json_count(cs_reuse_period_length(reuse))},
                  {"working_set", working_set_json(reuse)});
}
