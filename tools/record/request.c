#include "record/request.h"

#include "base/file.h"
#include "cli/outputs.h"
#include "record/bundled_files.h"
#include "record/cuda/compile/detect.h"
#include "record/pthread/compiler_words.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PIPED_BYTES = 32 << 20 };

static bool is_source(const char *word) {
    return word[0] != '-' &&
           (cs_ends_with(word, ".c") || cs_ends_with(word, ".cu") || is_cxx_source(word));
}

static bool is_linker_input(const char *word) {
    return cs_ends_with(word, ".o") || cs_ends_with(word, ".a") || strstr(word, ".so");
}

static bool add_kernel(record_request *request, const char *name, cs_error *error) {
    const cs_builtin_file *kernel = kernel_find(name, error);
    const char *path = kernel ? record_unpack(&request->temp, kernel->name, error) : NULL;
    if (path) {
        cs_words_add(&request->sources, path);
    }
    if (path && strstr((const char *)kernel->bytes, "#pragma omp")) {
        cs_words_add(&request->flags, "-fopenmp");
    }
    return path != NULL;
}

/* A source is read several times, so a FIFO's is built from a copy. */
static bool add_source(record_request *request, const char *path, cs_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return cs_fail_errno(error, path, errno);
    }
    if (S_ISFIFO(status.st_mode)) {
        cs_auto_text text = {0};
        const char *name = cs_base_name(path);
        cs_words_printf(&request->flags, "-I%.*s.", (int)(name - path), path);
        if (!cs_text_read_file(&text, path, MOST_PIPED_BYTES, error) ||
            !(path = cs_temp_folder_write(&request->temp, name, text.bytes, text.length, error))) {
            return false;
        }
    }
    cs_words_add(&request->sources, path);
    return true;
}

/* A bare word is a kernel first: `record sum` must not pick up a stale ./sum. */
static bool add_program(record_request *request, const char *word, cs_error *error) {
    struct stat status;
    bool is_file = stat(word, &status) == 0 && S_ISREG(status.st_mode);
    bool is_on_path = !strchr(word, '/') && cs_process_exists(word);
    if (!(is_file || is_on_path) || kernel_find(word, error)) {
        return add_kernel(request, word, error);
    }
    request->built = word;
    if (is_on_path && !(is_file && access(word, X_OK) == 0)) {
        return true;
    }
    return access(word, X_OK) != 0
               ? CS_FAIL(error, "%s is neither a C, C++ or CUDA source nor a program", word)
               : strchr(word, '/') ||
                     CS_FAIL(error, "to record the program %s here, say ./%s", word, word);
}

static bool sort_words(const cli_args *args, record_request *request, cs_error *error) {
    for (size_t i = 0; i < args->operand_count; i++) {
        const char *word = args->operands[i];
        bool is_value = i > 0 && (takes_next_word(args->operands[i - 1]) ||
                                  nvcc_takes_next_word(args->operands[i - 1]));
        if (i >= args->before_dashes) {
            cs_words_add(&request->arguments, word);
        } else if (is_value || word[0] == '-' || is_linker_input(word)) {
            cs_words_add(&request->flags, word);
        } else if (is_source(word)) {
            if (!add_source(request, word, error)) {
                return false;
            }
        } else if (request->built || request->sources.count) {
            return CS_FAIL(error, "'%s' is no source file; the program's arguments go after --",
                           cs_excerpt_string(word).text);
        } else if (!add_program(request, word, error)) {
            return false;
        }
    }
    if (request->built && (request->sources.count || request->flags.count)) {
        return CS_FAIL(error, "%s is built already; its arguments go after --", request->built);
    }
    return request->built || request->sources.count ||
           CS_FAIL(error, "name a source file or a kernel, as in 'cachesim record sum.c -- 4'");
}

bool record_check_target(const record_request *request, const char *path, cs_error *error) {
    if (strcmp(path, "-") == 0) {
        return CS_FAIL(error, "standard output is the program's; name a file for the trace");
    }
    bool is_program = request->built && cs_is_same_file(path, request->built);
    bool ok = !(is_program || is_source(path)) ||
              CS_FAIL(error, "-o %s would overwrite a program with its trace", path);
    for (size_t i = 0; ok && i < request->flags.count; i++) {
        ok = cli_check_apart(path, request->flags.words[i], error);
    }
    for (size_t i = 0; ok && i < request->arguments.count; i++) {
        ok = cli_check_apart(path, request->arguments.words[i], error);
    }
    return ok && cli_check_apart(path, "/dev/stdin", error) &&
           cli_check_kind(path, CLI_TRACE_FILE, error);
}

bool record_request_open(const cli_args *args, record_request *request, cs_error *error) {
    *request = (record_request){
        .args = args, .compiler = cli_value(args, "compiler"), .limit = RECORD_DEFAULT_LIMIT};
    if (!cli_count(args, "limit", 1, UINT64_MAX, &request->limit, error) ||
        !cs_temp_folder_open(&request->temp, error) || !sort_words(args, request, error) ||
        !(!request->sources.failed || CS_OUT_OF_MEMORY(error))) {
        return false;
    }
    const char *base = cs_base_name(request->built ? request->built : request->sources.words[0]);
    request->name = cs_string_of("%.*s", (int)strcspn(base + 1, ".") + 1, base);
    return true;
}

void record_request_close(record_request *request) {
    cs_temp_folder_close(&request->temp);
    cs_words_free(&request->sources);
    cs_words_free(&request->flags);
    cs_words_free(&request->arguments);
    cs_words_free(&request->settings);
}

bool record_is_cuda(const record_request *request) {
    bool is_cuda = false;
    for (size_t i = 0; i < request->sources.count; i++) {
        is_cuda |= cs_ends_with(request->sources.words[i], ".cu");
    }
    if (is_cuda || request->is_graded) {
        return is_cuda;
    }
    cs_auto_words words = {0};
    cs_words_extend(&words, &request->sources);
    cs_words_extend(&words, &request->flags);
    return request->built ? cuda_is_in_program(request->built) : cuda_is_in_command(&words);
}
