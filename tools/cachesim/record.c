#include "record/record.h"
#include "cachesim/commands.h"
#include "record/bundled_files.h"

static int show(const cli_args *args, cs_text *out, cs_error *error) {
    const cs_builtin_file *kernel =
        args->operand_count == 1 || CS_FAIL(error, "--show takes the name of one kernel")
            ? kernel_find(args->operands[0], error)
            : NULL;
    if (kernel) {
        cs_text_append(out, (const char *)kernel->bytes, kernel->length);
    }
    return kernel ? CLI_DONE : CLI_FAILED;
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    if (cli_has(args, "list")) {
        kernels_list(out);
        return CLI_DONE;
    }
    return cli_has(args, "show") ? show(args, out, error) : record_program(args, true, error);
}

const cli_command cli_record_command = {
    .name = "record",
    .usage = "record [OPTION...] SOURCE...|KERNEL|./PROGRAM [COMPILER-FLAG...] [-- ARGUMENT...]",
    .summary = "Run any program, or build a pthread or CUDA one, and keep its trace",
    .examples = "  cachesim record -o sum.gz sum.c -- 4\n"
                "  cachesim record --only-in multiply matmul.c -O1 -lm\n"
                "  cachesim record gzip -- -k words.txt\n"
                "  cachesim record --binary saxpy.c -mavx2\n"
                "  cachesim record pthread/transpose -- 256\n"
                "  cachesim record --compiler clang -o t.gz transpose.cu\n"
                "  make CC='cachesim cc' && cachesim record ./program\n",
    .options = {record_options, record_pthread_options, record_cuda_options},
    .passes_unknown_options = true,
    .run = run,
};
