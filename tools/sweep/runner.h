/* A sweep as the command line describes it: which machines, on which traces. Its runs are numbered
 * with the trace changing slowest. */
#pragma once

#include "cli/options.h"
#include "report/sweep/shard.h"

enum { SWEEP_MAX_RUNS = 50000, SWEEP_MAX_CACHES = 500000 };

typedef struct {
    const cli_args *args;
    cs_run_options options;
    size_t jobs;
    bool joins_traces; /* all the files make one trace */
    cs_plan plan;
    cs_member *machines; /* none of them started */
    size_t trace_count, run_count;
    uint32_t thread_limit;
} sweep_job;

/* Reads and checks every machine. */
sweep_job *sweep_new(const cli_args *args, const cs_run_options *options, bool joins_traces,
                     cs_error *error);
void sweep_free(sweep_job *sweep);

json_t *sweep_run(const sweep_job *sweep, cs_part part, cs_error *error);

/* The same, as a shard. */
json_t *sweep_shard(const sweep_job *sweep, cs_part part, cs_error *error);

/* digest.c: a digest of all that decides the results, but for the contents of the traces. */
bool sweep_digest(const sweep_job *sweep, cs_digest *digest, cs_error *error);

/* The digest of each file that a part reads, by its name. */
json_t *sweep_digest_traces(const sweep_job *sweep, cs_part part, cs_error *error);

/* slurm.c: runs the shards that are missing as a job array, and merges them all. */
json_t *sweep_on_slurm(const sweep_job *sweep, cs_error *error);
