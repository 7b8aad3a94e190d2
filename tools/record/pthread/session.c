/* One recording of a C or C++ program, from its sources to the facts about its trace. */
#define _GNU_SOURCE
#include "base/number.h"
#include "record/child_process.h"
#include "record/pthread/compile.h"
#include "record/pthread/tracer.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_CPUS = 4, LONGEST_QUANTUM = 1000000000 };

typedef struct {
    record_request *request;
    record_result *result;
    const char *path;
    program *built;
    channel *shared;
    int memory;
    tracer *trace;
    int signal_number;
} session;

static bool build(session *job, cs_error *error) {
    record_request *request = job->request;
    if (request->built) {
        job->path = strchr(request->built, '/') ? request->built : NULL;
        return (job->path || CS_FAIL(error, "to record the program %s, say ./%s", request->built,
                                     request->built)) &&
               (file_contains(job->path, CHANNEL_STAMP, sizeof CHANNEL_STAMP) ||
                CS_FAIL(error,
                        "%s was not built by this version of 'cachesim cc'; build it with "
                        "that, or record its sources",
                        job->path));
    }
    cs_auto_words given = {0};
    cs_auto_words command = {0};
    job->path = cs_temp_folder_path(&request->temp, "program", error);
    cs_words_add(&given, "-O2");
    cs_words_extend(&given, &request->sources);
    cs_words_extend(&given, &request->flags);
    CS_WORDS_ADD(&given, "-o", job->path);
    return job->path &&
           instrumented_command(&request->temp, request->compiler, &given, &command, error) &&
           cs_process_run(&command, &request->temp.settings, NULL, error);
}

static bool open_channel(session *job, cs_error *error) {
    job->memory = memfd_create("cachesim", 0);
    void *shared =
        job->memory >= 0 && ftruncate(job->memory, sizeof(channel)) == 0
            ? mmap(NULL, sizeof(channel), PROT_READ | PROT_WRITE, MAP_SHARED, job->memory, 0)
            : MAP_FAILED;
    job->shared = shared == MAP_FAILED ? NULL : shared;
    return job->shared || CS_FAIL(error, "shared memory: %s", strerror(errno));
}

/* After a failure the program runs on to its end, unrecorded. */
static bool listen_to(session *job, int socket, cs_error *error) {
    uint32_t count;
    for (size_t page = 0;
         TEMP_FAILURE_RETRY(recv(socket, &count, sizeof count, MSG_WAITALL)) == sizeof count;
         page++) {
        if (!tracer_take(job->trace, job->shared->pages[page % CHANNEL_PAGES],
                         count % (PAGE_EVENTS + 1), error)) {
            return false;
        }
        job->shared->enough = tracer_is_full(job->trace);
        send(socket, "", 1, MSG_NOSIGNAL);
    }
    return tracer_finish(job->trace, error);
}

static bool run_program(session *job, cs_error *error) {
    int socket;
    pid_t process =
        record_start(job->request, job->path, CHANNEL_VARIABLE, job->memory, &socket, error);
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
    cs_add_fact(symbols, "quantum", "%u%s", shared->quantum,
                shared->quantum == 1 ? " reference a turn, which shows false sharing at its worst"
                                     : " references a turn");
    if (shared->read_cpus) {
        cs_add_fact(symbols, "cpus", "%u", shared->cpus);
    }
    if (filter->only_in) {
        cs_add_fact(symbols, "only", "in %s", filter->only_in);
    }
    if (filter->parallel_only) {
        cs_add_fact(symbols, "only", "while there were several threads");
    }
    if (shared->has_region) {
        cs_add_fact(symbols, "only", "in the region that the program marks");
    }
    if (shared->read_clock) {
        cs_add_fact(
            symbols, CS_FACT_NOTE,
            "the program's clocks counted references, so a time that it printed is no measurement");
    }
}

static void describe_ending(const session *job, const trace_filter *filter) {
    cs_symbols *symbols = &job->result->symbols;
    if (tracer_is_full(job->trace)) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT,
                    "the program ran on unrecorded after the --limit of %s references",
                    cs_show_count(filter->limit).text);
    } else if (*tracer_deadlock(job->trace)) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "deadlock: %s", tracer_deadlock(job->trace));
    } else if (job->signal_number) {
        cs_add_fact(symbols, CS_FACT_CUT_SHORT, "the program was ended by signal %d (%s)",
                    job->signal_number, strsignal(job->signal_number));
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
    job->built = program_open(job->path, error);
    if (!job->built || !program_audit(job->built, &result->symbols, error)) {
        return false;
    }
    if (filter.only_in && !program_has_function(job->built, filter.only_in)) {
        return CS_FAIL(error, "--only-in: the program has no code from a function called '%s'",
                       cs_excerpt_string(filter.only_in).text);
    }
    program_give_rules(job->built, job->shared);
    job->trace = tracer_new(job->built, job->shared, filter, result);
    if (!(job->trace || CS_OUT_OF_MEMORY(error)) || !cs_write_header(result->output, error) ||
        !run_program(job, error)) {
        return false;
    }
    if (*job->shared->refusal) {
        return CS_FAIL(error, "the program uses %.100s, which cannot be recorded",
                       job->shared->refusal);
    }
    describe_settings(job, &filter);
    describe_ending(job, &filter);
    return true;
}

bool record_pthread(record_request *request, record_result *result, cs_error *error) {
    const cli_args *args = request->args;
    session job = {.request = request, .result = result, .memory = -1};
    uint64_t cpus = USUAL_CPUS;
    uint64_t quantum = 1;
    bool ok = cli_count(args, "cpus", 1, MOST_THREADS, &cpus, error) &&
              cli_count(args, "quantum", 1, LONGEST_QUANTUM, &quantum, error) &&
              build(&job, error) && open_channel(&job, error);
    if (ok) {
        job.shared->cpus = (uint32_t)cpus;
        job.shared->quantum = (uint32_t)quantum;
        ok = trace_program(&job,
                           (trace_filter){cli_value(args, "only-in"),
                                          cli_has(args, "parallel-only"), request->limit},
                           error);
        munmap(job.shared, sizeof *job.shared);
    }
    if (job.memory >= 0) {
        close(job.memory);
    }
    tracer_free(job.trace);
    program_close(job.built);
    return ok;
}
