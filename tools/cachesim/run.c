#include "cachesim/commands.h"
#include "cachesim/run_profile.h"
#include "cachesim/run_screen.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "findings/findings.h"
#include "page/page.h"
#include "report/totals.h"
#include "run/one_machine.h"

static const cli_option run_options[] = {
    CLI_BY_OPTION("say what to mend in a recorded program, and count its misses by these"),
    {"annotate", 0, NULL, "show its source, with each line's counts in the margin"},
    {"callgrind", 0, "FILE", "also write its counts for KCachegrind"},
    {"sharing", 0, NULL, "say what to mend, and rank the lines that cores take from one another"},
    {"dump", 0, NULL, "list what the caches hold at the end"},
    {"registers", 0, "N", "on a GPU, the registers of each thread, for occupancy"},
    {"json", 0, NULL, "write JSON"},
    {"csv", 0, NULL, "write CSV"},
    CLI_FULL_OPTION,
    PAGE_HTML_OPTION,
    PAGE_SVG_OPTION,
    {0},
};

static bool read_options(const cli_args *args, cs_run_options *options, cs_groupings *groupings,
                         cs_error *error) {
    if (!cli_exclude(args, "json", "csv", error) || !cli_exclude(args, "dump", "csv", error) ||
        !cli_exclude(args, "sharing", "csv", error) || !cli_groupings(args, groupings, error)) {
        return false;
    }
    return page_check_files(args, error) && cli_run_options(args, options, error);
}

typedef struct {
    const cli_args *args;
    cs_run_options options;
    cs_groupings groupings;
    cs_simulation simulation;
    cs_stream *stream;
    const cs_symbols *symbols; /* or NULL */
} job;

static bool wants_findings(const job *run) {
    return (run->options.sharing || run->options.attribute || cli_has(run->args, "annotate")) &&
           !cli_has(run->args, "csv");
}

static bool simulate(job *run, const cs_config *config, cs_error *error) {
    const cli_args *args = run->args;
    cs_run_options options = run->options;
    if (cli_has(args, "registers")) {
        return CS_FAIL(error, "--registers needs a GPU's config, such as t4.yaml");
    }
    cs_stream_options reading = {.rereadable = cs_needs_rereading(config),
                                 .thread_limit = config->cores ? 0 : CS_MAX_CORES};
    run->stream = cli_open_traces(args, reading, error);
    if (!run->stream || !cli_check_profile_trace(args, run->stream, error)) {
        return false;
    }
    bool is_alone = args->operand_count <= 1 && !cli_has(args, "per-core");
    if (is_alone && (wants_findings(run) || cli_has(args, "html"))) {
        if (!cs_stream_peek(run->stream, error)) {
            return false;
        }
        options.findings = cs_stream_info(run->stream, 0)->symbols != NULL;
    }
    options.attribute = options.findings || cli_profile_option(args);
    options.timeline = page_is_wanted(args);
    if (cli_has(args, "html")) {
        options.classify = options.attribute = options.sharing = true;
    }
    cli_bar bar;
    bool ok =
        cs_run_stream(&run->simulation, config, &options, run->stream, cli_bar_start(&bar), error);
    cli_bar_end(&bar);
    if (is_alone) {
        run->symbols = cs_stream_info(run->stream, 0)->symbols;
    }
    return ok && cli_check_groupings(&run->groupings, run->stream, error) &&
           (!page_is_wanted(args) ||
            page_write_run(args, &run->simulation, run->stream, run->symbols, error));
}

/* A page's observers add nothing to the output. */
static cs_simulation simulation_as_asked(const job *run) {
    cs_simulation asked = run->simulation;
    asked.classifier = run->options.classify ? asked.classifier : NULL;
    return asked;
}

