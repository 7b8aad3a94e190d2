#include "report/diff/diff.h"

#include "cachesim/commands.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/screen.h"
#include "run/one_machine.h"

static const cli_option diff_options[] = {
    CLI_BY_OPTION("compare by these (default variable,source)"),
    {"warmup", 0, "N", "simulate the first N references of each without counting them"},
    {"limit", 0, "N", "stop each after N references"},
    {"force", 0, NULL, "compare them even if they look like different programs"},
    {"json", 0, NULL, "write JSON"},
    {"csv", 0, NULL, "write CSV"},
    CLI_FULL_OPTION,
    {0},
};

typedef struct {
    cs_stream *stream;
    cs_simulation simulation;
    cs_gpu_run gpu;
} recording;

typedef struct {
    const cli_args *args;
    cs_config config;
    cs_groupings groupings;
    recording versions[CS_VERSIONS];
    cs_profile profiles[CS_VERSIONS];
} job;

static bool read_options(job *diff, cs_error *error) {
    const cli_args *args = diff->args;
    if (args->operand_count != CS_VERSIONS) {
        return CS_FAIL(error, "diff takes two recordings, as in 'cachesim diff -c desktop.yaml "
                              "old.gz new.gz'");
    }
    if (strcmp(args->operands[CS_OLD], "-") == 0 && strcmp(args->operands[CS_NEW], "-") == 0) {
        return CS_FAIL(error, "only one of the recordings can be standard input");
    }
    if (!cli_exclude(args, "json", "csv", error) || !cli_groupings(args, &diff->groupings, error)) {
        return false;
    }
    if (diff->groupings.count == 0) {
        diff->groupings = (cs_groupings){{CS_BY_VARIABLE, CS_BY_SOURCE}, 2};
    }
    return cli_machine(args, &diff->config, error);
}

static cs_string how_to_compare_totals(const job *diff) {
    const char *config = cli_value(diff->args, "config");
    cs_string machine = cs_string_of("%s%s", config ? " -c " : "", config ? config : "");
    const char *const *paths = diff->args->operands;
    return diff->config.gpu.present
               ? cs_string_of("To compare the totals of CUDA traces, run 'cachesim%s' on each.",
                              machine.text)
               : cs_string_of("To compare their totals: cachesim sweep%s %s %s", machine.text,
                              paths[CS_OLD], paths[CS_NEW]);
}

static bool open_version(job *diff, unsigned version, cs_error *error) {
    cli_args one = *diff->args;
    one.operands += version;
    one.operand_count = 1;
    cs_stream_options reading = {.rereadable = cs_needs_rereading(&diff->config),
                                 .thread_limit = diff->config.cores ? 0 : CS_MAX_CORES};
    cs_stream *stream = diff->versions[version].stream = cli_open_traces(&one, reading, error);
    return stream && cli_check_symbols(stream, "diff", how_to_compare_totals(diff).text, error);
}

static bool simulate(job *diff, unsigned version, cs_progress progress, cs_error *error) {
    recording *run = &diff->versions[version];
    if (diff->config.gpu.present) {
        cs_gpu_options options = {0};
        if (!cli_gpu_options(diff->args, &options, error) ||
            !cs_run_gpu(&run->gpu, &diff->config, options, run->stream, progress, error)) {
            return false;
        }
        diff->profiles[version] = cs_gpu_profile_of(&run->gpu);
        return true;
    }
    cs_run_options options;
    if (!cli_run_options(diff->args, &options, error)) {
        return false;
    }
    options.classify = options.attribute = true;
    if (!cs_run_stream(&run->simulation, &diff->config, &options, run->stream, progress, error)) {
        return false;
    }
    diff->profiles[version] =
        cs_profile_of(&run->simulation, cs_stream_info(run->stream, 0)->symbols);
    return true;
}

static bool run_version(job *diff, unsigned version, cs_error *error) {
    const char *name = cs_stream_info(diff->versions[version].stream, 0)->name;
    cli_bar bar;
    bool ok = simulate(diff, version, cli_bar_start(&bar), error);
    cli_bar_end(&bar);
    ok = ok && cli_check_groupings(&diff->groupings, diff->versions[version].stream, error);
    return ok || (!cs_starts_with(error->message, name) && !cs_starts_with(error->message, "--") &&
                  CS_REWORD(error, "%s: %s", name, error->message));
}

