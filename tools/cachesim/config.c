#include "cachesim/commands.h"
#include "config/builtin.h"
#include "config/host_caches.h"

static const cli_option config_options[] = {
    {"host", 0, NULL, "describe this computer's caches, or those of a CPU's sysfs FOLDER"},
    {0},
};

static const char *const folders[] = {"configs/", "configs/protocols/", "configs/gpus/"};

/* Each file starts with a comment that says what it is. */
static void list_folder(const char *folder, cs_text *out) {
    for (const cs_builtin_file *file = cs_builtin_files; file->name; file++) {
        const char *name = cs_builtin_name_in(file, folder);
        const char *comment = (const char *)file->bytes + strlen("# ");
        if (name) {
            int length = (int)(folder != folders[1] ? strlen(name) : strcspn(name, "."));
            cs_text_printf(out, "  %-24.*s%.*s\n", length, name, (int)strcspn(comment, "\n"),
                           comment);
        }
    }
}

static bool describe_host(const cli_args *args, cs_text *out, cs_error *error) {
    return (args->operand_count <= 1 || CS_FAIL(error, "--host takes at most one folder")) &&
           cs_host_config(args->operand_count ? args->operands[0] : CS_HOST_CPU, out, error);
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    if (cli_has(args, "host")) {
        return describe_host(args, out, error) ? CLI_DONE : CLI_FAILED;
    }
    if (args->operand_count == 0) {
        cs_text_add(out, "Machines, for -c:\n");
        list_folder(folders[0], out);
        cs_text_add(out, "GPUs, for -c with the trace of a CUDA program:\n");
        list_folder(folders[2], out);
        cs_text_add(out, "Protocols, for --protocol:\n");
        list_folder(folders[1], out);
        return CLI_DONE;
    }
    const cs_builtin_file *file = cs_builtin_find(folders[0], args->operands[0]);
    file = file ? file : cs_builtin_find(folders[1], args->operands[0]);
    file = file ? file : cs_builtin_find(folders[2], args->operands[0]);
    if (!file || args->operand_count > 1) {
        cs_error_set(error,
                     "config takes the name of one bundled file; 'cachesim config' lists them");
        return CLI_FAILED;
    }
    cs_text_append(out, (const char *)file->bytes, file->length);
    return CLI_DONE;
}

const cli_command cli_config_command = {
    .name = "config",
    .usage = "config [NAME] | config --host [FOLDER]",
    .summary = "List the bundled machines and protocols, or print one to edit",
    .examples = "  cachesim config\n  cachesim config desktop > mine.yaml\n"
                "  cachesim config --host > here.yaml\n",
    .options = {config_options},
    .run = run,
};
