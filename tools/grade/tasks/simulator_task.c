/* A task in which a student's own simulator must count as ours does. */
#include "grade/tasks/output_pattern.h"
#include "grade/tasks/shrink_trace.h"
#include "grade/tasks/simulator_case.h"
#include "grade/tasks/student_program.h"
#include "grade/text_cleanup.h"
#include "tutor/steps/report.h"

#include <inttypes.h>

enum {
    MOST_SHRUNK = 2,
    MOST_TRIALS = 1000,
    SHRINKING_SECONDS = 3,
    MOST_TOLD = 12,
    MOST_SHOWN = 40
};

static bool read_task(grade_task *task, cs_error *error) {
    static const cs_field fields[] = {GRADE_PROGRAM_FIELDS, GRADE_KEY("build"),    GRADE_KEY("run"),
                                      GRADE_KEY("format"),  GRADE_KEY("columns"),  GRADE_KEY("ops"),
                                      GRADE_KEY("radix"),   GRADE_KEY("counters"), {0}};
    task->limits = (grade_limits){2, 0, 256 << 20, 1 << 20, 16 << 20, 64};
    return cs_read_fields(task->node, fields, task, error) && grade_read_program(task, error);
}

const grade_coverage *grade_coverage_of(const grade_test *test) {
    return &((const grade_case *)test->detail)->coverage;
}

typedef struct {
    double right, all; /* by weight */
    size_t wrong, missing;
} comparison;

/* `machine` has the right counts, or is NULL for those of the whole trace. `out` may be NULL. */
static comparison compare(const grade_case *own, const cs_machine *machine, const cs_text *output,
                          cs_text *out) {
    comparison sum = {0};
    for (const grade_figure *each = own->figures; each < own->figures + own->figure_count; each++) {
        uint64_t right = machine ? cs_count_of(machine, each->core, each->counter) : each->right;
        grade_printed_count printed;
        bool is_found = grade_find_count(each->pattern, (unsigned)each->core, output, &printed);
        sum.all += each->weight;
        if (is_found && printed.count == right) {
            sum.right += each->weight;
            continue;
        }
        *(is_found ? &sum.wrong : &sum.missing) += 1;
        if (!out || sum.wrong + sum.missing > MOST_TOLD) {
            continue;
        }
        cs_text_printf(out, "%s%s%s: ", each->name, each->core < 0 ? "" : " of core ",
                       each->core < 0 ? "" : cs_show_count((uint64_t)each->core).text);
        if (is_found) {
            cs_text_printf(
                out, "yours is %" PRIu64 ", and ours is %" PRIu64 "; yours was read from '%s'\n",
                printed.count, right, printed.line.text);
        } else {
            cs_text_printf(out, "nothing in your output is like '%s'\n", each->pattern);
        }
    }
    if (out && sum.wrong + sum.missing > MOST_TOLD) {
        cs_text_printf(out, "and %zu more\n", sum.wrong + sum.missing - MOST_TOLD);
    }
    return sum;
}

typedef struct {
    grade_attempt *attempt;
    const grade_case *own;
    unsigned trials;
    double deadline;
    cs_text differences; /* on the shortest trace so far */
} search;

static grade_trial_outcome try_trace(void *context, const cs_text *trace) {
    search *job = context;
    const grade_case *own = job->own;
    if (++job->trials > MOST_TRIALS || cs_host_seconds() > job->deadline) {
        return GRADE_GIVE_UP;
    }
    cs_dialect dialect = own->dialect;
    grade_job run = {&own->command, NULL, trace, job->attempt->task->limits};
    grade_outcome outcome = {0};
    cs_simulation ours = {0};
    cs_batch refs = {0};
    cs_error ignored;
    bool differs = grade_parse_trace(trace, "trace", &dialect, &refs, &ignored) && refs.count &&
                   grade_simulate(&own->config, refs, NULL, &ours, &ignored) &&
                   grade_sandbox_run(&job->attempt->sandbox, &run, &outcome, &ignored) &&
                   outcome.ending == GRADE_EXITED &&
                   compare(own, ours.machine, &outcome.output, NULL).wrong;
    if (differs) {
        cs_text_truncate(&job->differences, 0);
        compare(own, ours.machine, &outcome.output, &job->differences);
    }
    cs_simulation_free(&ours);
    grade_outcome_free(&outcome);
    free((void *)refs.refs);
    return differs ? GRADE_FAULT_SHOWS : GRADE_FAULT_GONE;
}

