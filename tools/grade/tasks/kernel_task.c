/* A task that runs a student's kernel in the lecturer's driver, and scores it by a count. */
#include "base/number.h"
#include "config.h"
#include "grade/placeholders.h"
#include "grade/tasks/command.h"
#include "grade/tasks/kernel_metric.h"
#include "grade/tasks/student_program.h"
#include "grade/text_cleanup.h"
#include "record/record.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/random.h>

#define RECORDING "cachesim-recording"

typedef struct {
    grade_metric metric;
    cs_words command; /* the words of `cachesim record` */
    const char *expected;
    double full, zero;
    uint64_t least;
    bool denies_hazards;
} kernel_case;

static bool is_source(const char *name) {
    static const char *const suffixes[] = {".c", ".cu", ".cc", ".cpp", ".cxx"};
    bool found = false;
    for (size_t i = 0; i < CS_COUNT_OF(suffixes); i++) {
        found |= cs_ends_with(name, suffixes[i]);
    }
    return found;
}

static bool read_task(grade_task *task, cs_error *error) {
    static const cs_field fields[] = {
        GRADE_PROGRAM_FIELDS, GRADE_KEY("sources"), GRADE_KEY("compiler"),
        GRADE_KEY("flags"),   GRADE_KEY("record"),  GRADE_KEY("counter"),
        GRADE_KEY("expect"),  GRADE_KEY("stack"),   {0}};
    task->limits = (grade_limits){15, 0, 512 << 20, 1 << 20, 128 << 20, 128};
    return cs_read_fields(task->node, fields, task, error) && grade_read_program(task, error) &&
           grade_need(task->node, "compiler", error) && grade_need(task->node, "flags", error);
}

static bool add_words(const cs_node *map, const char *key, cs_words *command, cs_error *error) {
    cs_auto_words words = {0};
    bool ok = grade_read_words(map, key, &words, error);
    cs_words_extend(command, &words);
    return ok;
}

/* Marks rest on every launch going through the caches, and on the limits of time and memory. */
static void add_cuda_options(kernel_case *own) {
    bool is_cuda = false;
    for (size_t i = 0; i < own->command.count; i++) {
        is_cuda |= cs_ends_with(own->command.words[i], ".cu");
    }
    own->denies_hazards = cs_words_have(&own->command, "--strict");
    if (is_cuda) {
        CS_WORDS_ADD(&own->command, "--every-launch", own->denies_hazards ? NULL : "--no-hazards");
    }
}

static bool read_command(const grade_test *test, kernel_case *own, cs_error *error) {
    const grade_task *task = test->task;
    const cs_words *lists[] = {&task->provided, &task->files};
    const char *compiler = NULL;
    cs_words *command = &own->command;
    CS_WORDS_ADD(command, "-o", RECORDING, "--limit");
    cs_words_printf(command, "%d", GRADE_MOST_REFERENCES);
    if (!grade_read_text(task->node, "compiler", &compiler, error) ||
        !add_words(task->node, "record", command, error)) {
        return false;
    }
    CS_WORDS_ADD(command, "--compiler", compiler);
    for (size_t list = 0; !cs_node_get(task->node, "sources") && list < CS_COUNT_OF(lists);
         list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            CS_WORDS_ADD(command, is_source(lists[list]->words[i]) ? lists[list]->words[i] : NULL);
        }
    }
    const cs_config *config = &own->metric.config;
    bool ok = add_words(task->node, "sources", command, error) &&
              grade_read_command(test, "flags", config, &(cs_words){0}, command, error);
    add_cuda_options(own);
    cs_words_add(command, "--");
    return ok && grade_read_command(test, "args", config, &(cs_words){0}, command, error);
}

static bool fill_token(const void *token, const char *name, cs_text *out) {
    cs_text_add(out, token);
    return strcmp(name, "token") == 0;
}

