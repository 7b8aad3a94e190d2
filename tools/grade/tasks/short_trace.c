#include "grade/tasks/short_trace.h"

#include "grade/tasks/case_run.h"
#include "grade/tasks/comparison.h"
#include "grade/tasks/shrink_trace.h"
#include "tutor/steps/report.h"

enum { MOST_SHRUNK = 2, MOST_TRIALS = 1000, MOST_SHOWN = 40 };

/* For one case. On a platform, all together must fit in the little that we leave of its limit. */
enum { USUAL_SECONDS = 3, PLATFORM_SECONDS = 2 };

typedef struct {
    grade_attempt *attempt;
    const grade_case *own;
    grade_figures sought; /* one, so that the search cannot drift to another fault */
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
    grade_run run = {0};
    cs_simulation ours = {0};
    cs_batch refs = {0};
    cs_error ignored;
    bool differs =
        grade_parse_trace(trace, "trace", &dialect, &refs, &ignored) && refs.count &&
        cs_run_records(&ours, &own->config, &(cs_run_options){.classify = true}, refs, &ignored) &&
        grade_run_case(job->attempt, own, trace, &run, &ignored) &&
        run.outcome.ending == GRADE_EXITED && run.printed &&
        grade_compare(job->sought, ours.machine, run.printed, NULL).wrong;
    if (differs) {
        cs_text_truncate(&job->differences, 0);
        grade_compare(own->figures, ours.machine, run.printed, &job->differences);
    }
    cs_simulation_free(&ours);
    grade_run_free(&run);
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

/* Only our own machine can say what is right for a part of a trace. */
static bool can_shrink(const grade_case *own) {
    bool can = own->trace.length;
    for (size_t i = 0; i < own->figures.count; i++) {
        can &= own->figures.items[i].origin == GRADE_FROM_MACHINE;
    }
    return can;
}

static void shrink_in_own_time(search *job, cs_text *trace) {
    grade_attempt *attempt = job->attempt;
    double *deadline = attempt->sandbox.deadline;
    double start = cs_host_seconds();
    job->deadline = start + (attempt->submission->is_watched
                                 ? PLATFORM_SECONDS / (double)attempt->task->assignment->task_count
                                 : USUAL_SECONDS);
    attempt->sandbox.deadline = &job->deadline;
    grade_shrink(trace, job->own->dialect.format->header != NULL, try_trace, job);
    attempt->sandbox.deadline = deadline;
    if (deadline) {
        *deadline += cs_host_seconds() - start;
    }
}

bool grade_show_short_trace(grade_attempt *attempt, const grade_case *own, size_t figure,
                            cs_text *out, cs_error *error) {
    if (!can_shrink(own) || attempt->shrunk++ >= MOST_SHRUNK) {
        return true;
    }
    search job = {attempt, own, {own->figures.items + figure, 1}};
    cs_auto_text trace = {0};
    cs_text_append(&trace, own->trace.bytes, own->trace.length);
    if (trace.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    shrink_in_own_time(&job, &trace);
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
