#include "grade/platforms/packages.h"

#include "grade/tasks/simulator_case.h"

#include <fnmatch.h>

enum { MOST_SCRIPT_BYTES = 1 << 20 };

/* By their names in Ubuntu and Debian. If the lecturer lists a package with `choice` in its name,
 * that is the release to have. */
static const struct {
    const char *package, *programs, *suffixes, *choice;
} tools[] = {{"g++", "g++ c++ CXX", "cpp cc cxx C hpp"},
             {"clang", "clang clang++", ""},
             {"python3", "python3", "py"},
             {"python-is-python3", "python", ""},
             {"default-jdk", "javac java", "java", "jdk"},
             {"rustc", "rustc", "rs"},
             {"cargo", "cargo", ""},
             {"golang", "go", "go", "golang"},
             {"nodejs", "node", "js"},
             {"ruby", "ruby", "rb"},
             {"ghc", "ghc runghc", "hs"},
             {"ocaml", "ocaml ocamlc ocamlopt", "ml"},
             {"gfortran", "gfortran", "f90"},
             {"cmake", "cmake", ""},
             {"nvidia-cuda-toolkit", "nvcc", "", "cuda"}};

typedef struct {
    const grade_assignment *assignment;
    cs_words *packages, *unknown;
} survey;

static bool is_listed(const grade_assignment *assignment, const char *part) {
    bool found = false;
    for (size_t i = 0; part && i < assignment->packages.count; i++) {
        found |= strstr(assignment->packages.words[i], part) != NULL;
    }
    return found;
}

static void add_once(cs_words *list, const char *word) {
    if (!cs_words_have(list, word)) {
        cs_words_add(list, word);
    }
}

/* Adds the package of the first tool that has this program, or a suffix like this pattern. */
static bool add_tool(const survey *job, const char *pattern, bool is_suffix) {
    bool found = false;
    for (size_t i = 0; !found && i < CS_COUNT_OF(tools); i++) {
        cs_string names = cs_string_of("%s", is_suffix ? tools[i].suffixes : tools[i].programs);
        for (char *rest = names.text; rest && *rest;) {
            const char *name = strsep(&rest, " ");
            bool fits = is_suffix ? fnmatch(pattern, name, 0) == 0 : strcmp(pattern, name) == 0;
            if (fits && !is_listed(job->assignment, tools[i].choice)) {
                add_once(job->packages, tools[i].package);
            }
            found |= fits;
        }
    }
    return found;
}

/* The package of g++-12 is g++-12, and that of clang++-14 is clang-14. */
static bool add_release(const survey *job, const char *program) {
    static const char *const stems[][2] = {{"gcc-", "gcc-"},
                                           {"g++-", "g++-"},
                                           {"clang-", "clang-"},
                                           {"clang++-", "clang-"},
                                           {"python3.", "python3."}};
    for (size_t i = 0; i < CS_COUNT_OF(stems); i++) {
        const char *number =
            cs_starts_with(program, stems[i][0]) ? program + strlen(stems[i][0]) : "";
        if (*number && !number[strspn(number, "0123456789")]) {
            add_once(job->packages, cs_string_of("%s%s", stems[i][1], number).text);
            return true;
        }
    }
    return false;
}

/* A pattern that takes any file says nothing of its language. */
static void survey_name(const survey *job, const char *name) {
    const char *dot = strrchr(cs_base_name(name), '.');
    if (dot && dot[1 + strspn(dot + 1, "*?")]) {
        add_tool(job, dot + 1, true);
    }
}

static void survey_word(const survey *job, const char *word, bool is_program) {
    static const char *const in_every_image[] = {"sh",   "bash", "env",     "gcc",   "cc",  "make",
                                                 "awk",  "sed",  "grep",    "perl",  "cat", "cp",
                                                 "true", "tar",  "timeout", "chmod", NULL};
    const char *name = *word == '/' ? cs_base_name(word) : word;
    if (!add_tool(job, name, false) && !add_release(job, name) && is_program && *name &&
        !strchr(name, '/') && cs_word_index(name, in_every_image) < 0 &&
        !is_listed(job->assignment, name)) {
        add_once(job->unknown, name);
    }
}

