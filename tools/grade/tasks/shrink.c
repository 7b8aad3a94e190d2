#include "grade/tasks/shrink.h"

typedef struct {
    cs_text *trace;
    size_t lines;
    grade_trial *trial;
    void *context;
    bool has_given_up;
} shrinking;

size_t grade_count_lines(const cs_text *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++) {
        count += text->bytes[i] == '\n';
    }
    return count;
}

static const char *pass_lines(const char *at, size_t count) {
    while (count--) {
        at = strchr(at, '\n') + 1;
    }
    return at;
}

static bool try_without(shrinking *job, size_t first, size_t count) {
    const char *start = pass_lines(job->trace->bytes, first);
    cs_text rest = {0};
    cs_text_append(&rest, job->trace->bytes, (size_t)(start - job->trace->bytes));
    cs_text_add(&rest, pass_lines(start, count));
    grade_match verdict = rest.failed ? GRADE_GIVE_UP : job->trial(job->context, &rest);
    job->has_given_up = verdict == GRADE_GIVE_UP;
    if (verdict != GRADE_FAULT_SHOWS) {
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
    shrinking job = {trace, grade_count_lines(trace), trial, context};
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
