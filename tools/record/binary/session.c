/* One recording of a program under Valgrind, from its start to the facts about its trace. */
#define _GNU_SOURCE
#include "base/number.h"
#include "base/span.h"
#include "record/binary/channel.h"
#include "record/binary/launch.h"
#include "record/binary/tracer.h"
#include "record/channel.h"
#include "record/child_process.h"
#include "record/pthread/compile.h"

#include <unistd.h>

/* Fetches count, and Valgrind runs long programs. */
#define USUAL_LIMIT UINT64_C(20000000000)

enum { LONGEST_LOG = 1 << 24, SHOWN_LOG_LINES = 8 };

typedef struct {
    record_request *request;
    record_result *result;
    trace_filter filter;
    shared_memory memory;
    binary_tracer *trace;
    const run_facts *facts;
    bool stops_at_limit;
    int signal_number;
    cs_text log;
} session;

static bool listen_to(session *job, int socket, cs_error *error) {
    tool_channel *shared = job->memory.bytes;
    uint32_t count;
    for (size_t page = 0; channel_receive(socket, &count);) {
        if (!binary_tracer_take(job->trace, shared->pages[page % TOOL_PAGES],
                                count % (TOOL_PAGE_WORDS + 1), error)) {
            return false;
        }
        uint8_t answer = !count                 ? TOOL_READY
                         : !job->facts->is_full ? TOOL_GO_ON
                         : job->stops_at_limit  ? TOOL_STOP
                                                : TOOL_FALL_SILENT;
        page = count ? page + 1 : 0;
        channel_answer(socket, answer);
    }
    return binary_tracer_finish(job->trace, error);
}

static bool run_program(session *job, cs_error *error) {
    const char *log = cs_temp_folder_write(&job->request->temp, "valgrind.log", "", 0, error);
    int ends[2];
    if (!log || !channel_open_socket(ends, error)) {
        return false;
    }
    pid_t process =
        start_under_valgrind(job->request, (tool_ends){job->memory.fd, ends[1], log}, error);
    close(ends[1]);
    bool ok = process > 0 && listen_to(job, ends[0], error);
    close(ends[0]);
    if (process > 0) {
        job->result->status = child_wait(process, &job->signal_number);
    }
    return ok && cs_text_read_file(&job->log, log, LONGEST_LOG, error);
}

/* Without the process number that starts it. */
static cs_span log_message(cs_span line) {
    const char *after = cs_starts_with(line.at, "==")
                            ? memmem(line.at, (size_t)(line.end - line.at), "== ", 3)
                            : NULL;
    return after ? (cs_span){after + 3, line.end} : line;
}

/* Valgrind says so in its log, but an error before that is open goes to standard error. */
static bool check_valgrind_ran(const session *job, cs_error *error) {
    const char *log = cs_text_string(&job->log);
    const char *complaint = strcasestr(log, "valgrind: ");
    if (job->facts->programs.count &&
        (job->facts->finished || job->facts->is_full || job->signal_number || !complaint)) {
        return true;
    }
    if (complaint && strstr(complaint, "debuginfo reader")) {
        return CS_FAIL(
            error,
            "Valgrind cannot read the debug information of %s, or of one of its libraries\n"
            "  build with -gdwarf-4, and without -gsplit-dwarf",
            job->request->name.text);
    }
    cs_error_set(error, "Valgrind could not run %s%s", job->request->name.text,
                 complaint ? "; it says:" : "");
    unsigned shown = 0;
    CS_EACH_LINE (line, complaint ? complaint : "") {
        cs_span message = log_message(line);
        if (message.at < message.end && shown++ < SHOWN_LOG_LINES) {
            cs_error_reword(error, "%s\n    %.*s", error->message, CS_SPAN_ARGUMENTS(message));
        }
    }
    return false;
}

static cs_string explain_versions(const session *job) {
    return cs_string_of(
        "%s picks one of several versions of %s, which have their own names; --by function "
        "shows them in a whole trace",
        job->facts->picks_function.text, cs_excerpt_string(job->filter.only_in).text);
}

