/* Each source is compiled to assembly, to which we add the counting of instructions. One more step
 * then assembles those, and links them if that was asked. */
#define _GNU_SOURCE
#include "record/pthread/compile.h"

#include "cli/console.h"
#include "record/bundled_files.h"
#include "record/compiler_version.h"
#include "record/pthread/compiler_words.h"
#include "record/pthread/instruction_counts.h"
#include "record/pthread/instrumentation.h"

#include <sys/stat.h>

static const char wrapping[] = "-Wl,--wrap=main,--wrap=memcpy,--wrap=memmove,--wrap=memset,"
                               "--wrap=mmap,--wrap=mmap64,--wrap=getenv";

bool file_contains(const char *path, const char *bytes, size_t length) {
    cs_auto_text contents = {0};
    cs_error ignored;
    return cs_text_read_file(&contents, path, SIZE_MAX, &ignored) &&
           memmem(contents.bytes, contents.length, bytes, length);
}

static const char *word_starting(const cs_words *words, const char *prefix) {
    for (size_t i = 0; i < words->count; i++) {
        if (cs_starts_with(words->words[i], prefix)) {
            return words->words[i];
        }
    }
    return NULL;
}

static bool has_any(const cs_words *given, const char *const *flags) {
    while (*flags && !cs_words_have(given, *flags)) {
        flags++;
    }
    return *flags != NULL;
}

#define HAS_ANY(given, ...) has_any(given, (const char *const[]){__VA_ARGS__, NULL})

static bool makes_code(const cs_words *given) {
    bool has_input = false;
    for (compiler_word at = {given}; next_compiler_word(&at);) {
        has_input |= at.role == WORD_SOURCE || at.role == WORD_OTHER_INPUT;
    }
    return has_input && !HAS_ANY(given, "-S", "-E", "-M", "-MM", "-fsyntax-only");
}

static bool needs_cxx_library(const cs_words *given) {
    static const char mangled[] = "\0_Z";
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->words[i];
        bool is_object = cs_ends_with(word, ".o") || cs_ends_with(word, ".a");
        if (is_object ? file_contains(word, mangled, sizeof mangled - 1)
                      : is_cxx_source(word) || strcmp(word, "c++") == 0) {
            return true;
        }
    }
    return false;
}

/* The flag that asks for vectors which the hooks cannot see, or NULL. */
static const char *widening_flag(const cs_words *given) {
    static const char *const prefixes[] = {"-mavx", "-mfma", "-march="};
    const char *flag = NULL;
    for (size_t i = 0; i < CS_COUNT_OF(prefixes) && !flag; i++) {
        flag = word_starting(given, prefixes[i]);
    }
    return flag;
}

static bool check_flags(const cs_words *given, cs_error *error) {
    static const char *const refusals[][2] = {
        {"-fsanitize=", "a sanitizer cannot run beside the recorder"},
        {"-shared", "a shared library cannot have hooks; link its objects into the program, or "
                    "build both with the plain compiler and record that"},
        {"-m32", "only 64-bit programs can be recorded"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(refusals); i++) {
        const char *flag = word_starting(given, refusals[i][0]);
        if (flag) {
            return CS_FAIL(error, "%s: %s", cs_excerpt_string(flag).text, refusals[i][1]);
        }
    }
    if (widening_flag(given)) {
        cli_note("in spite of %s, vectors are kept to 16 bytes, the widest that the hooks see; "
                 "record --binary keeps them whole",
                 cs_excerpt_string(widening_flag(given)).text);
    }
    return !cs_words_have(given, "-static") ||
           CS_FAIL(error, "-static: the hooks need the shared C library; record --binary does not");
}

typedef struct {
    cs_temp_folder *temp;
    const char *compiler;
    const cs_words *given;
    step_runner runner;
    bool counts_instructions, is_clang;
    cs_words instrumentation;
} build;

static bool uses_openmp(const cs_words *given) {
    return cs_words_have(given, "-fopenmp") || word_starting(given, "-fopenmp=");
}

static bool run_step(const build *job, cs_words *command, cs_error *error) {
    return job->runner.run(job->runner.context, command, &job->temp->settings, error);
}

static int stem_length(const char *path) {
    const char *dot = strrchr(cs_base_name(path), '.');
    return (int)(dot ? (size_t)(dot - path) : strlen(path));
}

/* The compiler would name these after our assembly. */
static void name_dependencies(const cs_words *given, const char *source, cs_words *command) {
    const char *output = compiler_output(given);
    const char *stem = output ? output : cs_base_name(source);
    if (!word_starting(given, "-MF")) {
        cs_words_add(command, "-MF");
        cs_words_printf(command, "%.*s.d", stem_length(stem), stem);
    }
    if (!word_starting(given, "-MT") && !word_starting(given, "-MQ")) {
        cs_words_add(command, "-MQ");
        cs_words_printf(command, "%.*s%s", stem_length(stem), stem,
                        output ? output + stem_length(output) : ".o");
    }
}

static bool has_openmp_pragma(const char *path) {
    cs_auto_text source = {0};
    cs_error ignored;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !cs_text_read_file(&source, path, SIZE_MAX, &ignored)) {
        return false;
    }
    for (const char *at = cs_text_string(&source); (at = strchr(at, '#')); at++) {
        const char *name = at + 1 + strspn(at + 1, " \t");
        const char *before = at;
        while (before > source.bytes && strchr(" \t", before[-1])) {
            before--;
        }
        if ((before == source.bytes || before[-1] == '\n') && cs_starts_with(name, "pragma") &&
            cs_starts_with(name + 6 + strspn(name + 6, " \t"), "omp")) {
            return true;
        }
    }
    return false;
}

