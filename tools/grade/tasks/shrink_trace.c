#include "grade/tasks/shrink_trace.h"

#include "base/span.h"

typedef struct {
    cs_text *trace;
    size_t lines;
    grade_trial *trial;
    void *context;
    bool has_given_up;
} shrinking;

static bool try_without(shrinking *job, size_t first, size_t count) {
    const char *start = cs_line_numbered(job->trace->bytes, first + 1);
    cs_text rest = {0};
    cs_text_append(&rest, job->trace->bytes, (size_t)(start - job->trace->bytes));
    cs_text_add(&rest, cs_line_numbered(start, count + 1));
    grade_trial_outcome outcome = rest.failed ? GRADE_GIVE_UP : job->trial(job->context, &rest);
    job->has_given_up = outcome == GRADE_GIVE_UP;
    if (outcome != GRADE_FAULT_SHOWS) {
        cs_text_free(&rest);
        return false;
    }
    cs_text_free(job->trace);
    *job->trace = rest;
    job->lines -= count;
    return true;
}

/* The end goes first, by bisection: what follows a fault cannot have caused it. */
void grade_shrink(cs_text *trace, size_t kept, grade_trial *trial, void *context) {
    shrinking job = {trace, cs_span_count(cs_span_of(cs_text_string(trace)), '\n'), trial, context};
    for (size_t too_few = kept; too_few + 1 < job.lines && !job.has_given_up;) {
        size_t middle = too_few + (job.lines - too_few) / 2;
        too_few = try_without(&job, middle, job.lines - middle) ? too_few : middle;
    }
    for (size_t span = job.lines / 2; span > 0 && !job.has_given_up;) {
        size_t before = job.lines;
        for (size_t at = kept; at < job.lines && !job.has_given_up;) {
            size_t count = cs_min(span, job.lines - at);
            at += kept + count < job.lines && try_without(&job, at, count) ? 0 : count;
        }
        span = span == 1 && job.lines < before ? 1 : span / 2;
    }
}