static void describe_filter(const session *job) {
    cs_symbols *symbols = &job->result->symbols;
    const run_facts *facts = job->facts;
    record_describe_filter(&job->filter, facts->has_region, symbols);
    if (facts->has_more_than_region) {
        cs_add_fact(
            symbols, CS_FACT_NOTE,
            "the marks limit only their own program, so all that ran before it is recorded");
    }
    if (facts->ignored_region) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "a library marks a region, but only the program's own marks limit a recording");
    }
    if (*facts->picks_function.text) {
        cs_add_fact(symbols, CS_FACT_NOTE, "--only-in may have missed the work: %s",
                    explain_versions(job).text);
    }
}

static void describe_pragmas(const record_request *request, cs_symbols *symbols) {
    for (size_t i = 0; i < request->sources.count; i++) {
        const char *source = request->sources.words[i];
        if (ignores_openmp_pragma(&request->flags, source)) {
            cs_add_fact(symbols, CS_FACT_NOTE,
                        "%s has `#pragma omp`, which is ignored without -fopenmp",
                        cs_base_name(source));
        }
    }
}

static void describe_run(const session *job) {
    cs_symbols *symbols = &job->result->symbols;
    const run_facts *facts = job->facts;
    cs_add_fact(symbols, CS_FACT_RECORDER, "Valgrind");
    describe_filter(job);
    describe_pragmas(job->request, symbols);
    if (facts->threads > 1) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "Valgrind runs threads in long turns, so this trace understates their sharing; "
                    "to study that, record the sources without --binary");
    }
    if (facts->programs.count > 1) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "%s went on to run %s in its place, and the trace has both",
                    job->request->name.text, facts->programs.words[facts->programs.count - 1]);
    }
    if (facts->forks) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "the program started %u other process%s, which %s not recorded", facts->forks,
                    facts->forks > 1 ? "es" : "", facts->forks > 1 ? "are" : "is");
    }
    if (strstr(cs_text_string(&job->log), "Unrecognised instruction")) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "the program has an instruction that Valgrind does not know, such as one of "
                    "AVX-512; build it with -mavx2, and without -march=native");
    }
    if (!record_describe_ending(facts->is_full, job->stops_at_limit && !facts->finished,
                                &job->filter, job->signal_number, symbols) &&
        !facts->finished) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT,
                    "Valgrind lost the program, which may have gone on to one that it cannot run");
    }
}

static bool check_function(const session *job, cs_error *error) {
    if (!job->filter.only_in || job->facts->met_function) {
        return true;
    }
    return *job->facts->picks_function.text
               ? CS_FAIL(error, "--only-in: %s", explain_versions(job).text)
               : CS_FAIL(error,
                         "--only-in: the program ran no code from a function called '%s', as far "
                         "as its symbols show",
                         cs_excerpt_string(job->filter.only_in).text);
}

static bool build(record_request *request, cs_error *error) {
    request->executable = request->built
                              ? request->built
                              : cs_temp_folder_path(&request->temp, request->name.text, error);
    cs_auto_words given = {0};
    cs_words_extend(&given, &request->sources);
    cs_words_extend(&given, &request->flags);
    CS_WORDS_ADD(&given, "-o", request->executable);
    return request->built ||
           (request->executable && compile_plain(&request->temp, request->compiler, &given, error));
}

bool record_binary(record_request *request, record_result *result, cs_error *error) {
    session job = {request, result, record_filter(request),
                   .stops_at_limit = cli_has(request->args, "stop-at-limit")};
    job.filter.limit = cli_has(request->args, "limit") ? job.filter.limit : USUAL_LIMIT;
    bool ok = check_valgrind(request, error) && build(request, error) &&
              shared_memory_open(&job.memory, sizeof(tool_channel), error) &&
              ((job.trace = binary_tracer_new(job.filter, result)) || CS_OUT_OF_MEMORY(error)) &&
              cs_write_header(result->output, error);
    if (ok) {
        job.facts = binary_tracer_facts(job.trace);
        ((tool_channel *)job.memory.bytes)->follows_calls = job.filter.only_in != NULL;
        ok = run_program(&job, error) && check_valgrind_ran(&job, error) &&
             check_function(&job, error);
    }
    if (ok) {
        describe_run(&job);
    }
    binary_tracer_free(job.trace);
    shared_memory_close(&job.memory);
    cs_text_free(&job.log);
    return ok;
}
