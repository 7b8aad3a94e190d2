#include "base/word_list.h"
#include "cachesim/commands.h"
#include "cli/outputs.h"
#include "config.h"
#include "trace/format.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

const cli_command *const cli_commands[] = {
    &cli_run_command,
    &cli_split_command,
    &cli_steps_command,
    &cli_calc_command,
    &cli_infer_command,
    &cli_litmus_command,
    &cli_diff_command,
    &cli_sweep_command,
    &cli_reuse_command,
    &cli_verify_command,
    &cli_info_command,
    &cli_convert_command,
    &cli_config_command,
#ifndef __wasi__ /* the playground marks no work */
    &cli_quiz_command,
    &cli_grade_command,
    &cli_csim_command,
#endif
#ifdef HAVE_RECORDER
    &cli_record_command,
    &cli_cc_command,
    &cli_scale_command,
#endif
    NULL,
};

static const cli_command *command_named(const char *word) {
    for (size_t i = 0; word && cli_commands[i]; i++) {
        if (strcmp(word, cli_commands[i]->name) == 0) {
            return cli_commands[i];
        }
    }
    return NULL;
}

static void write_overview(cs_text *out) {
    cli_help(&cli_run_command, out);
    cs_text_add(out, "\nCommands, each with its own --help:\n");
    for (size_t i = 0; cli_commands[i]; i++) {
        cs_text_printf(out, "  %-9s%s\n", cli_commands[i]->name, cli_commands[i]->summary);
    }
    cs_text_add(out, "\nTrace formats, recognised by their lines, compressed or not:\n");
    for (const cs_format *const *format = cs_formats; *format; format++) {
        const char *example = (*format)->example ? (*format)->example : "(binary)";
        cs_text_printf(out, "  %-12s%s\n", (*format)->name, example + strspn(example, " "));
    }
    cs_text_add(out, "\nThe manual starts at 'man cachesim', which lists the other pages.\n");
}

/* A mistyped command would otherwise be reported only as a missing trace. */
static void suggest_command(const char *word, cs_error *error) {
    const char *names[CS_COUNT_OF(cli_commands)] = {NULL};
    for (size_t i = 0; cli_commands[i]; i++) {
        names[i] = cli_commands[i]->name;
    }
    if (word && !strpbrk(word, "-./") && *cs_nearest_word(word, names) && access(word, F_OK) != 0) {
        cs_error_reword(error, "%s\n  (if '%s' was meant as a command, the nearest is '%s')",
                        error->message, cs_excerpt_string(word).text, cs_nearest_word(word, names));
    }
}

/* The options may be right, and the command wrong or left out. */
static void suggest_other_command(int count, char **words, cs_error *error) {
    for (size_t i = 0; cli_commands[i]; i++) {
        cli_args args;
        cs_error ignored;
        bool fits = cli_parse(cli_commands[i], count, words, &args, &ignored);
        cli_args_free(&args);
        if (fits && !cli_commands[i]->passes_unknown_options) {
            cs_error_reword(error, "%s\n  (these are options of 'cachesim %s')", error->message,
                            cli_commands[i]->name);
            return;
        }
    }
}

static int dispatch(int count, char **words, cs_text *out, cs_error *error) {
    const char *first = count > 0 ? words[0] : NULL;
    bool wants_help = first && strcmp(first, "help") == 0;
    if (first && strcmp(first, "--version") == 0) {
        cs_text_printf(out, "cachesim %s\n", cachesim_version());
        return CLI_DONE;
    }
    if (!first && isatty(STDIN_FILENO)) {
        cs_error_set(error,
                     "name a trace, as in 'cachesim -c 2way.yaml trace.gz'; see 'cachesim --help'");
        return CLI_FAILED;
    }
    const cli_command *named = command_named(wants_help ? words[1] : first);
    const cli_command *command = named ? named : &cli_run_command;
    int skipped = wants_help ? count : named != NULL;
    cli_args args;
    int status =
        cli_parse(command, count - skipped, words + skipped, &args, error) ? CLI_DONE : CLI_FAILED;
    if (status == CLI_DONE && (wants_help || cli_has(&args, "help"))) {
        named ? cli_help(named, out) : write_overview(out);
    } else if (status == CLI_DONE) {
        status = command->run(&args, out, error);
    } else {
        suggest_other_command(count - skipped, words + skipped, error);
    }
    if (status == CLI_FAILED && !named) {
        suggest_command(first, error);
    }
    cli_args_free(&args);
    return status;
}

int main(int argc, char **argv) {
    /* A limit on file size should fail a write, as a full disk does, so that we can clean up. */
    (void)signal(SIGXFSZ, SIG_IGN);
    cs_auto_text out = {0};
    cs_error error = {{0}};
    int status = dispatch(argc - 1, argv + 1, &out, &error);
    bool ok = !(status == CLI_FAILED && *error.message) &&
              (!out.failed || CS_OUT_OF_MEMORY(&error)) && cli_commit_outputs(&out, &error);
    cli_close_outputs();
    if (!ok) {
        (void)fprintf(stderr, "cachesim: %s\n", error.message);
    }
    return ok ? status : CLI_FAILED;
}
