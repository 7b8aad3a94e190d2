/* The verdict of a diff, in words. */
#include "report/diff/diff.h"
#include "report/short_names.h"

enum { BETTER = -1, WORSE = 1 };

cs_string cs_show_change(uint64_t old, uint64_t new) {
    uint64_t size = new > old ? new - old : old - new;
    double percent = 100 * cs_ratio(size, old);
    if (new / 2 >= old) {
        return old ? cs_string_of("%.1fx", cs_ratio(new, old)) : cs_string_of("%s", "");
    }
    /* 100% is kept for a count that is gone. */
    return cs_string_of("%.1f%%", new &&new < old &&percent > 99.9 ? 99.9 : percent);
}

static bool has_moved(const cs_diff *diff, const json_t *row, const cs_metric *metric, int way) {
    int64_t change = cs_change_in(row, metric);
    return change * way > 0 && cs_is_notable(diff, metric, change);
}

static const char *verb_of(int way) {
    return way == BETTER ? "fell" : "rose";
}

static cs_string show_counts(const json_t *row, const cs_metric *metric) {
    return cs_string_of("from %s to %s", cs_show_count(cs_count_in(row, CS_OLD, metric)).text,
                        cs_show_count(cs_count_in(row, CS_NEW, metric)).text);
}

/* "L1 misses fell 80.0% and cycles 62.1%". A class is given in counts, since it may start at 0. */
static size_t add_totals(const cs_diff *diff, cs_metric_role role, int way, const char *opening,
                         cs_text *out) {
    const cs_metric *moved[CS_MAX_METRICS + 1];
    size_t count = 0;
    CS_EACH_METRIC (metric, diff->profile) {
        if (metric->role == role && has_moved(diff, diff->tree, metric, way)) {
            moved[count++] = metric;
        }
    }
    if (role == CS_COST && has_moved(diff, diff->tree, &cs_cycles_metric, way)) {
        moved[count++] = &cs_cycles_metric;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t old = cs_count_in(diff->tree, CS_OLD, moved[i]);
        uint64_t new = cs_count_in(diff->tree, CS_NEW, moved[i]);
        cs_text_add(out, i == 0 ? opening : i + 1 < count ? ", " : " and ");
        cs_append_printable(out, moved[i]->heading);
        cs_text_printf(out, "%s%s %s", i ? "" : " ", i ? "" : verb_of(way),
                       role == CS_CLASS || !old || !new ? show_counts(diff->tree, moved[i]).text
                                                        : cs_show_change(old, new).text);
    }
    return count;
}

/* The row whose count moved furthest that way, if notably. */
static const json_t *furthest(const cs_diff *diff, const json_t *rows, const cs_metric *cost,
                              int way) {
    const json_t *best = NULL;
    CS_EACH (row, rows) {
        if (has_moved(diff, row, cost, way) &&
            cs_change_in(row, cost) * way > cs_change_in(best, cost) * way) {
            best = row;
        }
    }
    return best;
}

/* A row that only one version has may just have taken over the misses of another. */
static bool is_in_both(const json_t *row) {
    return cs_version_of(row, CS_OLD) && cs_version_of(row, CS_NEW);
}

static void add_name(const cs_diff *diff, const json_t *row, cs_text *out) {
    const char *name = cs_string_at(row, "name");
    cs_append_printable(out,
                        diff->has_long_names ? cs_shorten_name(name, CS_SHORT_NAME).text : name);
}

/* ", most of all in data and at sum.c:24", for the first total that moved. */
static void add_places(const cs_diff *diff, int way, cs_text *out) {
    const cs_metric *cost = NULL;
    CS_EACH_METRIC (metric, diff->profile) {
        if (!cost && metric->role == CS_COST && has_moved(diff, diff->tree, metric, way)) {
            cost = metric;
        }
    }
    for (size_t i = 0, count = 0; cost && i < diff->groupings.count; i++) {
        cs_grouping grouping = diff->groupings.each[i];
        const json_t *row = furthest(diff, cs_rows_by(diff->tree, grouping), cost, way);
        if (is_in_both(row)) {
            cs_text_printf(out, "%s%s", count++ ? " and " : ", most of all ",
                           grouping == CS_BY_SOURCE ? "at " : "in `");
            add_name(diff, row, out);
            cs_text_add(out, grouping == CS_BY_SOURCE ? "" : "`");
        }
    }
}

/* With no total that moved that way, one row still may have. */
static void add_exception(const cs_diff *diff, int way, cs_text *out) {
    const json_t *rows = cs_rows_by(diff->tree, diff->groupings.each[0]);
    const cs_metric *cost = cs_leading_cost(diff, rows);
    const json_t *row = furthest(diff, rows, cost, way);
    cs_text_printf(out, "no total %s by 1%% or more", verb_of(way));
    if (is_in_both(row)) {
        cs_text_printf(out, ", but the %s of ", cost->heading);
        add_name(diff, row, out);
        cs_text_printf(out, " %s %s", verb_of(way), show_counts(row, cost).text);
    }
}

static void add_sentence(const cs_diff *diff, int way, cs_text *out) {
    cs_text_add(out, way == BETTER ? "Better: " : "Worse: ");
    size_t costs = add_totals(diff, CS_COST, way, "", out);
    add_places(diff, way, out);
    if (costs + add_totals(diff, CS_CLASS, way, costs ? "; " : "", out) == 0) {
        add_exception(diff, way, out);
    }
    cs_text_add(out, ".\n");
}

void cs_diff_summary(const cs_diff *diff, cs_text *out) {
    add_sentence(diff, BETTER, out);
    add_sentence(diff, WORSE, out);
}
