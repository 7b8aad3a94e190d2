/* Runs untrusted programs in a scratch folder, under limits. cachesim-grade(1) says what holds. */
#pragma once

#include "base/host.h"
#include "grade/files.h"

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
#define GRADE_HAS_SANDBOX 1
#endif

/* Of all the processes of a run together, but for `file`. */
typedef struct {
    double cpu, wall;
    uint64_t memory, output, file;
    unsigned processes;
    uint64_t disk; /* that a run may add to its folder */
    bool has_gpu;  /* its memory is a vast file, so the recorder enforces `file` after making it */
} grade_limits;

/* What programs must be kept from. Start it as {0}. */
typedef struct {
    cs_words secrets;   /* files and folders that they must not read */
    grade_path results; /* a folder that they must not write; or empty */
    grade_path scratch; /* a secret folder for an ordinary user's sandboxes; or empty */
    bool has_own_tmp;   /* each run gets a new one, and can write nowhere else */
    bool is_lenient;    /* go on if that cannot be arranged */
    bool is_proven;     /* the solution has earned full marks under it */
} grade_hidden_paths;

/* Start it as {0}, but for the deadline. */
typedef struct {
    double *deadline; /* by cs_host_seconds, for all of a submission's sandboxes; or NULL */
    const grade_hidden_paths *hidden;
    grade_path top;        /* ours alone; it holds what each run starts from, and the next */
    grade_path root, work; /* all that a run can reach, and its own folder in that */
    uid_t user;            /* 0 if they run as we do */
    int claim;             /* holds that user for us */
} grade_sandbox;

/* As a program names its input, which is also its standard input. */
#define GRADE_INPUT "trace"
#define GRADE_INPUT_PATH "../" GRADE_INPUT

/* A file of the assignment's, for one run's folder. */
typedef struct {
    cs_string name;
    cs_text contents;
} grade_file;

typedef struct {
    const cs_words *command;
    int (*function)(const cs_words *command); /* if not NULL, this runs in place of a program */
    const cs_text *input;                     /* or NULL */
    grade_limits limits;
    const grade_file *files;
    size_t file_count;
} grade_job;

typedef enum {
    GRADE_EXITED,
    GRADE_SIGNALLED,
    GRADE_NOT_STARTED,
    GRADE_PAST_CPU,
    GRADE_PAST_WALL,
    GRADE_PAST_MEMORY,
    GRADE_PAST_PROCESSES,
    GRADE_PAST_OUTPUT,
    GRADE_PAST_DISK,
    GRADE_PAST_DEADLINE,
} grade_ending;

typedef struct {
    grade_ending ending;
    int code; /* the exit status, the signal, or errno */
    cs_text output, errors;
} grade_outcome;

bool grade_sandbox_open(grade_sandbox *sandbox, const grade_hidden_paths *hidden, cs_error *error);
void grade_sandbox_close(grade_sandbox *sandbox);

/* Makes a file in the work folder, with the folders that it needs. */
bool grade_sandbox_put(const grade_sandbox *sandbox, const char *name, const cs_text *contents,
                       cs_error *error);

/* Makes the work folder, as it is now, the one that each later run starts with a copy of. */
bool grade_sandbox_keep(const grade_sandbox *sandbox, cs_error *error);

/* Frees the disk of what the last run left. */
void grade_sandbox_clear(const grade_sandbox *sandbox);

/* No process of the job outlives this, but its folder does. Free the outcome even on failure. */
bool grade_sandbox_run(const grade_sandbox *sandbox, const grade_job *job, grade_outcome *outcome,
                       cs_error *error);
void grade_outcome_free(grade_outcome *outcome);

static inline bool grade_succeeded(const grade_outcome *outcome) {
    return outcome->ending == GRADE_EXITED && outcome->code == 0;
}
