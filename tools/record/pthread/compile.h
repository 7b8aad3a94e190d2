/* Runs a C compiler so that the program reports its accesses and its instructions to our runtime.
 */
#pragma once

#include "base/process.h"
#include "base/temp_folder.h"

/* Runs one step of a build to its end. False stops the build. */
typedef struct {
    bool (*run)(void *context, cs_words *command, const cs_words *settings, cs_error *error);
    void *context;
} step_runner;

/* Does what the user's own compiler would with these words. `compiler` may be NULL. */
bool compile_instrumented(cs_temp_folder *temp, const char *compiler, const cs_words *given,
                          bool counts_instructions, step_runner runner, cs_error *error);

/* Builds with no hooks, and with the marks header at hand. */
bool compile_plain(cs_temp_folder *temp, const char *compiler, const cs_words *given,
                   cs_error *error);

/* Whether the source has `#pragma omp`, and the flags lack -fopenmp. */
bool ignores_openmp_pragma(const cs_words *flags, const char *source);

/* Whether a file holds these bytes anywhere. */
bool file_contains(const char *path, const char *bytes, size_t length);
