/* One recording of a C or C++ program, from its sources to the facts about its trace. */
#define _GNU_SOURCE
#include "record/channel.h"
#include "record/child_process.h"
#include "record/pthread/compile.h"
#include "record/pthread/machine_choice.h"
#include "record/pthread/timed_run.h"
#include "record/pthread/tracer.h"

#include <unistd.h>

enum { USUAL_CPUS = 4, LONGEST_QUANTUM = 1000000000 };

typedef struct {
    record_request *request;
    record_result *result;
    program *built;
    channel *shared;
    shared_memory memory;
    tracer *trace;
    int signal_number;
    cs_config machine; /* unless there is a quantum */
} session;

static bool run_compiler(void *context, cs_words *command, const cs_words *settings,
                         cs_error *error) {
    (void)context;
    return cs_process_run(command, settings, NULL, error);
}

bool record_pthread_build(record_request *request, cs_error *error) {
    if (request->executable) {
        return true;
    }
    if (request->built) {
        request->executable = request->built;
        return (file_contains(request->executable, CHANNEL_STAMP, sizeof CHANNEL_STAMP) ||
                CS_FAIL(error,
                        "%s was not built by this version of 'cachesim cc'; build it with "
                        "that, or record its sources",
                        request->executable));
    }
    cs_auto_words given = {0};
    request->executable = cs_temp_folder_path(&request->temp, "program", error);
    cs_words_add(&given, "-O2");
    cs_words_extend(&given, &request->sources);
    cs_words_extend(&given, &request->flags);
    CS_WORDS_ADD(&given, "-o", request->executable);
    return request->executable &&
           compile_instrumented(&request->temp, request->compiler, &given, !request->quantum,
                                (step_runner){run_compiler}, error);
}

/* After a failure the program runs on to its end, unrecorded. */
static bool listen_to(session *job, int socket, cs_error *error) {
    uint32_t count;
    for (size_t page = 0; channel_receive(socket, &count); page++) {
        if (!tracer_take(job->trace, job->shared->pages[page % CHANNEL_PAGES],
                         count % (PAGE_EVENTS + 1), error)) {
            return false;
        }
        channel_answer(socket, tracer_is_full(job->trace));
    }
    return tracer_finish(job->trace, error);
}

static bool run_program(session *job, cs_error *error) {
    int socket;
    pid_t process = record_start(job->request, job->request->executable, CHANNEL_VARIABLE,
                                 job->memory.fd, &socket, error);
    bool ok = process > 0 && listen_to(job, socket, error);
    close(socket);
    if (process > 0) {
        job->result->status = child_wait(process, &job->signal_number);
    }
    return ok;
}

static void describe_settings(const session *job, const trace_filter *filter) {
    cs_symbols *symbols = &job->result->symbols;
    const channel *shared = job->shared;
    const char *machine = cli_value(job->request->args, "machine");
    if (shared->quantum) {
        cs_add_fact(symbols, "quantum", "%u%s", shared->quantum,
                    shared->quantum == 1
                        ? " reference a turn, which shows false sharing at its worst"
                        : " references a turn");
    } else {
        cs_add_fact(symbols, "order", "by the clocks of %s",
                    machine ? cs_base_name(machine)
                            : "a core for each thread, with 32 KiB of 8 ways");
    }
    if (shared->read_cpus) {
        cs_add_fact(symbols, "cpus", "%u", shared->cpus);
    }
    for (char **setting = environ; *setting; setting++) {
        if (cs_starts_with(*setting, "OMP_")) {
            cs_add_fact(symbols, "environment", "%s", *setting);
        }
    }
    record_describe_filter(filter, shared->has_region, symbols);
    if (shared->read_clock && shared->quantum) {
        cs_add_fact(
            symbols, CS_FACT_NOTE,
            "the program's clocks counted references, so a time that it printed is no measurement");
    } else if (shared->read_clock) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "the program's clocks gave the model's time at %u MHz, which is no measurement",
                    shared->time.megahertz);
    }
}

static void describe_ending(const session *job, const trace_filter *filter) {
    cs_symbols *symbols = &job->result->symbols;
    bool is_full = tracer_is_full(job->trace);
    if (!is_full && *tracer_deadlock(job->trace)) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "deadlock: %s", tracer_deadlock(job->trace));
    } else if (record_describe_ending(is_full, job->shared->stopped, filter, job->signal_number,
                                      symbols)) {
        return;
    } else if (!job->shared->finished) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT,
                    "the program left the recorder, perhaps by exec or by closing its descriptors");
    } else if (job->shared->exiting_thread) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "thread %u called exit",
                    job->shared->exiting_thread);
    }
}

static bool trace_program(session *job, trace_filter filter, cs_error *error) {
    record_result *result = job->result;
    job->built = program_open(job->request->executable, error);
    if (!job->built) {
        return false;
    }
    program_audit(job->built, &result->symbols);
    if (filter.only_in && !program_has_function(job->built, filter.only_in)) {
        return CS_FAIL(error, "--only-in: the program has no code from a function called '%s'",
                       cs_excerpt_string(filter.only_in).text);
    }
    program_give_rules(job->built, job->shared);
    job->trace = tracer_new(job->built, job->shared, filter, result);
    if (!(job->trace || CS_OUT_OF_MEMORY(error)) ||
        (result->output && !cs_write_header(result->output, error)) || !run_program(job, error)) {
        return false;
    }
    if (*job->shared->refusal) {
        return CS_FAIL(error, "the program uses %.100s, which cannot be recorded",
                       job->shared->refusal);
    }
    describe_settings(job, &filter);
    describe_ending(job, &filter);
    if (result->timed) {
        result->timed->accounts = job->shared->accounts;
    }
    return true;
}

static bool choose_order(session *job, cs_error *error) {
    const cli_args *args = job->request->args;
    const timed_run *timed = job->result->timed;
    const char *name = cli_value(args, "machine");
    uint64_t quantum = name ? 0 : job->request->quantum;
    if (!cli_exclude(args, "quantum", "machine", error) ||
        !cli_count(args, "quantum", 1, LONGEST_QUANTUM, &quantum, error)) {
        return false;
    }
    if (timed) {
        job->machine = *timed->simulation.config;
    }
    if (!quantum &&
        !((timed || read_recording_machine(name, &job->machine, error)) &&
          give_machine(&job->machine, &job->request->temp, &job->shared->time, error))) {
        return false;
    }
    uint64_t cpus = job->machine.cores ? job->machine.cores : USUAL_CPUS;
    bool ok = cli_count(args, "cpus", 1, MOST_THREADS, &cpus, error);
    job->shared->cpus = (uint32_t)cpus;
    job->shared->quantum = job->request->quantum = (uint32_t)quantum;
    job->shared->stops_at_limit = cli_has(args, "stop-at-limit") || timed;
    job->shared->time.models_from_start = name || timed;
    job->shared->time.keeps_accounts = timed != NULL;
    return ok;
}

bool record_pthread(record_request *request, record_result *result, cs_error *error) {
    session job = {.request = request, .result = result};
    bool ok = shared_memory_open(&job.memory, sizeof(channel), error);
    job.shared = job.memory.bytes;
    ok = ok && choose_order(&job, error) && record_pthread_build(request, error) &&
         trace_program(&job, record_filter(request), error);
    shared_memory_close(&job.memory);
    tracer_free(job.trace);
    program_close(job.built);
    return ok;
}
