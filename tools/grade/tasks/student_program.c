#include "grade/tasks/student_program.h"

#include "base/number.h"
#include "grade/submission/copy_files.h"
#include "grade/text_cleanup.h"

#include <math.h>
#include <signal.h>

enum { FILES_A_DISK = 4 };

static bool read_limits(const cs_node *node, grade_limits *limits, cs_error *error) {
    static const cs_field fields[] = {
        GRADE_KEY("cpu"),
        GRADE_KEY("wall"),
        {CS_FIELD("memory", CS_SIZE, grade_limits, memory), .least = 1 << 22, .most = 1ULL << 40},
        {CS_FIELD("output", CS_SIZE, grade_limits, output), .least = 1, .most = 1 << 26},
        {CS_FIELD("file", CS_SIZE, grade_limits, file), .least = 1, .most = 1ULL << 40},
        {CS_FIELD("disk", CS_SIZE, grade_limits, disk), .least = 1, .most = 1ULL << 42},
        {CS_FIELD("processes", CS_WHOLE, grade_limits, processes), .least = 1, .most = 4096},
        {0}};
    if (node && !(cs_read_fields(node, fields, limits, error) &&
                  grade_read_real(node, "cpu", &limits->cpu, error))) {
        return false;
    }
    limits->disk = limits->disk ? limits->disk : cs_max(FILES_A_DISK * limits->file, 64 << 20);
    limits->wall = 3 * limits->cpu + 1;
    return grade_read_real(node, "wall", &limits->wall, error) &&
           ((limits->cpu > 0 && limits->wall > 0) ||
            CS_BLAME(node, error, "cpu and wall must be more than 0 seconds"));
}

bool grade_read_program(grade_task *task, cs_error *error) {
    const cs_node *node = task->node;
    bool ok = grade_need(node, "files", error) &&
              grade_read_words(node, "files", &task->files, error) &&
              grade_read_words(node, "also", &task->also, error) &&
              grade_read_text(node, "folder", &task->folder, error) &&
              grade_read_words(node, "provide", &task->provided, error) &&
              grade_read_words(node, "build", &task->build, error) &&
              read_limits(cs_node_get(node, "limits"), &task->limits, error);
    for (size_t i = 0; ok && i < task->provided.count; i++) {
        const char *name = task->provided.words[i];
        ok = grade_check_own_file(task, cs_node_get(node, "provide"), name, error) &&
             (cs_word_index(name, (const char *const *)task->files.words) < 0 ||
              CS_BLAME(node, error, "%s is both provided and asked for", name));
    }
    return ok;
}

bool grade_run_program(grade_attempt *attempt, const grade_job *job, grade_outcome *outcome,
                       cs_error *error) {
    if (!grade_sandbox_run(&attempt->sandbox, job, outcome, error)) {
        return false;
    }
    const char *program = job->command->words[0];
    bool is_tool = *program == '/' || !strchr(program, '/');
    return outcome->ending != GRADE_NOT_STARTED || !is_tool ||
           CS_BLAME(attempt->task->node, error, "students cannot run %s here: %s", program,
                    strerror(outcome->code));
}

grade_limits grade_limits_for_building(const grade_task *task) {
    const grade_limits *own = &task->limits;
    return (grade_limits){.cpu = fmax(own->cpu, 15),
                          .wall = fmax(own->wall, 60),
                          .memory = cs_max(own->memory, 512 << 20),
                          .output = cs_max(own->output, 1 << 20),
                          .file = cs_max(own->file, 64 << 20),
                          .processes = (unsigned)cs_max(own->processes, 64),
                          .disk = cs_max(own->disk, 256 << 20)};
}

