/* --html and --svg. A page is one file: the styles and scripts of web/, and its data as JSON. */
#pragma once

#include "cli/options.h"
#include "page/chart.h"
#include "report/gpu/report.h"

#define PAGE_HTML_OPTION                                                                           \
    { "html", 0, "FILE", "also write a page with pictures; see cachesim-pages(7)" }
#define PAGE_SVG_OPTION                                                                            \
    { "svg", 0, "FILE", "also write a chart" }

/* The lists of a page are cut to shares of its limit of 5 MB. */
enum { PAGE_KB = 1000 };

/* page.c */

/* cli_check_output for both options, which must also differ. */
bool page_check_files(const cli_args *args, cs_error *error);

static inline bool page_is_wanted(const cli_args *args) {
    return cli_has(args, "html") || cli_has(args, "svg");
}

typedef struct {
    const char *kind;  /* which names the script that starts it */
    json_t *data;      /* NULL if memory ran out */
    json_t *charts;    /* or NULL */
    const char *plot;  /* the name of the charts that --svg draws */
    size_t chart_room; /* in bytes */
} page_parts;

/* Writes whichever files were asked for, and frees the parts. */
bool page_deliver(const cli_args *args, page_parts parts, cs_error *error);

/* The bytes that a value takes in a page. */
size_t page_size_of(const json_t *value);

/* Drops the end of an array, so that it takes at most `room` bytes. */
void page_fit(json_t *array, size_t room);

/* The same for the lists of a run's JSON that grow with its machine and its traces. */
void page_fit_run(json_t *run);

/* annotated_source.c: takes the lists, and adds "by_source", "by_variable" and "sources". */
void page_add_program(json_t **data, const cs_symbols *symbols, json_t *by_source,
                      json_t *by_variable);

/* sweep_setting.c: adds "extents", "fixed", "notes", "skipped" and "skipped_count". */
void page_add_sweep_setting(json_t **data, const json_t *results);

/* The pages, a file each. `symbols` may be NULL. */
bool page_write_run(const cli_args *args, const cs_simulation *simulation, const cs_stream *stream,
                    const cs_symbols *symbols, cs_error *error);
bool page_write_gpu(const cli_args *args, const cs_gpu_run *run, const cs_stream *stream,
                    cs_error *error);

/* These draw the object that --json prints. The second frees it, and wants it to have "notes",
 * "holds" and "limited" as well. */
bool page_write_sweep(const cli_args *args, const json_t *results, cs_error *error);
bool page_write_reuse(const cli_args *args, json_t *report, cs_error *error);

bool page_check_plot(const cli_args *args, cs_error *error);
