#include "base/word_list.h"
#include "cachesim/commands.h"
#include "cachesim/steps_question.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "tutor/steps/lookup/lookup.h"

#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_ROWS = 200 };

static const cli_option steps_options[] = {
    {"seq", 0, "SEQUENCE", "'8, 12, 0', '(0..60 step 4) x 2', 'P1 R u, P3 W u=7' or 'P1 TAS L'"},
    {"array", 0, "DECLARATION", "'int a[8][8] at 0x100'; read through, unless there is a loop"},
    {"loop", 0, "CODE", "'for (i = 0; i < 8; i++) sum += a[i][0];'"},
    {"order", 0, "row|column", "how arrays are read through (default row)"},
    {"column-major", 0, NULL, "arrays are stored by columns"},
    {"element", 0, "SIZE", "the element of an array that has no type"},
    {"sizeof", 0, "LIST", "the bytes of C's types: 'pointer=4, long=4, int=2'"},
    {"repeat", 0, "N", "go through the references N times"},
    {"preload", 0, "SEQUENCE", "what the caches hold first: '8, 12', 'set 3 tag 0xFF' or 'P1 S u'"},
    {"init", 0, "u=5", "what memory holds first"},
    {"same-line", 0, "x1,x2", "these variables share a line"},
    {"same-set", 0, "A1,A2", "these variables compete for a set"},
    {"directory", 0, NULL, "use a directory, whose home lies apart from the processors"},
    {"home", 0, "PROCESSOR", "use a directory, at this processor's node"},
    {"cost", 0, "PRICES", "hit=1,upgrade=60,transfer=90"},
    TUTOR_PAGING_OPTIONS,
    {"versus", 0, NULL, "add a machine: the first, as the options after this change it"},
    {"why", 0, NULL, "explain each step"},
    {"rows", 0, "N", "show only the first N steps"},
    {"warmup", 0, "N", "start the steps after N references of a trace"},
    PAGE_HTML_OPTION,
    CLI_FULL_OPTION,
    {0},
};

static bool join_texts(question *asked, cs_error *error) {
    static const char *const names[] = {"seq",   "preload", "init", "same-line", "same-set",
                                        "array", "loop",    "cost", NULL};
    const cli_args *args = asked->args;
    bool ok = true;
    for (size_t i = 0; ok && i < args->given_count; i++) {
        int index = cs_word_index(args->given[i].option->name, names);
        if (index >= 0) {
            cs_text *text = &asked->texts[index];
            cs_text_printf(text, "%s%s ", text->length ? (index == LOOP ? "\n" : ";") : "",
                           args->given[i].value);
            ok = !text->failed || CS_OUT_OF_MEMORY(error);
        }
    }
    return ok;
}

static bool is_from_trace(const cli_args *args) {
    return !cli_has(args, "seq") && !cli_has(args, "array") && !cli_has(args, "loop");
}

static bool check_sources(const cli_args *args, cs_error *error) {
    if (is_from_trace(args)) {
        struct stat input;
        bool is_redirected = fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
        return args->operand_count || is_redirected ||
               CS_FAIL(error, "give the references: --seq '8, 12, 0', --array, --loop or a trace");
    }
    if (args->operand_count) {
        return CS_FAIL(error,
                       "'%s' is left over; put a sequence or a size in quotes, as in --seq "
                       "'8, 12, 0' or --line '2 words'",
                       cs_excerpt_string(args->operands[0]).text);
    }
    for (size_t i = 0; i < args->given_count; i++) {
        for (const cli_option *option = cli_trace_options; option->name; option++) {
            if (args->given[i].option == option && strcmp(option->name, "limit") != 0) {
                return CS_FAIL(error, "--%s is for a trace", option->name);
            }
        }
    }
    return cli_exclude(args, "seq", "array", error) && cli_exclude(args, "seq", "loop", error) &&
           cli_exclude(args, "order", "loop", error);
}

