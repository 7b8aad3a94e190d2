#include "cli/inputs.h"

#include "cli/console.h"
#include "config/override.h"
#include "report/report.h"

#include <unistd.h>

const cli_option cli_config_options[] = {
    {"config", 'c', "FILE", "the machine: a YAML file, or a bundled one"},
    {"cache", 0, "SIZE", "the size of L1 (default 32KiB)"},
    {"line", 0, "SIZE", "its line (default 64)"},
    {"ways", 0, "N", "its ways: a number, direct (default) or full"},
    {"replacement", 0, "P", NULL, cs_policy_names},
    {"write", 0, "back|through", "its write policy"},
    {"protocol", 0, "P", "mesi, msi, moesi, dragon, none ... or a file"},
    {"page", 0, "SIZE", "translate addresses, in such pages (default 4KiB)"},
    {"frames", 0, "N", "the pages that memory holds (default: all)"},
    {"levels", 0, "N", "the levels of the page table (default 1)"},
    {"tlb", 0, "ENTRIES", "a TLB of this many entries"},
    {"tlb-ways", 0, "N", "its ways: a number, direct or full (default)"},
    {0},
};

const cli_option cli_machine_options[] = {
    {"allocate", 0, "yes|no", "whether a write miss in L1 loads the line"},
    {"cores", 0, "N", "the number of cores"},
    {"set", 0, "KEY=VALUE", "change any key: L2.ways=8, coherence.upgrade=false"},
    {0},
};

const cli_option cli_trace_options[] = {
    {"format", 0, "NAME", "the format of the trace, if it is not to be recognised"},
    {"columns", 0, "LIST", "or its columns: core,op,address,size,pc, and - to ignore one"},
    {"ops", 0, "CODE=OP,...", "its own codes: 0=read,1=write,3=invalidate,9=skip"},
    {"radix", 0, "2|8|10|16", "the base of its addresses (default 16)"},
    {"decimal", 0, NULL, "the same as --radix 10"},
    {"per-core", 0, NULL, "the files are one for each core"},
    {"limit", 0, "N", "stop after N references"},
    {0},
};

const cli_option cli_simulation_options[] = {
    {"warmup", 0, "N", "simulate the first N references without counting them"},
    {"interleave", 0, "round-robin|timed", "how --per-core files take turns"},
    {"classify", 0, NULL, "say why each miss happened"},
    {"check", 0, NULL, "check that every read sees the latest write"},
    {0},
};

bool cli_apply(cs_node *root, const cli_given *given, cs_error *error) {
    const char *name = given->option->name;
    const char *value = given->value;
    cs_string origin = cs_string_of("--%s %s", name, cs_excerpt_string(value).text);
    if (strcmp(name, "set") != 0) {
        return !cs_short_key(name) ||
               cs_config_set(root, cs_short_key(name), value, origin.text, error);
    }
    int length = (int)strcspn(value, "=");
    return length && value[length]
               ? cs_config_set(root, cs_string_of("%.*s", length, value).text, value + length + 1,
                               origin.text, error)
               : CS_FAIL(error, "%s: expected KEY=VALUE, such as L1.ways=4", origin.text);
}

cs_kept_pipes *cli_kept_pipes(void) {
    static cs_kept_pipes kept;
    return &kept;
}

cs_node *cli_machine_tree(const cli_args *args, const char *name, cs_error *error) {
    cs_node *root = cs_config_tree(name, cli_kept_pipes(), error);
    for (size_t i = 0; root && i < args->given_count; i++) {
        if (!cli_apply(root, &args->given[i], error)) {
            cs_node_free(root);
            root = NULL;
        }
    }
    return root;
}

bool cli_read_machine(const cli_args *args, const cs_node *root, cs_config *config,
                      cs_error *error) {
    if (!cs_config_read(root, config, error)) {
        return false;
    }
    if (!cli_has(args, "per-core") || config->cores || args->operand_count < 2) {
        return true;
    }
    if (args->operand_count > CS_MAX_CORES) {
        return CS_FAIL(error,
                       "%zu files are past the limit of 256 cores; give --cores N to run "
                       "file t on core t mod N",
                       args->operand_count);
    }
    config->cores = (unsigned)args->operand_count;
    return !*config->why_one_core.message ||
           CS_FAIL(error, "%s\n  (--per-core needs %u cores; or give --protocol none)",
                   config->why_one_core.message, config->cores);
}

size_t cli_config_count(const cli_args *args) {
    size_t configs = 0;
    for (size_t i = 0; i < args->given_count; i++) {
        configs += args->given[i].option->letter == 'c';
    }
    return configs;
}

cs_node *cli_only_machine_tree(const cli_args *args, cs_error *error) {
    if (cli_config_count(args) > 1) {
        cs_error_set(error, "this command takes one -c");
        return NULL;
    }
    return cli_machine_tree(args, cli_value(args, "config"), error);
}

bool cli_machine(const cli_args *args, cs_config *config, cs_error *error) {
    cs_node *root = cli_only_machine_tree(args, error);
    bool ok = root && cli_read_machine(args, root, config, error);
    cs_node_free(root);
    return ok;
}

