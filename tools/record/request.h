/* What `cachesim record` was asked to do, as each kind of recorder gets it. */
#pragma once

#include "base/process.h"
#include "base/temp_folder.h"
#include "cli/options.h"
#include "trace/recorded/symbols.h"

#define RECORD_DEFAULT_LIMIT UINT64_C(2000000000)

typedef struct {
    const cli_args *args; /* for the options that only one recorder knows */
    cs_string name;       /* of the program, without folder or suffix */
    const char *compiler; /* as --compiler gave it, or NULL */
    const char *built;    /* a program that was named; then there is nothing to compile */
    cs_words sources;
    cs_words flags; /* the other words for the compiler, in order */
    cs_words arguments;
    uint64_t limit; /* of references */
    cs_temp_folder temp;
    bool is_graded;   /* then a source cannot choose its recorder by what it includes */
    uint32_t quantum; /* 0 to order threads by a machine; an option may change it */

    /* For a program that is run several times. */
    const char *executable; /* once it is built */
    cs_words settings;      /* for its environment */
    bool prints_to_errors;  /* since standard output is ours */
} record_request;

/* Sorts out the operands. Close the request even on failure. */
bool record_request_open(const cli_args *args, record_request *request, cs_error *error);
void record_request_close(record_request *request);

/* Refuses a path for the trace that would overwrite what the request reads. */
bool record_check_target(const record_request *request, const char *path, cs_error *error);

bool record_is_cuda(const record_request *request);

/* Which references are recorded. */
typedef struct {
    const char *only_in; /* or NULL */
    bool parallel_only;
    uint64_t limit;
} trace_filter;

trace_filter record_filter(const record_request *request);
void record_describe_filter(const trace_filter *filter, bool has_region, cs_symbols *symbols);

/* Adds the fact if the limit or a signal cut the trace short, and is then true. */
bool record_describe_ending(bool is_full, bool was_stopped, const trace_filter *filter,
                            int signal_number, cs_symbols *symbols);

typedef struct timed_run timed_run;

/* The trace being made. A recorder writes the header and its blocks, and fills in the symbols. */
typedef struct {
    cs_output *output;
    timed_run *timed; /* or NULL; it takes the references, and then there is no output */
    cs_symbols symbols;
    uint64_t references;
    int status; /* the program's */
} record_result;

/* Starts the built program, as child_start does. `variable` tells it two descriptors: `memory`, and
 * its end of a socket. We get the other end, to close even on failure. */
pid_t record_start(const record_request *request, const char *path, const char *variable,
                   int memory, int *socket, cs_error *error);

/* Prints the notes among a recording's facts. */
void record_tell_notes(const cs_symbols *symbols);

/* Sets `executable`, unless it is set. */
bool record_pthread_build(record_request *request, cs_error *error);

/* Each builds and runs the program. False means that there is no trace to keep. */
bool record_pthread(record_request *request, record_result *result, cs_error *error);
bool record_binary(record_request *request, record_result *result, cs_error *error);
bool record_cuda(record_request *request, record_result *result, cs_error *error);