static bool show_steps(const grade_case *own, const cs_text *trace, cs_text *out, cs_error *error) {
    cs_dialect dialect = own->dialect;
    tutor_sequence *sequence = calloc(1, sizeof *sequence);
    tutor_steps steps = {0};
    cs_batch refs = {0};
    bool ok = (sequence || CS_OUT_OF_MEMORY(error)) &&
              tutor_resolve_sequence(&(tutor_question_text){0}, &own->config, sequence, error) &&
              grade_parse_trace(trace, "trace", &dialect, &refs, error) &&
              tutor_add_batch(sequence, refs, error);
    if (ok) {
        sequence->first_number = 0;
        sequence->has_numbers = true;
        sequence->radix.base = 16;
        ok = tutor_run_steps(&own->config, sequence, &(tutor_step_options){.rows = 2 * MOST_SHOWN},
                             &steps, error);
    }
    if (ok) {
        cs_text_add(out, "These are our steps:\n");
        tutor_steps_table(&steps, 1,
                          &(tutor_view){tutor_textbook_at(-1), true, own->config.cores > 1},
                          &(tutor_sheet){.out = out});
    }
    tutor_steps_free(&steps);
    if (sequence) {
        tutor_sequence_free(sequence);
    }
    free(sequence);
    free((void *)refs.refs);
    return ok;
}

/* It is left out when the cases still to be run may need the time. */
static bool show_short_trace(grade_attempt *attempt, const grade_case *own, cs_text *out,
                             cs_error *error) {
    search job = {attempt, own, .deadline = cs_host_seconds() + SHRINKING_SECONDS};
    double end = attempt->sandbox.deadline ? *attempt->sandbox.deadline : 0;
    if (end > 0 && job.deadline > end - 3 * SHRINKING_SECONDS) {
        return true;
    }
    cs_auto_text trace = {0};
    cs_text_append(&trace, own->trace.bytes, own->trace.length);
    if (trace.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    grade_shrink(&trace, own->dialect.format->header != NULL, try_trace, &job);
    size_t lines = cs_span_count(cs_span_of(trace.bytes), '\n');
    bool ok = true;
    if (lines <= MOST_SHOWN) {
        cs_text_printf(out, "\nWe still differ on this trace of %zu line%s:\n%s%s", lines,
                       cs_plural(lines), trace.bytes, cs_text_string(&job.differences));
        ok = show_steps(own, &trace, out, error);
    } else {
        cs_text_printf(out, "\nThe shortest trace found on which we differ has %zu lines.\n",
                       lines);
    }
    cs_text_free(&job.differences);
    return ok;
}

/* Its exit status does not count, since many a main forgets to return 0. */
static bool mark_case(grade_attempt *attempt, const grade_test *test, grade_mark *mark,
                      cs_error *error) {
    const grade_case *own = test->detail;
    grade_job job = {&own->command, NULL, &own->trace, test->task->limits};
    grade_outcome outcome;
    comparison sum = {.all = 1};
    bool ok = grade_run_program(attempt, &job, &outcome, error);
    grade_show_command(&own->command, &mark->feedback);
    if (ok && outcome.ending == GRADE_EXITED) {
        sum = compare(own, NULL, &outcome.output, &mark->feedback);
    }
    mark->share = sum.right / sum.all;
    mark->is_suspect = mark->share < 1 && outcome.ending <= GRADE_NOT_STARTED;
    if (sum.missing || outcome.ending != GRADE_EXITED) {
        grade_describe_ending("Your program", &outcome, &job.limits, &mark->feedback);
    } else if (!sum.wrong) {
        cs_text_truncate(&mark->feedback, 0);
    }
    grade_outcome_free(&outcome);
    if (ok && sum.wrong && !test->hidden && attempt->submission->wants_feedback &&
        attempt->shrunk++ < MOST_SHRUNK) {
        ok = show_short_trace(attempt, own, &mark->feedback, error);
    }
    return ok;
}

const grade_kind grade_simulator_kind = {
    .name = "simulator",
    .list = "cases",
    .runs_code = true,
    .detail_bytes = sizeof(grade_case),
    .read_task = read_task,
    .read_test = grade_read_case,
    .free_detail = grade_case_free,
    .begin = grade_prepare_program,
    .mark = mark_case,
};