bool ignores_openmp_pragma(const cs_words *flags, const char *source) {
    return !uses_openmp(flags) && has_openmp_pragma(source);
}

/* Gives the path of the assembly, or NULL. An object that has no -o is named after it. */
static const char *compile_source(const build *job, const compiler_word *source, cs_error *error) {
    const char *base = cs_base_name(source->word);
    cs_string name = cs_words_have(job->given, "-c")
                         ? cs_string_of("%.*s.s", stem_length(base), base)
                         : cs_string_of("%zu.s", source->next);
    const char *path = cs_temp_folder_path(job->temp, name.text, error);
    cs_auto_words command = {0};
    CS_WORDS_ADD(&command, job->compiler, "-g");
    for (compiler_word at = {job->given}; next_compiler_word(&at);) {
        if ((at.role == WORD_FLAG && strcmp(at.word, "-c") != 0) || at.role == WORD_DEPENDENCIES) {
            CS_WORDS_ADD(&command, at.word, at.value);
        }
    }
    if (HAS_ANY(job->given, "-MD", "-MMD")) {
        name_dependencies(job->given, source->word, &command);
    }
    cs_words_extend(&command, &job->instrumentation);
    CS_WORDS_ADD(&command, "-x", source->language ? source->language : "none", source->word, "-S",
                 "-o", path);
    cs_auto_text plain = {0};
    cs_auto_text counting = {0};
    if (!path || !run_step(job, &command, error) ||
        !cs_text_read_file(&plain, path, SIZE_MAX, error)) {
        return NULL;
    }
    if (job->counts_instructions && CAN_REWRITE_ASSEMBLY) {
        add_instruction_counts((cs_span){plain.bytes, plain.bytes + plain.length}, &counting);
    } else {
        cs_text_append(&counting, plain.bytes, plain.length);
    }
    if (ignores_openmp_pragma(job->given, source->word)) {
        cs_text_add(&counting, "\n\t.text\n" IGNORED_PRAGMA_SYMBOL ":\n");
    }
    return !counting.failed || CS_OUT_OF_MEMORY(error)
               ? cs_temp_folder_write(job->temp, name.text, counting.bytes, counting.length, error)
               : NULL;
}

/* The assembly has its debug information already, and our runtime stands in for OpenMP's. */
static bool suits_last_step(const char *flag) {
    return (flag[1] != 'g' || cs_starts_with(flag, "-gcc")) && !cs_starts_with(flag, "-fopenmp") &&
           strcmp(flag, "-lomp") != 0 && strcmp(flag, "-lgomp") != 0;
}