static bool take_batch(void *context, cs_batch batch, cs_error *error) {
    question *asked = context;
    bool ok = true;
    for (unsigned which = 0; ok && which < asked->count; which++) {
        ok = tutor_add_batch(&asked->sequences[which], batch, error);
    }
    return ok;
}

static bool read_element(const cli_args *args, unsigned *bytes, cs_error *error) {
    const char *text = cli_value(args, "element");
    uint64_t value = 0;
    bool ok = text && cs_parse_bytes(text, &value) && value && value <= CS_MAX_REF_SIZE;
    *bytes = (unsigned)value;
    return ok || !text ||
           CS_FAIL(error, "--element needs a size from 1 to 65,535 bytes, not '%s'",
                   cs_excerpt_string(text).text);
}

static bool answer(question *asked, unsigned which, cs_error *error) {
    static const char *const orders[] = {"row", "column", NULL};
    const cli_args *args = asked->args;
    const tutor_machine *machine = &asked->machines[which];
    tutor_sequence *sequence = &asked->sequences[which];
    tutor_question_text script = {
        .sequence = asked->texts[SEQUENCE].bytes,
        .preload = asked->texts[PRELOAD].bytes,
        .init = asked->texts[INIT].bytes,
        .same_line = asked->texts[SAME_LINE].bytes,
        .same_set = asked->texts[SAME_SET].bytes,
        .arrays = asked->texts[ARRAYS].bytes,
        .loop = asked->texts[LOOP].bytes,
        .sizes = cli_value(args, "sizeof"),
        .column_major = cli_has(args, "column-major"),
        .home = machine->home,
        .numbers_processors = cli_has(args, "protocol") || cli_has(args, "cores") ||
                              cli_has(args, "directory") || cli_has(args, "home") ||
                              asked->view.book->numbers_processors,
        .unit_bytes = machine->unit_bytes,
    };
    int order = 0;
    uint64_t times = 1;
    uint64_t limit = UINT64_MAX;
    bool ok = cli_choice(args, "order", orders, &order, error) &&
              read_element(args, &script.element, error) &&
              cli_count(args, "repeat", 1, TUTOR_MOST_ITEMS, &times, error) &&
              cli_count(args, "limit", 1, UINT64_MAX, &limit, error) &&
              tutor_ask_radix(args, &machine->geometry, &script.radix, error) &&
              tutor_ask_paging(args, machine, &asked->tables, &script, error);
    script.paging.odd_page = asked->restated.odd_page;
    script.by_columns = order == 1;
    for (unsigned text = SEQUENCE; which == 0 && text <= PRELOAD; text++) {
        ok = ok && tutor_check_typed_list(&script.radix, &asked->texts[text], error);
    }
    ok = ok && tutor_resolve_sequence(&script, &machine->config, sequence, error) &&
         tutor_repeat(&sequence->main, 0, times, error);
    sequence->main.count =
        asked->stream ? sequence->main.count : cs_min(sequence->main.count, limit);
    asked->view.as_coherence |= sequence->names_processors || sequence->cores > 1 ||
                                machine->config.cores > 1 ||
                                machine->config.coherence.interconnect == CS_DIRECTORY;
    size_t most_steps = sequence->main.count - cs_min(asked->options.warmup, sequence->main.count);
    if (ok && asked->options.rows > TUTOR_MOST_ROWS && most_steps > TUTOR_MOST_ROWS) {
        return CS_FAIL(error,
                       "%s steps are past the limit of 65,536 rows; give --rows N, and the "
                       "totals will still cover them all",
                       cs_show_count(most_steps).text);
    }
    tutor_step_options options = asked->options;
    if (ok && options.warmup && machine->config.vm.present && cli_has(args, "html")) {
        return CS_FAIL(error, "a page cannot start after a warm-up on a machine that translates; "
                              "leave out --warmup or --html");
    }
    options.watch = cli_has(args, "html") ? page_watch_steps : NULL;
    options.watcher = &asked->replays[which];
    if (!cli_has(args, "cost") && !asked->view.as_coherence) {
        options.prices = NULL;
    }
    return ok &&
           tutor_run_steps(&machine->config, sequence, &options, &asked->steps[which], error) &&
           (!tutor_has_start(sequence) ||
            tutor_run_steps(&machine->config, sequence,
                            &(tutor_step_options){.only_preloads = true}, &asked->starts[which],
                            error));
}

