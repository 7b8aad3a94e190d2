/* The command line. Names must be typed in full, so a new option can never break a script. */
#pragma once

#include "base/text_buffer.h"

enum { CLI_DONE = 0, CLI_NO = 1, CLI_FAILED = 2, CLI_MAX_OPTION_GROUPS = 6 };

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what to call it in the help; NULL for a flag */
    const char *help;
    const char *const *choices; /* if not NULL, the help is a list of these */
} cli_option;

typedef struct {
    const cli_option *option;
    const char *value;
} cli_given;

typedef struct {
    cli_given *given; /* in the order typed */
    size_t given_count;
    const char **operands;
    size_t operand_count;
    size_t before_dashes; /* how many operands came before any -- */
} cli_args;

typedef struct {
    const char *name;
    const char *usage;
    const char *summary;
    const char *examples;
    const cli_option *options[CLI_MAX_OPTION_GROUPS];
    bool passes_unknown_options; /* as operands */
    /* Returns the exit status. With CLI_FAILED it sets the error, and `out` is thrown away. */
    int (*run)(const cli_args *args, cs_text *out, cs_error *error);
} cli_command;

/* Free the arguments even on failure. */
bool cli_parse(const cli_command *command, int count, char **words, cli_args *args,
               cs_error *error);
void cli_args_free(cli_args *args);

/* The last value of an option, "" for a flag that was given, or NULL. */
const char *cli_value(const cli_args *args, const char *name);

static inline bool cli_has(const cli_args *args, const char *name) {
    return cli_value(args, name) != NULL;
}

/* Each leaves the value alone if the option is absent. A count may be like 2M or 2e6. */
bool cli_count(const cli_args *args, const char *name, uint64_t least, uint64_t most,
               uint64_t *value, cs_error *error);
bool cli_choice(const cli_args *args, const char *name, const char *const *choices, int *index,
                cs_error *error);

/* Fails if both options were given. */
bool cli_exclude(const cli_args *args, const char *one, const char *other, cs_error *error);

void cli_help(const cli_command *command, cs_text *out);
