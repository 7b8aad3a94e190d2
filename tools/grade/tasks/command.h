/* A case's command. Unlike a question's text, it may be a script that has braces of its own. */
#pragma once

#include "grade/assignment.h"

/* Adds the words under a key of the test or of its task, with their placeholders filled. `config`
 * is NULL if the test has no machine. {trace} stands for the `traces`. */
bool grade_read_command(const grade_test *test, const char *key, const cs_config *config,
                        const cs_words *traces, cs_words *command, cs_error *error);