static cs_result result_as_asked(const job *run) {
    cs_simulation asked = simulation_as_asked(run);
    cs_result result = cs_result_of(&asked, run->stream);
    if (wants_findings(run)) {
        cs_add_findings(&result, &asked, run->symbols);
    }
    if (run->symbols && run->symbols->has_launches) {
        cs_json_set(&result.tree, "hazards", cs_hazards_json(run->symbols));
    }
    if (run->options.sharing) {
        cs_add_sharing(&result, asked.contention, run->symbols,
                       cli_has(run->args, "json") ? CS_SHARING_LINES_IN_JSON
                                                  : CS_SHARING_LINES_SHOWN);
    }
    for (size_t i = 0; i < run->groupings.count; i++) {
        cs_add_grouping(&result.tree, &run->groupings, i,
                        cs_by_json(&asked, run->symbols, run->groupings.each[i]));
    }
    if (cli_has(run->args, "dump") && cli_has(run->args, "json")) {
        cs_json_set(&result.tree, "contents", cs_contents_json(asked.machine));
    }
    return result;
}

static void describe(const job *run, const cs_result *result, cs_text *out) {
    cs_describe_traces(run->stream, out);
    cs_describe_machine(result->config, result->cores, out);
}

static void write_screen(const job *run, const cs_result *result, const cs_text *annotation,
                         cli_screen screen, cs_text *out) {
    json_auto_t *findings = cs_hazards_and_findings(result->tree);
    cli_run_parts parts = {findings};
    cs_blind_spots_text(result->tree, &parts.blind_spots);
    cs_totals_text(result, &parts.totals);
    if (run->symbols && !parts.findings && !run->symbols->has_launches) {
        cs_text_add(&parts.totals, "To learn what to mend in this program, add --by variable.\n");
    }
    if (run->options.check) {
        cs_check_text(result, &parts.tables[parts.table_count++]);
    }
    for (size_t i = 0; i < run->groupings.count; i++) {
        cs_by_summary(result, run->groupings.each[i], screen.columns,
                      &parts.tables[parts.table_count++]);
        parts.table_count += cs_by_fetch_summary(result, run->groupings.each[i], screen.columns,
                                                 &parts.tables[parts.table_count]);
    }
    if (run->options.sharing) {
        cs_sharing_text(result, screen.columns, &parts.tables[parts.table_count++]);
    }
    if (cli_has(run->args, "dump")) {
        cs_contents_text(run->simulation.machine, &parts.listings);
    }
    cs_text_add(&parts.listings, cs_text_string(annotation));
    describe(run, result, &parts.setting);
    cs_result_text(result, &parts.counts);
    cli_fit_run(screen, &parts, out);
}

static void write_text(const job *run, const cs_result *result, const cs_text *annotation,
                       cs_text *out) {
    cli_screen screen = cli_screen_of(run->args);
    if (screen.rows) {
        write_screen(run, result, annotation, screen, out);
        return;
    }
    json_auto_t *findings = cs_hazards_and_findings(result->tree);
    if (findings) {
        cs_findings_text(findings, SIZE_MAX, "", out);
        cs_blind_spots_text(result->tree, out);
        cs_text_add(out, "\n");
    }
    cs_totals_text(result, out);
    cs_text_add(out, "\n");
    describe(run, result, out);
    cs_result_text(result, out);
    cs_check_text(result, out);
    if (cli_has(run->args, "dump")) {
        cs_contents_text(run->simulation.machine, out);
    }
    for (size_t i = 0; i < run->groupings.count; i++) {
        cs_text_add(out, "\n");
        cs_by_text(result, run->groupings.each[i], CS_AS_TEXT, out);
    }
    if (run->options.sharing) {
        cs_text_add(out, "\n");
        cs_sharing_text(result, 0, out);
    }
    cs_text_add(out, cs_text_string(annotation));
}

static void write_csv(const cs_groupings *groupings, const cs_result *result, cs_text *out) {
    if (groupings->count == 0) {
        cs_result_csv(result, out);
    }
    for (size_t i = 0; i < groupings->count; i++) {
        cs_auto_text csv = {0};
        cs_by_text(result, groupings->each[i], CS_AS_CSV, &csv);
        cs_join_csv(groupings, i, &csv, out);
    }
}

