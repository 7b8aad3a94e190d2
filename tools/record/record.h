/* Hands a request to the recorder for its kind of program, and keeps the trace. */
#pragma once

#include "base/word_list.h"
#include "cli/options.h"

extern const cli_option record_options[], record_pthread_options[], record_cuda_options[];

/* Gives the program's exit status, or CLI_FAILED with an error. For a user, it runs under the
 * supervisor, and says where the trace went. */
int record_program(const cli_args *args, bool is_for_user, cs_error *error);

/* For a kernel task, whose assignment gives these words. Errors go to standard error. */
int record_in_sandbox(const cs_words *words);
