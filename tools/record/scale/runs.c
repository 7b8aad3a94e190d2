/* Builds the program, and runs it once for each number of threads. */
#include "base/file.h"
#include "cli/console.h"
#include "record/cleanup_supervisor.h"
#include "record/pthread/machine_choice.h"
#include "record/scale/scale.h"
#include "report/report.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PLACEHOLDER "{threads}"

enum { MOST_INPUT_BYTES = 256 << 20 };

const char *const spending_names[SPENT_KINDS] = {"compute", "memory",   "sharing", "queueing",
                                                 "locks",   "barriers", "idle"};

/* True if any word had the placeholder. */
static bool fill_in(const cs_words *patterns, unsigned threads, cs_words *words) {
    bool any = false;
    cs_words_free(words);
    for (size_t i = 0; i < patterns->count; i++) {
        cs_auto_text word = {0};
        const char *rest = patterns->words[i];
        for (const char *at; (at = strstr(rest, PLACEHOLDER)); rest = at + strlen(PLACEHOLDER)) {
            cs_text_printf(&word, "%.*s%u", (int)(at - rest), rest, threads);
            any = true;
        }
        cs_text_add(&word, rest);
        cs_words_add(words, cs_text_string(&word));
        words->failed |= word.failed;
    }
    return any;
}

/* Each run must read the same input. A pipe is kept only if it has some by now, since one that
 * nobody writes to or closes would stop us for good. */
static bool keep_piped_input(cs_error *error) {
    int waiting = 0;
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0 || isatty(STDIN_FILENO) ||
        ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || waiting == 0) {
        return true;
    }
    cs_auto_text input = {0};
    int copy = cs_text_read_file(&input, "/dev/stdin", MOST_INPUT_BYTES, error)
                   ? cs_scratch_file(error)
                   : -1;
    const char *name = "a copy of standard input";
    bool ok = copy >= 0 && cs_write_all(copy, input.bytes, input.length, name, error) &&
              ((lseek(copy, 0, SEEK_SET) == 0 && dup2(copy, STDIN_FILENO) >= 0) ||
               cs_fail_errno(error, name, errno));
    if (copy >= 0) {
        close(copy);
    }
    return ok;
}

static void take_timeline(const time_accounts *accounts, scale_run *run) {
    size_t periods = cs_min((run->elapsed >> accounts->period_shift) + 1, TIMELINE_PERIODS);
    run->period = UINT64_C(1) << accounts->period_shift;
    run->timeline = json_array();
    for (unsigned id = 0; id < TIMELINE_THREADS; id++) {
        json_t *kinds = json_array();
        uint64_t total = 0;
        for (unsigned kind = 0; kind < SPENT_KINDS; kind++) {
            json_t *row = json_array();
            for (size_t period = 0; period < periods; period++) {
                uint64_t cycles = accounts->timeline[id][period][kind];
                cs_json_add(&row, cs_json_count(cycles));
                run->busy[id] += kind < SPENT_ON_LOCKS ? cycles : 0;
                total += cycles;
            }
            cs_json_add(&kinds, row);
        }
        if (total) {
            cs_json_add(&run->timeline, CS_OBJECT({"thread", cs_json_count(id)}, {"spent", kinds}));
        } else {
            json_decref(kinds);
        }
    }
}

static void take_results(const timed_run *timed, const cs_symbols *symbols, scale_run *run) {
    const time_accounts *accounts = &timed->accounts;
    uint64_t used = 0;
    for (unsigned kind = 0; kind < SPENT_IDLE; kind++) {
        used += run->spent[kind] = accounts->spent[kind];
    }
    /* A thread may be a little past the edge of a region. */
    run->elapsed = cs_max(accounts->elapsed, (used + run->cores - 1) / run->cores);
    run->spent[SPENT_IDLE] = run->cores * run->elapsed - used;
    run->serial = accounts->serial;
    run->threads_started = accounts->threads_started;
    for (unsigned kind = 0; kind <= SPENT_SERIALLY; kind++) {
        run->hottest[kind] = find_hot_spot(timed, symbols, kind);
    }
    take_timeline(accounts, run);
    run->tree = cs_machine_json(timed->simulation.machine, true);
}