static bool build(grade_attempt *attempt, cs_error *error) {
    grade_job job = {&attempt->task->build, .limits = grade_limits_for_building(attempt->task)};
    grade_outcome outcome;
    bool ok = grade_run_program(attempt, &job, &outcome, error);
    if (ok && !grade_succeeded(&outcome)) {
        cs_text_add(&attempt->obstacle, "The submission does not build.\n");
        grade_report_trouble(attempt, "it does not build");
        grade_report_ending(attempt, &outcome, &job.limits);
        grade_show_command(job.command, &attempt->obstacle);
        grade_describe_ending("That", &outcome, &job.limits, &attempt->obstacle);
        attempt->is_suspect = outcome.ending <= GRADE_NOT_STARTED;
    } else if (ok) {
        ok = grade_sandbox_keep(&attempt->sandbox, error);
    }
    grade_sandbox_clear(&attempt->sandbox);
    grade_outcome_free(&outcome);
    return ok;
}

bool grade_prepare_program(grade_attempt *attempt, cs_error *error) {
    return grade_sandbox_open(&attempt->sandbox, attempt->submission->hidden, error) &&
           grade_copy_files(attempt, error) && grade_sandbox_keep(&attempt->sandbox, error) &&
           (attempt->obstacle.length || !attempt->task->build.count || build(attempt, error));
}

static void describe_cause(const grade_outcome *outcome, const grade_limits *limits, cs_text *out) {
    switch (outcome->ending) {
    case GRADE_EXITED:
        cs_text_printf(out, "ended with status %d", outcome->code);
        break;
    case GRADE_SIGNALLED:
        if (outcome->code == SIGXFSZ) {
            cs_text_printf(out, "wrote a file past the limit of %s",
                           cs_show_size(limits->file).text);
        } else {
            cs_text_printf(out, "crashed: %s", strsignal(outcome->code));
        }
        break;
    case GRADE_NOT_STARTED:
        cs_text_printf(out, "could not be started: %s", strerror(outcome->code));
        break;
    case GRADE_PAST_CPU:
        cs_text_printf(out, "ran past the limit of %g s of CPU time", limits->cpu);
        break;
    case GRADE_PAST_WALL:
        cs_text_printf(out, "had not ended after the limit of %g s", limits->wall);
        break;
    case GRADE_PAST_MEMORY:
        cs_text_printf(out, "used more than the limit of %s of memory",
                       cs_show_size(limits->memory).text);
        break;
    case GRADE_PAST_PROCESSES:
        cs_text_printf(out, "had more than the limit of %u processes and threads",
                       limits->processes);
        break;
    case GRADE_PAST_OUTPUT:
        cs_text_printf(out, "printed more than the limit of %s", cs_show_size(limits->output).text);
        break;
    case GRADE_PAST_DISK:
        cs_text_printf(out, "wrote more than the limit of %s in all",
                       cs_show_size(limits->disk).text);
        break;
    case GRADE_PAST_DEADLINE:
        cs_text_add(out, "was stopped, since the time for the whole submission had run out");
        break;
    }
}

void grade_describe_ending(const char *subject, const grade_outcome *outcome,
                           const grade_limits *limits, cs_text *out) {
    cs_text_printf(out, "%s ", subject);
    describe_cause(outcome, limits, out);
    cs_text_add(out, outcome->output.length + outcome->errors.length ? ". It printed:\n" : ".\n");
    grade_quote(out, &outcome->output);
    grade_quote(out, &outcome->errors);
}

void grade_report_ending(grade_attempt *attempt, const grade_outcome *outcome,
                         const grade_limits *limits) {
    cs_auto_text cause = {0};
    if (outcome->ending != GRADE_EXITED) {
        cs_text_add(&cause, "a run ");
        describe_cause(outcome, limits, &cause);
        grade_report_trouble(attempt, cs_text_string(&cause));
    }
}

void grade_show_command(const cs_words *command, cs_text *out) {
    cs_text_add(out, "$");
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i];
        const char *quote = !*word || strpbrk(word, " \t\n\"'\\$&|;<>()*?`#") ? "'" : "";
        cs_text_printf(out, " %s", quote);
        for (; *word; word++) {
            *word == '\'' ? cs_text_add(out, "'\\''") : cs_text_append(out, word, 1);
        }
        cs_text_add(out, quote);
    }
    cs_text_add(out, "\n");
}
