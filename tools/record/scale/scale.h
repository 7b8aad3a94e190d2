/* `cachesim scale`: one program, timed on one machine at several numbers of threads. */
#pragma once

#include "record/pthread/timed_run.h"
#include "report/json.h"

enum { MOST_SCALE_RUNS = 64 };

/* Where the most cycles of one kind went. Its strings are empty if there was no sample. */
typedef struct {
    cs_string variable, source;
    uint64_t cycles;
    bool is_falsely_shared;
} hot_spot;

typedef struct {
    unsigned threads, cores;
    uint64_t elapsed, serial, threads_started;
    uint64_t spent[SPENT_KINDS]; /* by all cores */
    uint64_t busy[TIMELINE_THREADS];
    hot_spot hottest[SPENT_KINDS + 1];
    json_t *tree;     /* the counts, as `run --json` has them */
    json_t *timeline; /* for each thread and each kind, the cycles in each period */
    uint64_t period;
} scale_run;

typedef struct {
    cs_string program;
    cs_config machine;
    scale_run runs[MOST_SCALE_RUNS];
    size_t count;
} scale_study;

/* The keys of a breakdown, by spending. */
extern const char *const spending_names[SPENT_KINDS];

/* runs.c: it needs `machine`, `count` and each run's `threads`. Free the study even on failure. */
bool scale_measure(const cli_args *args, scale_study *study, cs_error *error);
void scale_free(scale_study *study);

static inline unsigned scale_cores_used(const scale_run *run) {
    return (unsigned)cs_min(run->threads, run->cores);
}

/* The run with the most threads. */
const scale_run *scale_widest(const scale_study *study);

/* Why the curve may mean nothing, or "". */
const char *scale_note(const scale_study *study);

/* hot_spots.c */
hot_spot find_hot_spot(const timed_run *timed, const cs_symbols *symbols, unsigned kind);

/* limit.c: {"cause", "variable", "source", "sentence"} for that run, or null if it is the first. */
json_t *scale_limit(const scale_study *study);

/* report.c */
json_t *scale_json(const scale_study *study);
void scale_text(const scale_study *study, const json_t *report, cs_text *out);
void scale_csv(const json_t *report, cs_text *out);