static bool read_threshold(const cs_node *node, const char *key, const kernel_case *own,
                           double *value, cs_error *error) {
    uint64_t count = 0;
    if (own->metric.expression.has_fractions) {
        return grade_need(node, key, error) && grade_read_real(node, key, value, error);
    }
    bool ok = grade_need(node, key, error) &&
              grade_read_whole(node, key, 0, UINT64_C(1) << 50, &count, error);
    *value = (double)count;
    return ok;
}

static bool read_test(grade_test *test, cs_error *error) {
    static const cs_field fields[] = {GRADE_CASE_FIELDS,
                                      GRADE_KEY("args"),
                                      GRADE_KEY("counter"),
                                      GRADE_KEY("expect"),
                                      GRADE_KEY("full"),
                                      GRADE_KEY("zero"),
                                      GRADE_KEY("least"),
                                      {CS_FIELD("leaderboard", CS_FLAG, grade_test, ranked)},
                                      {0}};
    const cs_node *node = test->node;
    kernel_case *own = test->detail;
    cs_auto_text expected = {0};
    own->expected = "";
    own->least = 1;
    bool ok = cs_read_fields(node, fields, test, error) &&
              grade_read_metric(test, &own->metric, error) &&
              read_threshold(node, "full", own, &own->full, error) &&
              read_threshold(node, "zero", own, &own->zero, error) &&
              grade_read_whole(node, "least", 0, GRADE_MOST_REFERENCES, &own->least, error) &&
              (own->full != own->zero || CS_BLAME(node, error, "full and zero must differ")) &&
              (!(test->hidden && test->ranked) ||
               CS_BLAME(node, error, "a leaderboard would give a hidden case away")) &&
              (!(test->ranked && own->metric.expression.has_fractions) ||
               CS_BLAME(node, error, "a leaderboard ranks counts, and not ratios")) &&
              grade_read_text(grade_holder(test, "expect"), "expect", &own->expected, error) &&
              (grade_expand(own->expected, fill_token, "", &expected, error) ||
               grade_blame(node, error)) &&
              read_command(test, own, error);
    test->more_is_better = own->full > own->zero;
    return ok;
}

static void free_detail(void *detail) {
    kernel_case *own = detail;
    cs_words_free(&own->command);
    cs_text_free(&own->metric.name);
}

/* The recorder runs in our own copy of this process, since the sandbox hides cachesim's file. */
#ifndef HAVE_RECORDER
#define record_in_sandbox NULL
#endif

static bool check_tools(const grade_task *task, cs_error *error) {
    const cs_node *compiler = cs_node_get(task->node, "compiler");
#ifdef HAVE_RECORDER
    return cs_process_exists(compiler->text) ||
           CS_BLAME(compiler, error, "%s is not on PATH", cs_excerpt_string(compiler->text).text);
#else
    return CS_BLAME(compiler, error,
                    "a kernel task needs the recorder, and this cachesim was built without it");
#endif
}

static bool is_count(double value) {
    return value >= 0 && value == floor(value);
}

static cs_string show_value(double value) {
    return is_count(value) ? cs_show_count((uint64_t)value) : cs_string_of("%.6g", value);
}

static void score(const kernel_case *own, const grade_reading *reading, grade_mark *mark) {
    cs_text *out = &mark->feedback;
    if (*reading->fault.message) {
        cs_text_printf(out, "The result is right, but the run cannot be scored: %s.\n",
                       reading->fault.message);
    } else if (reading->references < own->least) {
        cs_text_printf(out,
                       "The result is right, but the work takes %" PRIu64
                       " references at least, and %" PRIu64
                       " can be seen. Those in libraries and in assembly cannot be counted.\n",
                       own->least, reading->references);
    } else {
        mark->share = fmax(0, fmin(1, (reading->value - own->zero) / (own->full - own->zero)));
        mark->value = (uint64_t)fmax(reading->value, 0);
        mark->has_value = is_count(reading->value);
        cs_text_add(out, "The result is right.\n");
        if (reading->stack_bytes > own->metric.free_stack) {
            cs_text_printf(
                out, "The stack is counted too, since %s of it are used, and only %s are free.\n",
                cs_show_counted(reading->stack_bytes, "byte").text,
                cs_show_count(own->metric.free_stack).text);
        }
        cs_text_printf(out, "%s: %s, with full marks at %s and none at %s.\n%s",
                       own->metric.name.bytes, show_value(reading->value).text,
                       show_value(own->full).text, show_value(own->zero).text,
                       mark->share < 1 ? cs_text_string(&reading->worst) : "");
        mark->is_suspect = false;
    }
}

