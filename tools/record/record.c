#include "record/record.h"

#include "base/number.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "record/channel.h"
#include "record/child_process.h"
#include "record/cleanup_supervisor.h"
#include "record/pthread/compile.h"
#include "record/pthread/events.h"
#include "record/request.h"
#include "trace/recorded/symbol_encoding.h"

#include <stdio.h>
#include <unistd.h>

#define FILTER_FACT "only"

const cli_option record_options[] = {
    {"output", 'o', "FILE", "where the trace goes (default: the program's name, with .gz)"},
    {"list", 0, NULL, "name the bundled kernels"},
    {"show", 0, NULL, "print a bundled kernel's source"},
    {"compiler", 0, "NAME", "clang, gcc or nvcc, or a path to one"},
    {"limit", 0, "N", "stop recording after N references (default: 2e9, or 2e10 with fetches)"},
    {0},
};

const cli_option record_pthread_options[] = {
    {"binary", 0, NULL, "build as usual, and record every instruction under Valgrind"},
    {"machine", 0, "CONFIG", "the machine whose clocks order the threads"},
    {"quantum", 0, "N", "or let them take turns of N references"},
    {"cpus", 0, "N", "how many processors the program is told of (default: the cores, or 4)"},
    {"stop-at-limit", 0, NULL, "end the program at the --limit"},
    {"only-in", 0, "FUNCTION", "record only this function and what it calls"},
    {"parallel-only", 0, NULL, "record only while there are several threads"},
    {0},
};

const cli_option record_cuda_options[] = {
    {"gpu", 0, "CONFIG", "the GPU that a CUDA program is told of (default: t4.yaml)"},
    {"registers", 0, "N", "the registers of each of its threads (default: ask ptxas)"},
    {"max-instructions", 0, "N", "end a kernel when one block has run this many (default: 5e8)"},
    {"sample", 0, NULL, "run a spread of each launch's blocks, and scale their counts"},
    {"kernel", 0, "NAME", "record only this kernel; it may be repeated, or have a *"},
    {"every-launch", 0, NULL, "run a launch again even if it repeats an earlier one"},
    {"keep-going", 0, NULL, "let a kernel go on after a read that is out of bounds"},
    {"no-hazards", 0, NULL, "do not look for races and the like"},
    {"strict", 0, NULL, "exit with 1 if there is a hazard"},
    {0},
};

pid_t record_start(const record_request *request, const char *path, const char *variable,
                   int memory, int *socket, cs_error *error) {
    cs_auto_words command = {0};
    cs_auto_words settings = {0};
    int ends[2];
    bool ok = channel_open_socket(ends, error);
    *socket = ends[0];
    cs_words_add(&command, request->name.text);
    cs_words_extend(&command, &request->arguments);
    cs_words_printf(&settings, "%s=%d,%d", variable, memory, ends[1]);
    cs_words_extend(&settings, &request->settings);
    int output = request->prints_to_errors ? STDERR_FILENO : -1;
    pid_t process = ok ? child_start(path, &command, &settings, output, error) : -1;
    close(ends[1]);
    return process;
}

trace_filter record_filter(const record_request *request) {
    return (trace_filter){cli_value(request->args, "only-in"),
                          cli_has(request->args, "parallel-only"), request->limit};
}

void record_describe_filter(const trace_filter *filter, bool has_region, cs_symbols *symbols) {
    if (filter->only_in) {
        cs_add_fact(symbols, FILTER_FACT, "in %s", filter->only_in);
    }
    if (filter->parallel_only) {
        cs_add_fact(symbols, FILTER_FACT, "while there were several threads");
    }
    if (has_region) {
        cs_add_fact(symbols, FILTER_FACT, "in the region that the program marks");
    }
}

bool record_describe_ending(bool is_full, bool was_stopped, const trace_filter *filter,
                            int signal_number, cs_symbols *symbols) {
    if (is_full) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "the program %s the --limit of %s references",
                    was_stopped ? "was stopped at" : "ran on unrecorded after",
                    cs_show_count(filter->limit).text);
    } else if (signal_number) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "the program was ended by signal %d (%s)",
                    signal_number, strsignal(signal_number));
    }
    return is_full || signal_number;
}

void record_tell_notes(const cs_symbols *symbols) {
    for (const cs_fact *fact = symbols->facts; fact < symbols->facts + symbols->fact_count;
         fact++) {
        if (strcmp(fact->key, CS_FACT_NOTE) == 0) {
            cli_note("%s", fact->value);
        } else if (strcmp(fact->key, CS_FACT_CUT_SHORT) == 0) {
            cli_note("the trace is cut short: %s", fact->value);
        }
    }
}

