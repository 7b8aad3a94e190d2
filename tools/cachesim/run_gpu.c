/* `run`, when the config is a GPU. */
#include "cachesim/commands.h"
#include "cachesim/run_profile.h"
#include "cachesim/run_screen.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "findings/findings.h"
#include "page/page.h"
#include "report/totals.h"

bool cli_gpu_options(const cli_args *args, cs_gpu_options *options, cs_error *error) {
    static const char *const for_cpus[] = {"warmup",  "per-core", "classify",
                                           "sharing", "check",    "dump"};
    for (size_t i = 0; i < CS_COUNT_OF(for_cpus); i++) {
        if (cli_has(args, for_cpus[i])) {
            return CS_FAIL(error,
                           "--%s does not apply to a GPU; a CPU's config, such as "
                           "desktop.yaml, runs a CUDA trace too",
                           for_cpus[i]);
        }
    }
    return cli_count(args, "limit", 1, UINT64_MAX, &options->limit, error) &&
           cli_count(args, "registers", 1, UINT8_MAX, &options->registers, error);
}

static void write_csv(const cs_gpu_run *run, const cs_groupings *groupings, const json_t *object,
                      cs_text *out) {
    if (groupings->count == 0) {
        cs_gpu_csv(run, out);
    }
    for (size_t i = 0; i < groupings->count; i++) {
        cs_auto_text csv = {0};
        cs_gpu_by_csv(cs_rows_by(object, groupings->each[i]), groupings->each[i], &csv);
        cs_join_csv(groupings, i, &csv, out);
    }
}

static void write_screen(const cs_gpu_run *run, const cs_stream *stream,
                         const cs_groupings *groupings, const json_t *object,
                         const cs_text *annotation, cli_screen screen, cs_text *out) {
    json_auto_t *findings = cs_hazards_and_findings(object);
    cli_run_parts parts = {findings};
    cs_text_add(&parts.listings, cs_text_string(annotation));
    cs_gpu_totals_text(run, &parts.totals);
    for (size_t i = 0; i < groupings->count; i++) {
        cs_gpu_by_text(cs_rows_by(object, groupings->each[i]), groupings->each[i],
                       &parts.tables[parts.table_count++]);
    }
    cs_describe_traces(stream, &parts.counts);
    cs_gpu_text(run, &parts.counts);
    cli_fit_run(screen, &parts, out);
}

static void write_text(const cs_gpu_run *run, const cs_stream *stream,
                       const cs_groupings *groupings, const json_t *object,
                       const cs_text *annotation, cs_text *out) {
    json_auto_t *findings = cs_hazards_and_findings(object);
    cs_findings_text(findings, SIZE_MAX, "", out);
    if (json_array_size(json_object_get(object, "findings"))) {
        cs_text_add(out,
                    "\nJudge a change by its sectors and passes: waste can raise a hit rate.\n");
    }
    cs_text_add(out, "\n");
    cs_gpu_totals_text(run, out);
    cs_text_add(out, "\n");
    cs_describe_traces(stream, out);
    cs_gpu_text(run, out);
    for (size_t i = 0; i < groupings->count; i++) {
        cs_gpu_by_text(cs_rows_by(object, groupings->each[i]), groupings->each[i], out);
    }
    cs_text_add(out, cs_text_string(annotation));
}

static void write_result(const cli_args *args, const cs_gpu_run *run, const cs_stream *stream,
                         const cs_groupings *groupings, const cs_text *annotation, cs_text *out) {
    json_auto_t *object = cli_has(args, "csv") ? json_object() : cs_gpu_json(run);
    cli_screen screen = cli_screen_of(args);
    CS_SET(&object, {"hazards", cs_hazards_json(run->symbols)}, {"traces", cs_traces_json(stream)});
    for (size_t i = 0; i < groupings->count; i++) {
        cs_add_grouping(&object, groupings, i, cs_gpu_by_json(run, groupings->each[i]));
    }
    out->failed |= !object || annotation->failed;
    if (cli_has(args, "json")) {
        cs_json_write(json_incref(object), out);
    } else if (cli_has(args, "csv")) {
        write_csv(run, groupings, object, out);
    } else if (screen.rows) {
        write_screen(run, stream, groupings, object, annotation, screen, out);
    } else {
        write_text(run, stream, groupings, object, annotation, out);
    }
}

int cli_run_gpu(const cli_args *args, const cs_config *config, const cs_groupings *groupings,
                cs_text *out, cs_error *error) {
    cs_gpu_options options = {0};
    cs_stream *stream =
        cli_gpu_options(args, &options, error) &&
                (args->operand_count <= 1 || CS_FAIL(error, "a GPU takes one trace"))
            ? cli_open_traces(args, (cs_stream_options){0}, error)
            : NULL;
    if (!stream || !cli_check_profile_trace(args, stream, error)) {
        cs_stream_close(stream);
        return CLI_FAILED;
    }
    cs_gpu_run run;
    cli_bar bar;
    bool ok = cs_run_gpu(&run, config, options, stream, cli_bar_start(&bar), error);
    cli_bar_end(&bar);
    ok = ok && cli_check_groupings(groupings, stream, error) &&
         (!page_is_wanted(args) || page_write_gpu(args, &run, stream, error));
    if (ok) {
        cs_text notes = {0};
        cs_trace_notes(stream, &notes);
        cli_grouping_notes(groupings, stream, &notes);
        cli_notes(&notes);
        cs_auto_text annotation = {0};
        cs_profile profile = cs_gpu_profile_of(&run);
        ok = cli_write_profile(args, &profile, stream, &annotation, error);
        write_result(args, &run, stream, groupings, &annotation, out);
    }
    cs_gpu_run_free(&run);
    cs_stream_close(stream);
    return ok ? CLI_DONE : CLI_FAILED;
}