static bool judge(grade_attempt *attempt, const grade_test *test, grade_outcome *outcome,
                  const char *expected, grade_mark *mark, cs_error *error) {
    const kernel_case *own = test->detail;
    bool is_recorded = grade_has_file(attempt->sandbox.work.text, RECORDING);
    if (outcome->ending == GRADE_EXITED && outcome->code == CLI_FAILED && !is_recorded) {
        cs_text_add(&attempt->obstacle, "The submission does not build.\n");
        grade_quote(&attempt->obstacle, &outcome->errors);
        grade_report_trouble(attempt, "it does not build");
        attempt->is_suspect = true;
        return true;
    }
    if (outcome->ending == GRADE_EXITED && outcome->code > 128 && outcome->code < 128 + 32) {
        outcome->ending = GRADE_SIGNALLED;
        outcome->code -= 128;
    }
    if (own->denies_hazards && is_recorded &&
        grade_list_hazards(grade_join(attempt->sandbox.work.text, RECORDING).text,
                           &mark->feedback)) {
        return !mark->feedback.failed || CS_OUT_OF_MEMORY(error);
    }
    mark->is_suspect = outcome->ending <= GRADE_SIGNALLED;
    if (!grade_succeeded(outcome) || !is_recorded ||
        !strstr(cs_text_string(&outcome->output), expected)) {
        cs_text_add(&mark->feedback,
                    "A right result comes first, and the driver did not confirm one.\n");
        grade_report_ending(attempt, outcome, &test->task->limits);
        grade_describe_ending("The program", outcome, &test->task->limits, &mark->feedback);
        return true;
    }
    grade_reading reading = {0};
    grade_measure(&own->metric, grade_join(attempt->sandbox.work.text, RECORDING).text,
                  &test->task->files, &reading);
    score(own, &reading, mark);
    cs_text_free(&reading.worst);
    return !mark->feedback.failed || CS_OUT_OF_MEMORY(error);
}

/* A kernel that prints the driver's usual words and exits cannot guess these. */
static bool make_token(cs_text *token, cs_error *error) {
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0) {
        return cs_fail_errno(error, "getentropy", errno);
    }
    cs_text_printf(token, "%016" PRIx64, bits);
    return true;
}

static bool mark_case(grade_attempt *attempt, const grade_test *test, grade_mark *mark,
                      cs_error *error) {
    const kernel_case *own = test->detail;
    cs_auto_text token = {0};
    cs_auto_text expected = {0};
    grade_outcome outcome = {0};
    bool ok = make_token(&token, error) &&
              grade_expand(own->expected, fill_token, cs_text_string(&token), &expected, error);
    cs_text_add(&token, "\n");
    grade_job job = {&own->command, record_in_sandbox, &token, test->task->limits};
    job.limits.has_gpu = own->metric.config.gpu.present;
    ok = ok && grade_run_program(attempt, &job, &outcome, error) &&
         judge(attempt, test, &outcome, expected.bytes, mark, error);
    grade_sandbox_clear(&attempt->sandbox);
    grade_outcome_free(&outcome);
    return ok;
}

const grade_kind grade_kernel_kind = {
    .name = "kernel",
    .list = "cases",
    .runs_code = true,
    .detail_bytes = sizeof(kernel_case),
    .read_task = read_task,
    .read_test = read_test,
    .free_detail = free_detail,
    .check_tools = check_tools,
    .begin = grade_prepare_program,
    .mark = mark_case,
};