cs_stream *cli_open_traces(const cli_args *args, cs_stream_options options, cs_error *error) {
    cs_dialect_text dialect = {cli_value(args, "format"), cli_value(args, "columns"),
                               cli_value(args, "ops"),
                               cli_has(args, "decimal") ? "10" : cli_value(args, "radix")};
    options.paths = args->operands;
    options.count = args->operand_count;
    options.per_core = cli_has(args, "per-core");
    if (!cli_exclude(args, "decimal", "radix", error) ||
        !cs_dialect_read(dialect, &options.dialect, error)) {
        return NULL;
    }
    if (options.count == 0 && isatty(STDIN_FILENO)) {
        cli_note("no trace was named, so type one, as in 'r 1f00', and end it with Ctrl-D");
    }
    cs_stream *stream = cs_stream_open(&options, error);
    if (stream && options.count > 1 && !options.per_core) {
        cli_note("the %zu traces run one after another; --per-core gives each its own core",
                 options.count);
    }
    return stream;
}

static bool read_window(const cli_args *args, cs_window *window, cs_error *error) {
    *window = (cs_window){0};
    return cli_count(args, "warmup", 0, UINT64_MAX, &window->warmup, error) &&
           cli_count(args, "limit", 1, UINT64_MAX, &window->limit, error);
}

bool cli_run_options(const cli_args *args, cs_run_options *options, cs_error *error) {
    static const char *const interleavings[] = {"round-robin", "timed", NULL};
    int interleaving = 0;
    if (!cli_choice(args, "interleave", interleavings, &interleaving, error)) {
        return false;
    }
    *options = (cs_run_options){
        .classify = cli_has(args, "classify") || cli_has(args, "sharing"),
        .attribute = cli_has(args, "by"),
        .sharing = cli_has(args, "sharing"),
        .check = cli_has(args, "check"),
        .timed = interleaving == 1,
    };
    return (!options->timed || cli_has(args, "per-core") ||
            CS_FAIL(error, "--interleave timed needs --per-core, and a file for each core")) &&
           read_window(args, &options->window, error);
}

static bool add_groupings(const char *list, cs_groupings *groupings, cs_error *error) {
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        cs_string word = cs_excerpt_of(at, length);
        int index = cs_word_index(word.text, cs_grouping_names);
        if (index < 0) {
            return CS_FAIL(error, "--by must be %s, not '%s'",
                           cs_list_words(cs_grouping_names).text, word.text);
        }
        if (!cs_has_grouping(groupings, (cs_grouping)index)) {
            groupings->each[groupings->count++] = (cs_grouping)index;
        }
        at += length;
        if (!*at) {
            return true;
        }
    }
}

bool cli_groupings(const cli_args *args, cs_groupings *groupings, cs_error *error) {
    *groupings = (cs_groupings){0};
    bool ok = true;
    for (const cli_given *each = args->given; ok && each < args->given + args->given_count;
         each++) {
        ok = strcmp(each->option->name, "by") != 0 || add_groupings(each->value, groupings, error);
    }
    return ok;
}

bool cli_check_symbols(cs_stream *stream, const char *user, const char *instead, cs_error *error) {
    if (!cs_stream_open_file(stream, 0, error)) {
        return false;
    }
    return cs_stream_recording(stream, 0, error) ||
           CS_REWORD(error,
                     "%s\n  %s needs the names of variables and lines, and this trace has none.\n"
                     "  'cachesim record -o program.gz program.c' makes one that has them.\n  %s",
                     error->message, user, instead);
}

bool cli_check_groupings(const cs_groupings *groupings, const cs_stream *stream, cs_error *error) {
    const cs_trace_info *info = cs_stream_info(stream, 0);
    return !cs_has_grouping(groupings, CS_BY_LIBRARY) || cs_is_binary_recording(info->symbols) ||
           CS_FAIL(error,
                   "--by library: %s has only the code that cachesim compiled, and no libraries.\n"
                   "  'cachesim record --binary program.c' or 'cachesim record ./program' records "
                   "those of a CPU's program.\n  --by function works on this trace.",
                   info->name);
}

void cli_grouping_notes(const cs_groupings *groupings, const cs_stream *stream, cs_text *notes) {
    const cs_trace_info *info = cs_stream_info(stream, 0);
    if (cs_has_grouping(groupings, CS_BY_FIELD) && info->symbols->version < 2) {
        cs_text_printf(notes,
                       "%s is from an older cachesim, and names no fields; record it again\n",
                       info->name);
    }
}

bool cli_read_traces(const cli_args *args, cs_stream *stream, cli_consumer *consume, void *context,
                     cs_error *error) {
    cli_bar bar;
    cs_progress progress = cli_bar_start(&bar);
    cs_window window;
    bool ok = read_window(args, &window, error);
    for (cs_batch batch; ok && !cs_window_is_full(&window);) {
        ok = cs_stream_next(stream, &batch, error);
        if (!ok || batch.count == 0) {
            break;
        }
        cs_tick(progress, stream, batch.count);
        while (ok && batch.count && !cs_window_is_full(&window)) {
            ok = consume(context, cs_window_take(&window, &batch), error);
        }
    }
    cli_bar_end(&bar);
    if (!ok || !cs_stream_finish(stream, error)) {
        return false;
    }
    cs_text notes = {0};
    cs_trace_notes(stream, &notes);
    cli_notes(&notes);
    return true;
}
