/* A task in which a student's own simulator must print what ours, or the lecturer's, finds. */
#include "base/number.h"
#include "grade/submission/find_files.h"
#include "grade/tasks/case_run.h"
#include "grade/tasks/comparison.h"
#include "grade/tasks/short_trace.h"
#include "grade/tasks/student_program.h"
#include "grade/text_cleanup.h"

static bool read_task(grade_task *task, cs_error *error) {
    static const cs_field fields[] = {
        GRADE_PROGRAM_FIELDS, GRADE_SIMULATOR_FIELDS, GRADE_KEY("build"), GRADE_KEY("format"),
        GRADE_KEY("columns"), GRADE_KEY("ops"),       GRADE_KEY("radix"), {0}};
    task->limits = (grade_limits){2, 0, 256 << 20, 1 << 20, 16 << 20, 64};
    return cs_read_fields(task->node, fields, task, error) && grade_read_program(task, error);
}

const grade_coverage *grade_coverage_of(const grade_test *test) {
    return &((const grade_case *)test->detail)->coverage;
}

static void describe_run(const char *subject, const grade_test *test, const grade_run *run,
                         cs_text *out) {
    const grade_case *own = test->detail;
    grade_describe_ending(subject, &run->outcome, &test->task->limits, out);
    if (run->outcome.ending != GRADE_EXITED || !own->figures.count) {
        return;
    }
    if (!run->printed) {
        cs_text_printf(out, "It wrote no file %s, or one past the limit of %s.\n",
                       own->outputs.words[0], cs_show_size(test->task->limits.output).text);
    } else if (run->printed == &run->file) {
        cs_text_printf(out, "It wrote in %s:\n", run->file_name);
        grade_quote(out, run->printed);
    }
}

/* `why` is told if it fails, or a figure is not there. */
static bool take_figures(grade_attempt *solution, const grade_test *test, cs_text *why,
                         cs_error *error) {
    grade_case *own = test->detail;
    grade_run run = {0};
    bool ok = grade_run_case(solution, own, &own->trace, &run, error);
    if (ok && own->status.code == GRADE_ANY_STATUS && !grade_succeeded(&run.outcome)) {
        cs_text_add(why, "It must exit with 0, unless there is a 'status'.\n");
        describe_run("It", test, &run, why);
    }
    for (size_t i = 0; ok && !why->length && i < own->figures.count; i++) {
        grade_figure *figure = &own->figures.items[i];
        for (unsigned copy = 0;
             !why->length && figure->origin == GRADE_FROM_SOLUTION && copy < figure->copies;
             copy++) {
            if (run.outcome.ending != GRADE_EXITED || !run.printed ||
                !grade_value_in(figure, copy, run.printed, &figure->right[copy])) {
                cs_text_printf(
                    why, "%s: nothing is like '%s'%s\n", figure->name, figure->patterns.words[0],
                    figure->form == GRADE_AS_NUMBER
                        ? ". {} is a decimal number; put a unit in the pattern, or use {text}"
                        : "");
                describe_run("It", test, &run, why);
            }
        }
    }
    own->awaits_solution = false;
    grade_run_free(&run);
    return ok;
}

/* Once for all the submissions of a class, since their marking starts with the solution's. */
static bool ask_solution(const grade_attempt *asker, cs_error *error) {
    const grade_task *task = asker->task;
    cs_auto_text remarks = {0};
    grade_submission files = {task->assignment->solution.text, .hidden = asker->submission->hidden};
    grade_attempt solution = {task, &files, .remarks = &remarks};
    cs_text *why = &solution.obstacle;
    bool is_begun = false;
    bool ok = true;
    for (const grade_test *test = task->tests; ok && test < task->tests + task->test_count;
         test++) {
        if (!((const grade_case *)test->detail)->awaits_solution) {
            continue;
        }
        if (!is_begun) {
            is_begun = true;
            grade_find_files(&solution);
            ok = why->length || grade_prepare_program(&solution, error);
        }
        bool is_watched = asker->submission->is_watched;
        ok = ok && (why->length || take_figures(&solution, test, why, error)) &&
             (!why->length ||
              CS_BLAME(test->node, error,
                       "the assignment's own solution gives no figures for '%s'%s%s", test->name,
                       is_watched ? "" : ":\n", is_watched ? "" : why->bytes));
    }
    grade_end_attempt(&solution);
    return ok;
}

/* The solution's runs are not the student's time, though a platform's limit counts them. */
static bool begin(grade_attempt *attempt, cs_error *error) {
    double start = cs_host_seconds();
    if (!ask_solution(attempt, error)) {
        return false;
    }
    if (attempt->sandbox.deadline && !attempt->submission->is_watched) {
        *attempt->sandbox.deadline += cs_host_seconds() - start;
    }
    return grade_prepare_program(attempt, error);
}

static bool mark_case(grade_attempt *attempt, const grade_test *test, grade_mark *mark,
                      cs_error *error) {
    const grade_case *own = test->detail;
    grade_run run = {0};
    grade_comparison sum = {.all = 1, .missing = 1};
    bool ok = grade_run_case(attempt, own, &own->trace, &run, error);
    grade_show_command(&own->command, &mark->feedback);
    bool has_ended_rightly = ok && grade_ends_rightly(own->status, &run.outcome, &mark->feedback);
    if (has_ended_rightly && (run.printed || !own->figures.count)) {
        sum = grade_compare(own->figures, NULL, run.printed, &mark->feedback);
    }
    mark->share = !(sum.wrong + sum.missing) ? 1 : own->needs_all ? 0 : sum.right / sum.all;
    mark->is_suspect = mark->share < 1 && run.outcome.ending <= GRADE_NOT_STARTED;
    if (sum.missing) {
        describe_run("Your program", test, &run, &mark->feedback);
        grade_report_ending(attempt, &run.outcome, &test->task->limits);
        if (has_ended_rightly) {
            grade_report_trouble(
                attempt, run.outcome.code ? "a run failed before it printed all that is asked for"
                                          : "a run did not print all that is asked for");
        }
    } else if (!sum.wrong) {
        cs_text_truncate(&mark->feedback, 0);
    }
    grade_run_free(&run);
    return ok && (!sum.wrong || test->hidden || !attempt->submission->wants_feedback ||
                  grade_show_short_trace(attempt, own, sum.first_wrong, &mark->feedback, error));
}

const grade_kind grade_simulator_kind = {
    .name = "simulator",
    .list = "cases",
    .runs_code = true,
    .detail_bytes = sizeof(grade_case),
    .read_task = read_task,
    .read_test = grade_read_case,
    .free_detail = grade_case_free,
    .begin = begin,
    .mark = mark_case,
};