static bool check_ending(const record_result *result, const scale_run *run, cs_error *error) {
    const char *cut_short = cs_find_fact(&result->symbols, CS_FACT_CUT_SHORT);
    cs_string threads = cs_show_counted(run->threads, "thread");
    if (cut_short && (result->status || !cs_ends_with(cut_short, "called exit"))) {
        return CS_FAIL(error, "with %s, %s", threads.text, cut_short);
    }
    if (result->status) {
        return CS_FAIL(error, "with %s, the program ended with status %d", threads.text,
                       result->status);
    }
    return result->timed->accounts.elapsed ||
           CS_FAIL(error, "with %s, the program never entered the region that it marks",
                   threads.text);
}

static bool run_once(record_request *request, const cs_config *machine, scale_run *run,
                     bool tells_notes, cs_error *error) {
    timed_run *timed = cs_zeroed(sizeof *timed, error);
    if (!timed) {
        return false;
    }
    record_result result = {.timed = timed};
    timed->samples = cs_map_new(sizeof(uint64_t));
    run->cores = machine->cores;
    bool ok = cs_simulation_start(&timed->simulation, machine,
                                  &(cs_run_options){.classify = true, .attribute = true}, error) &&
              record_pthread(request, &result, error) && check_ending(&result, run, error) &&
              cs_simulation_end_pass(&timed->simulation, error);
    if (ok) {
        take_results(timed, &result.symbols, run);
    }
    if (ok && tells_notes) {
        record_tell_notes(&result.symbols);
    }
    cs_symbols_free(&result.symbols);
    cs_simulation_free(&timed->simulation);
    cs_map_free(&timed->samples);
    free(timed);
    return ok;
}

static bool run_each(record_request *request, scale_study *study, cs_error *error) {
    cs_auto_words flags = request->flags;
    cs_auto_words arguments = request->arguments;
    request->flags = request->arguments = (cs_words){0};
    off_t input_start = 0;
    for (scale_run *run = study->runs; run < study->runs + study->count; run++) {
        bool is_first = run == study->runs;
        fill_in(&arguments, run->threads, &request->arguments);
        if (fill_in(&flags, run->threads, &request->flags)) {
            request->executable = NULL;
        }
        cs_words_free(&request->settings);
        cs_words_printf(&request->settings, "OMP_NUM_THREADS=%u", run->threads);
        if (!record_pthread_build(request, error) || (is_first && !keep_piped_input(error))) {
            return false;
        }
        input_start = lseek(STDIN_FILENO, input_start, is_first ? SEEK_CUR : SEEK_SET);
        if (!run_once(request, &study->machine, run, run == &study->runs[study->count - 1],
                      error)) {
            return false;
        }
    }
    if (*scale_note(study)) {
        cli_note("%s", scale_note(study));
    }
    return true;
}

const char *scale_note(const scale_study *study) {
    return scale_widest(study) != study->runs &&
                   scale_widest(study)->threads_started == study->runs->threads_started
               ? "the program started as many threads each time; put " PLACEHOLDER
                 " where its arguments or flags give the number"
               : "";
}

bool scale_measure(const cli_args *args, scale_study *study, cs_error *error) {
    record_request request;
    bool ok = record_request_open(args, &request, error) &&
              (!record_is_cuda(&request) ||
               CS_FAIL(error, "scale times threads on a CPU, and is not for CUDA programs")) &&
              check_timed_machine(&study->machine, error) && supervise(&request.temp, NULL, error);
    request.prints_to_errors = true;
    request.limit = UINT64_MAX;
    study->program = request.name;
    ok = ok && run_each(&request, study, error);
    record_request_close(&request);
    return ok;
}

const scale_run *scale_widest(const scale_study *study) {
    const scale_run *widest = study->runs;
    for (const scale_run *run = study->runs; run < study->runs + study->count; run++) {
        widest = run->threads > widest->threads ? run : widest;
    }
    return widest;
}

void scale_free(scale_study *study) {
    for (scale_run *run = study->runs; run < study->runs + study->count; run++) {
        json_decref(run->tree);
        json_decref(run->timeline);
    }
}