static bool gives_latencies(const cli_args *args) {
    bool gives = cli_has(args, "config");
    for (const cli_given *each = args->given; each < args->given + args->given_count; each++) {
        gives |= strcmp(each->option->name, "set") == 0 && strstr(each->value, "latency");
    }
    return gives;
}

static bool read_options(question *asked, const tutor_sheet *sheet, cs_error *error) {
    const cli_args *args = asked->args;
    bool is_for_program = cli_has(args, "json") || sheet->style == CS_AS_CSV;
    uint64_t rows = !tutor_sheet_wants(sheet, "steps") && sheet->only && !cli_has(args, "html") ? 0
                    : is_for_program ? UINT32_MAX
                                     : USUAL_ROWS;
    if (!join_texts(asked, error) || !tutor_load_tables(args, &asked->tables, error) ||
        !tutor_ask_textbook(args, &asked->view.book, error) ||
        !cli_count(args, "rows", 0, TUTOR_MOST_ROWS, &rows, error) ||
        !tutor_count_machines(args, &asked->count, error)) {
        return false;
    }
    const char *prices = cli_has(args, "cost") ? asked->texts[COST].bytes : asked->view.book->cost;
    asked->view.why = cli_has(args, "why");
    asked->view.tells_cycles = gives_latencies(args);
    asked->view.may_cut_rows =
        sheet->screen.rows && sheet->screen.rows < rows && !sheet->only && !cli_has(args, "rows");
    asked->options = (tutor_step_options){rows, prices ? &asked->prices : NULL};
    if (cli_has(args, "warmup") && !is_from_trace(args)) {
        return CS_FAIL(error, "--warmup is for a trace; give --preload what the caches hold first");
    }
    return cli_count(args, "warmup", 0, UINT64_MAX, &asked->options.warmup, error) &&
           (!prices || tutor_read_prices(prices, &asked->prices, error));
}

/* One reference to empty frames, or to an empty cache of one set, would be no question. */
static bool part_reference_string(question *asked) {
    const cli_args *args = asked->args;
    const tutor_machine *machine = asked->machines;
    bool has_start = cli_has(args, "page-table") || cli_has(args, "tlb-table") ||
                     cli_has(args, "cache-table") || cli_has(args, "preload");
    bool may_be_string = machine->counts_pages ? !asked->restated.odd_page
                                               : machine->assumed_blocks &&
                                                     cs_first_cache(&machine->config)->sets == 1 &&
                                                     !has_start && !cli_has(args, "radix");
    return may_be_string && tutor_part_reference_string(&asked->texts[SEQUENCE],
                                                        has_start || !machine->counts_pages);
}

static bool work_out(question *asked, cs_error *error) {
    const cli_args *args = asked->args;
    bool ok = true;
    for (unsigned which = 0; ok && which < asked->count; which++) {
        ok = tutor_ask_machine(args, asked->view.book, asked->machines, which, error);
    }
    asked->was_parted = ok && part_reference_string(asked);
    if (ok && is_from_trace(args)) {
        if (cli_has(args, "unit") &&
            (asked->machines->geometry.unit != TUTOR_BYTES || asked->machines->counts_pages)) {
            return CS_FAIL(error, "a trace's addresses count bytes; give others with --seq");
        }
        for (unsigned which = 0; which < asked->count; which++) {
            asked->machines[which].unit_bytes = 1;
            asked->machines[which].geometry.unit = TUTOR_BYTES;
        }
        asked->stream = cli_open_traces(args, (cs_stream_options){0}, error);
        ok = asked->stream && cli_read_traces(args, asked->stream, take_batch, asked, error);
    }
    for (unsigned which = 0; ok && which < asked->count; which++) {
        ok = answer(asked, which, error) &&
             (asked->steps[which].total == asked->steps->total ||
              CS_FAIL(error, "one machine has no cache for a kind of reference that another "
                             "has, so their steps do not line up"));
    }
    return ok;
}

