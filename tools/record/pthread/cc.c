/* The `cc` command, which stands in for the compiler in a user's own build. */
#include "cachesim/commands.h"
#include "record/pthread/compile.h"
#include "record/supervisor.h"

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    workshop shop = {0};
    word_list given = {0};
    word_list command = {0};
    (void)out;
    for (size_t i = 0; i < args->operand_count; i++) {
        if (cs_ends_with(args->operands[i], ".cu")) {
            cs_error_set(error,
                         "cc does not build CUDA; give the sources and their flags to "
                         "'cachesim record', as in 'cachesim record %s'",
                         args->operands[i]);
            return CLI_FAILED;
        }
    }
    words_add_all(&given, args->operands);
    pid_t compiler = workshop_open(&shop, error) && supervise(&shop, NULL, error) &&
                             instrumented_command(&shop, NULL, &given, &command, error)
                         ? process_start(NULL, &command, &shop.settings, error)
                         : -1;
    int status = compiler < 0 ? CLI_FAILED : process_wait(compiler, NULL);
    words_free(&given);
    words_free(&command);
    workshop_close(&shop);
    return status;
}

const cli_command cli_cc_command = {
    .name = "cc",
    .usage = "cc COMPILER-ARGUMENT...",
    .summary = "Compile C or C++ so that 'cachesim record ./program' can trace it",
    .examples = "  make CC='cachesim cc' CXX='cachesim cc'\n  cachesim cc -O2 -o sum sum.c\n",
    .passes_unknown_options = true,
    .run = run,
};