static bool build_in_steps(const build *job, cs_error *error) {
    cs_auto_words command = {0};
    cs_words_add(&command, job->compiler);
    for (compiler_word at = {job->given}; next_compiler_word(&at);) {
        if (at.role == WORD_SOURCE) {
            const char *assembly = compile_source(job, &at, error);
            if (!assembly) {
                return false;
            }
            CS_WORDS_ADD(&command, "-x", "assembler", assembly);
        } else if (at.role == WORD_OTHER_INPUT) {
            CS_WORDS_ADD(&command, "-x", at.language ? at.language : "none", at.word);
        } else if (at.role == WORD_OUTPUT || (at.role == WORD_FLAG && suits_last_step(at.word))) {
            CS_WORDS_ADD(&command, at.word, at.value);
        }
    }
    /* clang has warned of inline assembly already, and would now complain of its own. */
    CS_WORDS_ADD(&command, "-fno-lto", "-pthread", job->is_clang ? "-Qunused-arguments" : NULL,
                 "-Wa,--no-warn");
    if (HAS_ANY(job->given, "-c", "-r")) {
        return run_step(job, &command, error);
    }
    const char *runtime =
        record_unpack(job->temp, "tools/record/pthread/cachesim-runtime.o", error);
    CS_WORDS_ADD(&command, "-x", "none", runtime, "-no-pie", wrapping, "-lm", "-ldl",
                 needs_cxx_library(job->given) ? "-lstdc++" : NULL);
    return runtime && run_step(job, &command, error);
}

static bool build_at_once(const build *job, cs_error *error) {
    cs_auto_words command = {0};
    CS_WORDS_ADD(&command, job->compiler, "-g");
    cs_words_extend(&command, job->given);
    cs_words_extend(&command, &job->instrumentation);
    return run_step(job, &command, error);
}

/* `*compiler` is the user's choice, or NULL; it becomes the one to run. */
static bool choose_compiler(const char **compiler, compiler_identity *identity, cs_error *error) {
    const char *preferred = getenv("CACHESIM_COMPILER");
    if (!*compiler) {
        *compiler = preferred && *preferred      ? preferred
                    : cs_process_exists("clang") ? "clang"
                                                 : "gcc";
    }
    if (!cs_process_exists(*compiler)) {
        return CS_FAIL(error, "there is no %s to compile with; install clang",
                       cs_excerpt_string(*compiler).text);
    }
    return compiler_identify(*compiler, false, identity, error) &&
           (identity->family != COMPILER_NVCC ||
            CS_FAIL(error, "nvcc is for .cu files; record C and C++ with clang or gcc"));
}

/* Older Valgrinds cannot read the DWARF 5 of clang. An installed marks header may be an older one,
 * so ours comes first. */
bool compile_plain(cs_temp_folder *temp, const char *compiler, const cs_words *given,
                   cs_error *error) {
    compiler_identity identity;
    cs_auto_words command = {0};
    if (!choose_compiler(&compiler, &identity, error) ||
        !record_unpack(temp, "tools/record/pthread/cachesim-marks.h", error)) {
        return false;
    }
    CS_WORDS_ADD(&command, compiler, "-O2", "-gdwarf-4");
    cs_words_extend(&command, given);
    CS_WORDS_ADD(&command, "-pthread", "-isystem", cs_temp_folder_name(temp), "-lm",
                 needs_cxx_library(given) ? "-lstdc++" : NULL);
    return cs_process_run(&command, &temp->settings, NULL, error);
}

bool compile_instrumented(cs_temp_folder *temp, const char *compiler, const cs_words *given,
                          bool counts_instructions, step_runner runner, cs_error *error) {
    compiler_identity identity;
    if (!choose_compiler(&compiler, &identity, error) || !check_flags(given, error)) {
        return false;
    }
    if (!record_unpack(temp, "tools/record/pthread/cachesim-marks.h", error) ||
        !record_unpack(temp, "tools/record/pthread/runtime/openmp/omp.h", error)) {
        return false;
    }
    build job = {
        temp, compiler, given, runner, counts_instructions, identity.family == COMPILER_CLANG};
    add_instrumentation(&identity, uses_openmp(given), counts_instructions, &job.instrumentation);
    CS_WORDS_ADD(&job.instrumentation, "-idirafter", cs_temp_folder_name(temp));
    cs_words_printf(&job.instrumentation, "-fmacro-prefix-map=%s/=", cs_temp_folder_name(temp));
    bool ok = (makes_code(given) ? build_in_steps : build_at_once)(&job, error);
    cs_words_free(&job.instrumentation);
    return ok ||
           (widening_flag(given) &&
            CS_REWORD(error,
                      "%s\n  code that needs AVX does not build with the hooks, which turn it "
                      "off; record it with --binary",
                      error->message));
}
