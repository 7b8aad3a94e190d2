#include "page/scale_page.h"

enum { MOST_THREADS_DRAWN = 33, MOST_PERIODS_DRAWN = 128, MOST_ON_LINEAR_AXES = 32 };

/* The charts that --svg draws: the curve, and the timeline of the widest run. */
#define PLOT "speedup"

static bool add_curve(json_t *charts, const scale_study *study) {
    const scale_run *first = study->runs;
    page_scale axes = scale_widest(study)->threads > MOST_ON_LINEAR_AXES ? PAGE_LOG_2 : PAGE_LINEAR;
    json_t *chart = page_add_chart(
        charts, PLOT,
        cs_string_of("Speedup of %s on %s", study->program.text,
                     cs_show_counted(first->cores, "core").text)
            .text,
        (page_axis){"threads", axes},
        (page_axis){
            cs_string_of("speedup over %s", cs_show_counted(first->threads, "thread").text).text,
            axes});
    json_t *modelled = page_add_series(chart, "modelled");
    json_t *ideal = page_add_series(chart, "ideal");
    bool ok = modelled && ideal;
    for (unsigned threads = 1; ok && threads <= scale_widest(study)->threads; threads++) {
        const scale_run *run = study->runs;
        while (run < study->runs + study->count - 1 && run->threads != threads) {
            run++;
        }
        double speedup = cs_ratio(first->elapsed, run->elapsed);
        double best = cs_ratio(scale_cores_used(run), scale_cores_used(first));
        cs_string where = cs_show_counted(threads, "thread");
        ok = run->threads != threads ||
             (page_add_point(modelled, threads, speedup, where.text,
                             cs_string_of("%.2f", speedup).text) &&
              page_add_point(ideal, threads, best, where.text, cs_string_of("%.2f", best).text));
    }
    return ok;
}

/* Adds a thread's point to the series of one kind. */
static bool add_row(json_t *series, const scale_run *run, const json_t *thread, unsigned kind) {
    const json_t *periods = json_array_get(json_object_get(thread, "spent"), kind);
    size_t joined = json_array_size(periods) > MOST_PERIODS_DRAWN ? 2 : 1;
    json_t *shares = json_array();
    uint64_t total = 0;
    for (size_t at = 0; at < json_array_size(periods); at += joined) {
        uint64_t cycles = 0;
        for (size_t i = at; i < at + joined; i++) {
            cycles += (uint64_t)json_integer_value(json_array_get(periods, i));
        }
        uint64_t length =
            cs_min(joined * run->period, run->elapsed - cs_min(at * run->period, run->elapsed));
        cs_json_add(&shares,
                    cs_json_count(cs_min((uint64_t)(100 * cs_ratio(cycles, length) + 0.5), 100)));
        total += cycles;
    }
    uint64_t id = cs_count_at(thread, "thread");
    json_t *point = page_add_point(series, (double)id, (double)total,
                                   cs_string_of("thread %u", (unsigned)id).text,
                                   cs_show_percent(total, run->elapsed).text);
    return json_array_append_new(point, shares) == 0;
}

static bool add_timeline(json_t *charts, const scale_study *study, const scale_run *run) {
    size_t rows = cs_min(json_array_size(run->timeline), MOST_THREADS_DRAWN);
    cs_string title =
        cs_string_of("Timeline with %s%s", cs_show_counted(run->threads, "thread").text,
                     rows < json_array_size(run->timeline) ? " (the first 33)" : "");
    json_t *chart = page_add_chart(
        charts, run == scale_widest(study) ? PLOT : "timeline", title.text,
        (page_axis){"thread", PAGE_TIMELINE},
        (page_axis){"what each thread did, over the cycles of the run", PAGE_LINEAR});
    uint64_t period = run->period * (run->elapsed / run->period >= MOST_PERIODS_DRAWN ? 2 : 1);
    bool ok = json_object_set_new(chart, "period", cs_json_count(period)) == 0 &&
              json_object_set_new(chart, "end", cs_json_count(run->elapsed)) == 0;
    for (unsigned kind = 0; ok && kind < SPENT_KINDS; kind++) {
        json_t *series = page_add_series(chart, spending_names[kind]);
        for (size_t row = 0; ok && row < rows; row++) {
            ok = add_row(series, run, json_array_get(run->timeline, row), kind);
        }
    }
    return ok;
}

bool page_write_scale(const cli_args *args, const scale_study *study, const json_t *report,
                      cs_error *error) {
    static const char *const kept[] = {"threads", "elapsed_cycles", "seconds",
                                       "speedup", "efficiency",     "breakdown"};
    json_t *charts = json_array();
    json_t *runs = json_array();
    bool ok = add_curve(charts, study);
    for (size_t i = study->count; ok && i-- > 0;) {
        ok = add_timeline(charts, study, &study->runs[i]);
    }
    CS_EACH (run, json_object_get(report, "runs")) {
        json_t *row = json_object();
        for (size_t i = 0; i < CS_COUNT_OF(kept); i++) {
            cs_json_set(&row, kept[i], json_incref(json_object_get(run, kept[i])));
        }
        cs_json_add(&runs, row);
    }
    json_t *data = ok ? json_copy((json_t *)report) : NULL;
    CS_SET(&data, {"runs", runs}, {"notes", cs_json_string(scale_note(study))},
           {"cores", cs_json_count(study->machine.cores)});
    return page_deliver(args, (page_parts){"scale", data, charts, PLOT, 4000 * PAGE_KB}, error);
}
