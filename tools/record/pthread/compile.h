/* Runs a C compiler so that the program reports its accesses to our runtime. */
#pragma once

#include "base/process.h"
#include "base/temp_folder.h"

/* Makes the command for the words that a user would give their own compiler. `compiler` may be
 * NULL. Free the command even on failure. */
bool instrumented_command(cs_temp_folder *temp, const char *compiler, const cs_words *given,
                          cs_words *command, cs_error *error);

bool is_cxx_source(const char *path);

/* Whether a file holds these bytes anywhere. */
bool file_contains(const char *path, const char *bytes, size_t length);