static void write_notes(const job *diff) {
    cs_text notes = {0};
    for (unsigned version = 0; version < CS_VERSIONS; version++) {
        const cs_stream *stream = diff->versions[version].stream;
        cs_trace_notes(stream, &notes);
        cli_grouping_notes(&diff->groupings, stream, &notes);
        if (diff->profiles[version].symbols->text_count == 0) {
            cs_text_printf(&notes, "%s holds no source, so lines are matched by number\n",
                           cs_stream_info(stream, 0)->name);
        }
    }
    bool has_fetches = diff->profiles[CS_NEW].has_fetches;
    if (diff->profiles[CS_OLD].has_fetches != has_fetches) {
        cs_text_printf(&notes,
                       "only %s was recorded by Valgrind, so only it has fetches, libraries, the "
                       "start-up and all of the stack; record both in one way to judge a change\n",
                       diff->args->operands[has_fetches ? CS_NEW : CS_OLD]);
    } else {
        cs_fetch_notes(&diff->config, diff->versions[CS_NEW].stream, &notes);
    }
    if (diff->profiles[CS_NEW].symbols->has_launches && !cli_has(diff->args, "config")) {
        cs_text_add(&notes, "this CUDA program ran on a CPU's cache; for a GPU, give -c t4.yaml\n");
    }
    cli_notes(&notes);
}

static void write_json(const job *diff, cs_diff *result, cs_text *out) {
    cs_text summary = {0};
    json_t *traces = json_array();
    cs_diff_summary(result, &summary);
    cs_text_truncate(&summary, summary.length - 1);
    for (unsigned version = 0; version < CS_VERSIONS; version++) {
        json_auto_t *one = cs_traces_json(diff->versions[version].stream);
        cs_json_add(&traces, json_incref(json_array_get(one, 0)));
    }
    CS_SET(&result->tree, {"summary", cs_json_take_text(&summary)}, {"traces", traces});
    cs_json_write(json_incref(result->tree), out);
}

static void write_text(const job *diff, const cs_diff *result, cs_text *out) {
    enum { LAST_LINES = 3 }; /* a blank one, the offer of --full, and the prompt */
    cli_screen screen = cli_screen_of(diff->args);
    cs_diff_summary(result, out);
    cli_fit_width(screen, out);
    size_t used = cs_span_count(cs_span_of(cs_text_string(out)), '\n') + LAST_LINES;
    bool is_cut =
        cs_diff_text(result, screen.columns, screen.rows - cs_min(screen.rows, used), out);
    is_cut |= cli_fit_width(screen, out);
    /* Each table has had its share of the rows, so none is dropped. */
    cli_fit_height((cli_screen){screen.columns, screen.rows ? SIZE_MAX : 0}, is_cut, out);
}

static bool report(const job *diff, cs_text *out, cs_error *error) {
    cs_diff result = cs_diff_of(diff->profiles, &diff->groupings);
    bool ok = (result.tree || CS_OUT_OF_MEMORY(error)) &&
              (result.is_one_program || cli_has(diff->args, "force") ||
               CS_FAIL(error,
                       "%s and %s look like different programs: they share few lines, and few of "
                       "their busy variables.\n  diff compares one program before and after a "
                       "change; --force goes on anyway.\n  %s",
                       diff->args->operands[CS_OLD], diff->args->operands[CS_NEW],
                       how_to_compare_totals(diff).text));
    if (ok) {
        write_notes(diff);
        if (cli_has(diff->args, "json")) {
            write_json(diff, &result, out);
        } else if (cli_has(diff->args, "csv")) {
            cs_diff_csv(&result, out);
        } else {
            write_text(diff, &result, out);
        }
    }
    json_decref(result.tree);
    return ok;
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    job diff = {args};
    bool ok = read_options(&diff, error) && open_version(&diff, CS_OLD, error) &&
              open_version(&diff, CS_NEW, error) && run_version(&diff, CS_OLD, error) &&
              run_version(&diff, CS_NEW, error) && report(&diff, out, error);
    for (recording *each = diff.versions; each < diff.versions + CS_VERSIONS; each++) {
        cs_simulation_free(&each->simulation);
        cs_gpu_run_free(&each->gpu);
        cs_stream_close(each->stream);
    }
    return ok ? CLI_DONE : CLI_FAILED;
}

const cli_command cli_diff_command = {
    .name = "diff",
    .usage = "diff [-c CONFIG] [OPTION...] OLD NEW",
    .summary = "Say what a change to a program made better, and what worse",
    .examples = "  cachesim diff -c desktop.yaml sum.gz sum-padded.gz\n"
                "  cachesim diff -c desktop.yaml --by field,function old.gz new.gz\n"
                "  cachesim diff -c t4.yaml --json old.gz new.gz\n",
    .options = {cli_config_options, cli_machine_options, diff_options},
    .run = run,
};
