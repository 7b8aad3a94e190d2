#include "base/amount.h"
#include "cachesim/commands.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "config/sweep/values.h"
#include "page/page.h"
#include "report/reuse_and_working_set.h"
#include "report/site_totals.h"

enum { DEFAULT_LINE = 64, MOST_DOUBLINGS = 64 };

static const cli_option reuse_options[] = {
    {"line", 0, "SIZE", "the size of a line (default 64)"},
    {"holds", 0, "WHAT", "all (default), data or instructions"},
    {"sizes", 0, "VALUES", "the points of the curve: 1K..1M, 4K..64K+4K or 24K,48K"},
    {"window", 0, "N", "references in each step of the working set"},
    {"table", 0, "NAME", "only this one: curve, distances or working-set"},
    {"json", 0, NULL, "write JSON"},
    {"csv", 0, NULL, "write CSV: the curve, or the --table"},
    PAGE_HTML_OPTION,
    PAGE_SVG_OPTION,
    {0},
};

static const char *const holdings[] = {"data", "instructions", "all", NULL};

static bool read_options(const cli_args *args, cs_reuse_options *options, int *table,
                         cs_error *error) {
    static const char *const tables[] = {"curve", "distances", "working-set", NULL};
    const char *text = cli_value(args, "line");
    uint64_t line = DEFAULT_LINE;
    int holds = CS_HOLDS_ALL;
    if (text && (!cs_parse_bytes(text, &line) || !cs_is_power_of_two(line) || line > CS_MAX_LINE)) {
        return CS_FAIL(error, "--line must be a power of two from 1 to %s, not '%s'",
                       cs_show_size(CS_MAX_LINE).text, cs_excerpt_string(text).text);
    }
    bool ok = page_check_files(args, error) && cli_exclude(args, "json", "csv", error) &&
              cli_exclude(args, "json", "table", error) &&
              cli_choice(args, "holds", holdings, &holds, error) &&
              cli_choice(args, "table", tables, table, error) &&
              cli_count(args, "window", 1, UINT64_MAX, &options->period, error);
    options->line = (unsigned)line;
    options->holds = (unsigned)holds;
    return ok;
}

static int smallest_first(const void *one, const void *other) {
    const cs_curve_point *a = one;
    const cs_curve_point *b = other;
    return cs_compare(a->lines, b->lines);
}

static bool read_sizes(const char *text, unsigned line, cs_curve_point *points, size_t *count,
                       cs_error *error) {
    cs_values values;
    bool ok = cs_values_parse(text, &values, error);
    for (*count = 0; ok && *count < values.count; ++*count) {
        uint64_t size = 0;
        ok = (cs_parse_bytes(values.texts[*count], &size) && size && size % line == 0) ||
             CS_FAIL(error, "'%s' is no whole number of %u-byte lines",
                     cs_excerpt_string(values.texts[*count]).text, line);
        points[*count].lines = size / line;
    }
    cs_values_free(&values);
    qsort(points, *count, sizeof *points, smallest_first);
    return ok || CS_REWORD(error, "--sizes %s: %s", cs_excerpt_string(text).text, error->message);
}

/* From one line, up to a cache that holds them all. */
static size_t double_sizes(const cs_reuse *reuse, cs_curve_point *points) {
    size_t count = cs_bits_for(reuse->lines.count) + 1;
    for (size_t i = 0; i < count; i++) {
        points[i].lines = UINT64_C(1) << i;
    }
    return count;
}

static bool consume(void *reuse, cs_batch batch, cs_error *error) {
    return cs_reuse_add(reuse, batch, error);
}

static void add_notes(const cs_reuse *reuse, const cs_stream *stream, cs_text *notes) {
    if (reuse->options.holds == CS_HOLDS_ALL &&
        cs_is_binary_recording(cs_stream_info(stream, 0)->symbols)) {
        cs_text_add(notes, "instruction fetches count as well as data; --holds takes just one\n");
    }
    if (reuse->has_threads) {
        cs_text_add(notes, "the threads count as one, as in a cache that they all share\n");
    }
    if (reuse->invalidations) {
        cs_text_printf(notes, "ignored %s to invalidate lines\n",
                       cs_show_counted(reuse->invalidations, "record").text);
    }
}

static json_t *report_json(const cs_reuse_report *report, const cs_stream *stream) {
    json_t *document = cs_reuse_json(report);
    return CS_SET(&document, {"traces", cs_traces_json(stream)});
}

static bool write_page(const cli_args *args, const cs_reuse_report *report, const cs_stream *stream,
                       cs_error *error) {
    const cs_reuse *reuse = report->reuse;
    uint64_t limit = UINT64_MAX;
    if (!cli_count(args, "limit", 1, UINT64_MAX, &limit, error)) {
        return false;
    }
    cs_text notes = {0};
    cs_trace_notes(stream, &notes);
    add_notes(reuse, stream, &notes);
    json_t *data = report_json(report, stream);
    CS_SET(&data, {"notes", cs_json_take_text(&notes)},
           {"holds", json_string(holdings[reuse->options.holds])},
           {"limited", json_boolean(reuse->references + reuse->skipped >= limit)});
    return page_write_reuse(args, data, error);
}

static void write_report(const cli_args *args, const cs_reuse_report *report,
                         const cs_stream *stream, cs_reuse_table table, cs_text *out) {
    if (cli_has(args, "json")) {
        cs_json_write(report_json(report, stream), out);
    } else if (cli_has(args, "csv")) {
        cs_reuse_csv(report, table, out);
    } else {
        cs_describe_traces(stream, out);
        cs_reuse_text(report, table, out);
    }
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    const char *sizes = cli_value(args, "sizes");
    cs_reuse_options options = {0};
    int table = CS_ALL_REUSE_TABLES;
    size_t count = 0;
    cs_curve_point *points = calloc(sizes ? CS_MAX_VALUES : MOST_DOUBLINGS, sizeof *points);
    bool ok = (points || CS_OUT_OF_MEMORY(error)) && read_options(args, &options, &table, error) &&
              (!sizes || read_sizes(sizes, options.line, points, &count, error));
    cs_stream *stream = ok ? cli_open_traces(args, (cs_stream_options){0}, error) : NULL;
    cs_reuse reuse = cs_reuse_new(options);
    ok = stream && cli_read_traces(args, stream, consume, &reuse, error);
    if (ok) {
        count = sizes ? count : double_sizes(&reuse, points);
        cs_reuse_curve(&reuse, points, count);
        cs_text notes = {0};
        add_notes(&reuse, stream, &notes);
        cli_notes(&notes);
        cs_reuse_report report = {&reuse, points, count};
        write_report(args, &report, stream, (cs_reuse_table)table, out);
        ok = !page_is_wanted(args) || write_page(args, &report, stream, error);
    }
    cs_reuse_free(&reuse);
    cs_stream_close(stream);
    free(points);
    return ok ? CLI_DONE : CLI_FAILED;
}

const cli_command cli_reuse_command = {
    .name = "reuse",
    .usage = "reuse [OPTION...] [TRACE...]",
    .summary = "Measure reuse distances, the miss-ratio curve and the working set",
    .examples = "  cachesim reuse trace.gz\n"
                "  cachesim reuse --line 32 --holds data --sizes 4K..64K+4K --csv trace.gz\n"
                "  cachesim reuse --table working-set --window 100000 trace.gz\n",
    .options = {reuse_options, cli_trace_options},
    .run = run,
};