static void explain_empty_trace(const cs_symbols *symbols) {
    cs_auto_text filters = {0};
    for (size_t i = 0; i < symbols->fact_count; i++) {
        if (strcmp(symbols->facts[i].key, FILTER_FACT) == 0) {
            cs_text_printf(&filters, "%s%s", filters.length ? " and " : "",
                           symbols->facts[i].value);
        }
    }
    if (filters.length) {
        cli_note("the trace is empty, since no reference was made %s", cs_text_string(&filters));
    }
}

static void tell(const record_result *result, const char *path) {
    record_tell_notes(&result->symbols);
    if (!result->references) {
        explain_empty_trace(&result->symbols);
    }
    if (path) {
        (void)fprintf(stderr, "cachesim: recorded %s in %s\n",
                      cs_show_counted(result->references, "reference").text, path);
    }
}

/* Any version counts, so that an old one is refused and not traced as library code. */
static bool has_runtime(const char *program) {
    return file_contains(cs_process_find(program).text, CHANNEL_STAMP_STEM,
                         strlen(CHANNEL_STAMP_STEM));
}

static bool check_for_binary(const record_request *request, cs_error *error) {
    static const char *const orders[] = {"machine", "quantum", "cpus"};
    for (size_t i = 0; i < CS_COUNT_OF(orders); i++) {
        if (cli_has(request->args, orders[i])) {
            return CS_FAIL(error,
                           "--%s is for a program that cachesim builds; under Valgrind, threads "
                           "run as the system lets them",
                           orders[i]);
        }
    }
    return true;
}

static bool record_by_language(record_request *request, record_result *result, cs_error *error) {
    bool is_cuda = record_is_cuda(request);
    for (const cli_option *other = is_cuda ? record_pthread_options : record_cuda_options;
         other->name; other++) {
        if (cli_has(request->args, other->name)) {
            return CS_FAIL(error, "--%s is %s for CUDA programs", other->name,
                           is_cuda ? "not" : "only");
        }
    }
    bool is_binary = cli_has(request->args, "binary");
    if (request->built && !is_cuda && !request->is_graded) {
        bool is_ours = has_runtime(request->built);
        if (is_ours && is_binary) {
            return CS_FAIL(error,
                           "--binary: 'cachesim cc' built %s, so it is full of hooks; build "
                           "it with the plain compiler",
                           request->built);
        }
        is_binary = !is_ours;
    }
    if (is_binary) {
        return check_for_binary(request, error) && record_binary(request, result, error);
    }
    return (is_cuda ? record_cuda : record_pthread)(request, result, error);
}

static int record(record_request *request, bool is_for_user, cs_error *error) {
    cs_string usual_path = cs_string_of("%s.gz", request->name.text);
    const char *given = cli_value(request->args, "output");
    const char *path = given ? given : usual_path.text;
    record_result result = {0};
    result.output = record_check_target(request, path, error) ? cli_output_open(path, error) : NULL;
    bool ok = result.output &&
              (!is_for_user || supervise(&request->temp, cs_output_draft(result.output), error)) &&
              record_by_language(request, &result, error) &&
              cs_finish_recording(result.output, &result.symbols, error);
    if (ok) {
        tell(&result, is_for_user ? path : NULL);
        *error = (cs_error){{0}}; /* a program may exit with 2 too */
    }
    if (result.output) {
        cli_close_last_output();
    }
    cs_symbols_free(&result.symbols);
    return ok ? result.status : CLI_FAILED;
}

int record_program(const cli_args *args, bool is_for_user, cs_error *error) {
    record_request request;
    bool ok = record_request_open(args, &request, error);
    /* A version 1 assignment's marks rest on that order. */
    request.quantum = is_for_user ? 0 : 1;
    request.is_graded = !is_for_user;
    int status = ok ? record(&request, is_for_user, error) : CLI_FAILED;
    record_request_close(&request);
    return status;
}

int record_in_sandbox(const cs_words *words) {
    static const cli_command command = {
        "record", .options = {record_options, record_pthread_options, record_cuda_options},
        .passes_unknown_options = true};
    cli_args args;
    cs_error error = {{0}};
    int status = cli_parse(&command, (int)words->count, words->words, &args, &error)
                     ? record_program(&args, false, &error)
                     : CLI_FAILED;
    if (*error.message) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    return status;
}
