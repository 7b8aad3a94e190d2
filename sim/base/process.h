/* Starts other programs, from a list of words and never through a shell. */
#pragma once

#include "base/text_buffer.h"
#include "base/word_list.h"

#include <sys/types.h>

/* Where the program is on PATH, or empty. */
cs_string cs_process_find(const char *name);

static inline bool cs_process_exists(const char *name) {
    return *cs_process_find(name).text;
}

/* What a shell makes of a status from waitpid: the exit status, or 128 + N after signal N. */
int cs_process_exit_status(int status);

/* `path` is the file to run, or NULL to look for the first word on PATH. `settings` are NAME=VALUE,
 * and override its environment; it may be NULL. Its output and errors go to the descriptor
 * `output`, unless that is -1. Gives -1 on failure. */
pid_t cs_process_start(const char *path, const cs_words *command, const cs_words *settings,
                       int output, cs_error *error);

/* Gives the status as waitpid does. */
int cs_process_wait(pid_t process);

/* Runs a tool to its end, and frees the command. Its output goes to standard error, or with its
 * errors into `captured` if that is not NULL. False if it could not start or did not succeed. */
bool cs_process_run(cs_words *command, const cs_words *settings, cs_text *captured,
                    cs_error *error);