/* Any word may name a tool, as in sh -c or a makefile, but for those of a comment. */
static void survey_script(const survey *job, const char *text) {
    static const char breaks[] = " \t\r\n;&|()=@{}'\"`#";
    for (const char *at = text + (cs_starts_with(text, "#!") ? 2 : 0); *at;) {
        size_t length = strcspn(at, *at == '#' ? "\n" : breaks);
        if (length && *at != '#') {
            survey_word(job, cs_excerpt_of(at, length).text, false);
        }
        at += cs_max(length, 1);
    }
}

static void survey_command(const survey *job, const cs_words *command) {
    for (size_t i = 0; i < command->count; i++) {
        survey_word(job, command->words[i], i == 0);
        survey_script(job, command->words[i]);
    }
}

/* One of the lecturer's. Of a script in another language, only the first line is a command. */
static void survey_file(const survey *job, const char *folder, const char *name) {
    static const char *const makefiles[] = {"makefile", "GNUmakefile", NULL};
    cs_auto_text text = {0};
    cs_error ignored;
    survey_name(job, name);
    if (!cs_text_read_file(&text, grade_join(folder, name).text, MOST_SCRIPT_BYTES, &ignored)) {
        return;
    }
    const char *all = cs_text_string(&text);
    cs_string first =
        cs_string_of("%.*s", cs_starts_with(all, "#!") ? (int)strcspn(all, "\r\n") : 0, all);
    bool is_commands = cs_word_index(cs_base_name(name), makefiles) >= 0 ||
                       cs_ends_with(name, ".mk") || cs_ends_with(name, ".sh") ||
                       cs_ends_with(first.text, "sh");
    survey_script(job, is_commands ? all : first.text);
}

static bool survey_solution(void *context, const char *path, const char *name,
                            const struct stat *status, cs_error *error) {
    (void)path, (void)status, (void)error;
    const survey *job = context;
    survey_file(job, job->assignment->solution.text, name);
    return true;
}

/* A kernel is built by its compiler alone, but gcc needs g++ for C++ and CUDA. */
static void survey_kernel(const survey *job, const grade_task *task) {
    const char *compiler = cs_base_name(cs_node_get(task->node, "compiler")->text);
    const cs_words *lists[] = {&task->files, &task->also, &task->provided};
    cs_auto_words implied = {0};
    survey_word(job, compiler, true);
    for (size_t i = 0; !strstr(compiler, "clang") && i < CS_COUNT_OF(lists); i++) {
        for (char **name = lists[i]->words; name && *name; name++) {
            survey_name(&(survey){job->assignment, &implied},
                        cs_ends_with(*name, ".cu") ? ".cpp" : *name);
        }
    }
    if (cs_words_have(&implied, "g++")) {
        survey_word(job, cs_string_of("g++%s", compiler + strcspn(compiler, "-")).text, false);
    }
}

static void survey_simulator(const survey *job, const grade_task *task) {
    survey_command(job, &task->build);
    for (size_t i = 0; i < task->test_count; i++) {
        survey_command(job, &((const grade_case *)task->tests[i].detail)->command);
    }
    for (size_t i = 0; i < task->files.count; i++) {
        survey_name(job, task->files.words[i]);
    }
    for (size_t i = 0; i < task->also.count; i++) {
        survey_name(job, task->also.words[i]);
    }
    for (size_t i = 0; i < task->provided.count; i++) {
        survey_file(job, job->assignment->folder.text, task->provided.words[i]);
    }
}

void grade_imply_packages(const grade_assignment *assignment, cs_words *packages,
                          cs_words *unknown) {
    survey job = {assignment, packages, unknown};
    bool has_simulator = false;
    cs_error ignored;
    for (const grade_task *task = assignment->tasks;
         task < assignment->tasks + assignment->task_count; task++) {
        if (task->kind == &grade_simulator_kind) {
            has_simulator = true;
            survey_simulator(&job, task);
        } else if (task->kind == &grade_kernel_kind) {
            survey_kernel(&job, task);
        }
    }
    if (has_simulator && *assignment->solution.text) {
        (void)grade_walk(assignment->solution.text, survey_solution, &job, &ignored);
    }
}