static bool check_page(const question *asked, cs_error *error) {
    for (const tutor_steps *steps = asked->steps; steps < asked->steps + asked->count; steps++) {
        if (steps->stopped.denials ||
            (tutor_paging_of(steps)->lacks_table && tutor_paging_total(steps, CS_PAGE_FAULTS))) {
            return CS_FAIL(
                error, "--html cannot show %s",
                steps->stopped.denials
                    ? "a protection fault"
                    : "a TLB's miss with no page table; give --page-table or --on-fault load");
        }
    }
    return true;
}

static bool simulate(question *asked, const cli_args *typed, tutor_sheet *sheet, cs_error *error) {
    bool ok = work_out(asked, error) &&
              (!cli_has(typed, "html") ||
               (check_page(asked, error) &&
                page_write_steps(typed, asked->steps, asked->replays, asked->count, &asked->view,
                                 asked->stream, error)));
    if (ok) {
        cli_write_steps_answer(asked, sheet);
    }
    return ok;
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    static const char *const tables[] = {"steps",     "summary",     "arrays", "contents",
                                         "preloaded", "conventions", "tlb",    "pages",
                                         "given-tlb", "given-pages", NULL};
    question *asked = calloc(1, sizeof *asked);
    tutor_sheet sheet;
    if (!asked) {
        CS_OUT_OF_MEMORY(error);
        return CLI_FAILED;
    }
    asked->args = &asked->restated.args;
    bool ok = tutor_restate_options(args, &asked->restated, error) &&
              tutor_ask_sheet(args, tables, out, &sheet, error) && check_sources(args, error) &&
              page_check_files(args, error) && read_options(asked, &sheet, error) &&
              (tutor_asks_for_lookups(args)
                   ? tutor_answer_lookups(asked->args, &asked->tables.given,
                                          cs_text_string(&asked->texts[SEQUENCE]), &sheet, error)
                   : simulate(asked, args, &sheet, error));
    if (ok) {
        tutor_sheet_end(&sheet);
    }
    for (unsigned which = 0; which < TUTOR_MOST_MACHINES; which++) {
        page_replay_free(&asked->replays[which]);
        tutor_steps_free(&asked->steps[which]);
        tutor_steps_free(&asked->starts[which]);
        tutor_sequence_free(&asked->sequences[which]);
    }
    for (unsigned text = 0; text < TEXTS; text++) {
        cs_text_free(&asked->texts[text]);
    }
    tutor_table_files_free(&asked->tables);
    cs_stream_close(asked->stream);
    free(asked->restated.args.given);
    free(asked);
    return ok ? CLI_DONE : CLI_FAILED;
}

const cli_command cli_steps_command = {
    .name = "steps",
    .usage = "steps [OPTION...] --seq SEQUENCE | --array ... [--loop ...] | TRACE...",
    .summary = "Follow a short sequence through the caches, a row for each reference",
    .examples =
        "  cachesim steps --lines 4 --ways 2 --seq '8, 12, 0, 12, 8' --why\n"
        "  cachesim steps --protocol mesi --seq 'R1 R2 W1 R2' --versus --protocol dragon\n"
        "  cachesim steps --lines 32 --line 64 --array 'char a[50][50] at 0x1100' --repeat 2\n"
        "  cachesim steps --page 4KB --tlb 4 --page-table '0:5, 3:6' --seq '2227, 4669'\n",
    .options = {steps_options, cli_config_options, cli_machine_options, tutor_geometry_options,
                cli_trace_options, tutor_sheet_options},
    .run = run,
};