static bool write_profile(const job *run, cs_text *out, cs_error *error) {
    cs_simulation asked = simulation_as_asked(run);
    cs_profile profile = cs_profile_of(&asked, run->symbols);
    return cli_write_profile(run->args, &profile, run->stream, out, error);
}

static void write_notes(const job *run, const cs_result *result, cs_text *notes) {
    cs_trace_notes(run->stream, notes);
    cli_grouping_notes(&run->groupings, run->stream, notes);
    cs_fetch_notes(result->config, run->stream, notes);
    cs_run_notes(run->simulation.machine, notes);
    for (size_t i = 0; i < run->groupings.count; i++) {
        cs_grouping grouping = run->groupings.each[i];
        if (cs_unnamed_code_note(cs_rows_by(result->tree, grouping), grouping, notes)) {
            break;
        }
    }
    if (run->symbols && run->symbols->has_launches && !cli_has(run->args, "config")) {
        cs_text_add(notes, "this CUDA program ran on a CPU's cache; for a GPU, give -c t4.yaml\n");
    }
    if (run->options.sharing && !run->symbols) {
        cs_text_add(notes, "findings need the names that one trace from 'cachesim record' has, so "
                           "here lines go by their addresses\n");
    } else if (json_object_get(result->tree, "findings") && run->symbols &&
               run->symbols->version < 2 && result->cores > 1) {
        cs_text_add(notes,
                    "this recording is from an older cachesim; a new one would give findings "
                    "on fields, locks and latent false sharing too\n");
    }
}

static int report(const job *run, cs_text *out, cs_error *error) {
    cs_auto_text annotation = {0};
    if (!write_profile(run, &annotation, error)) {
        return CLI_FAILED;
    }
    cs_result result = result_as_asked(run);
    cs_text notes = {0};
    write_notes(run, &result, &notes);
    if (cli_has(run->args, "json")) {
        cs_json_write(json_incref(result.tree), out);
    } else if (!cli_has(run->args, "csv")) {
        write_text(run, &result, &annotation, out);
    } else {
        write_csv(&run->groupings, &result, out);
        cs_check_text(&result, &notes);
    }
    cli_notes(&notes);
    out->failed |= !result.tree || result.sharing_advice.failed || annotation.failed;
    int status = json_is_false(cs_json_at(result.tree, "check.passed")) ? CLI_NO : CLI_DONE;
    cs_result_free(&result);
    return status;
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    if (!cli_check_profile_options(args, error)) {
        return CLI_FAILED;
    }
    if (cli_config_count(args) > 1) {
        return cli_compare(args, out, error);
    }
    job asked = {args};
    cs_config config;
    if (!read_options(args, &asked.options, &asked.groupings, error) ||
        !cli_machine(args, &config, error)) {
        return CLI_FAILED;
    }
    if (config.gpu.present) {
        return cli_run_gpu(args, &config, &asked.groupings, out, error);
    }
    int status = simulate(&asked, &config, error) ? report(&asked, out, error) : CLI_FAILED;
    cs_simulation_free(&asked.simulation);
    cs_stream_close(asked.stream);
    return status;
}

const cli_command cli_run_command = {
    .name = "run",
    .usage = "[run] [-c CONFIG] [OPTION...] [TRACE...]",
    .summary = "Simulate caches on a trace, or on standard input",
    .examples = "  cachesim -c 2way.yaml trace.gz\n"
                "  cachesim --cache 1K --line 16 --ways 2 --classify trace.txt\n"
                "  cachesim -c desktop.yaml --set L2.size=1M --json trace.gz\n"
                "  cachesim -c direct.yaml -c 2way.yaml trace.gz\n"
                "  cachesim -c 2way.yaml --sharing --by variable sum.gz\n"
                "  cachesim -c desktop.yaml --by function,field --annotate sum.gz\n"
                "  cachesim -c t4.yaml --by source transpose.gz\n"
                "  cachesim -c smp.yaml --protocol dragon --per-core p0.txt p1.txt\n",
    .options = {cli_config_options, cli_machine_options, cli_trace_options, cli_simulation_options,
                run_options},
    .run = run,
};
