#include "grade/assignment_warnings.h"

#include "grade/tasks/simulator_case.h"

#include <strings.h>

/* As in configs/assignments/quiz. */
static const char public_secret[] = "choose your own, and keep it from the class";

void grade_warn_of_secret(const grade_assignment *assignment, cs_text *out) {
    if (strcasecmp(assignment->secret, public_secret) == 0) {
        cs_text_add(out, "the secret is the example's, so any student can work out the keys; "
                         "choose your own before the sheets go out\n");
    }
}

static const char *compiler_of(const grade_task *task) {
    const cs_node *compiler = cs_node_get(task->node, "compiler");
    return compiler ? cs_base_name(compiler->text) : "";
}

void grade_warn_of_compilers(const grade_assignment *assignment, cs_text *out) {
    for (size_t i = 0; i < assignment->task_count; i++) {
        const char *name = compiler_of(&assignment->tasks[i]);
        if (*name && !strstr(name, "clang") && !strstr(name, "nvcc")) {
            cs_text_printf(out,
                           "%s: gcc does not record local arrays, so a kernel that copies its "
                           "input into one can earn full marks; use 'compiler: clang'\n",
                           assignment->tasks[i].name);
        }
    }
}

/* A package whose name has `stem` in it brings the tool. */
static const struct {
    const char *tool, *suffix, *package, *stem;
} usual_tools[] = {
    {"python3", ".py", "python3", "python3"},
    {"python", NULL, "python-is-python3", "python-is-python3"},
    {"g++", ".cpp", "g++", "g++"},
    {"c++", ".cc", "g++", "g++"},
    {"clang", NULL, "clang", "clang"},
    {"clang++", NULL, "clang", "clang"},
    {"nvcc", NULL, "nvidia-cuda-toolkit", "cuda"},
    {"javac", ".java", "default-jdk", "jdk"},
    {"java", NULL, "default-jdk", "jdk"},
    {"rustc", ".rs", "rustc", "rust"},
    {"cargo", NULL, "cargo", "cargo"},
    {"go", ".go", "golang", "golang"},
    {"node", ".js", "nodejs", "nodejs"},
    {"ruby", ".rb", "ruby", "ruby"},
};

typedef struct {
    const grade_assignment *assignment;
    cs_text *out;
} survey;

static bool installs(const grade_assignment *assignment, const char *stem) {
    bool found = false;
    for (size_t i = 0; i < assignment->packages.count; i++) {
        const char *package = assignment->packages.words[i];
        found |=
            strstr(package, stem) || (!strcmp(stem, "g++") && !strcmp(package, "build-essential"));
    }
    for (size_t i = 0; i < assignment->task_count; i++) {
        const char *compiler = compiler_of(&assignment->tasks[i]);
        found |= cs_starts_with(compiler, "clang") && cs_starts_with(stem, "clang");
    }
    return found;
}

static void need(const survey *job, const char *package, const char *stem) {
    cs_string line =
        cs_string_of("the bundle does not install %s, which a task seems to need; add it, or ",
                     cs_excerpt_string(package).text);
    if (!installs(job->assignment, stem) && !strstr(cs_text_string(job->out), line.text)) {
        cs_text_printf(job->out, "%sthe package that has it, to 'packages'\n", line.text);
    }
}

/* Any word may name a usual tool, as in sh -c. A command's first word is a tool in any case. */
static void survey_word(const survey *job, const char *word, bool is_program) {
    static const char *const in_every_image[] = {"sh",   "bash", "env",     "gcc",   "cc",  "make",
                                                 "awk",  "sed",  "grep",    "perl",  "cat", "cp",
                                                 "true", "tar",  "timeout", "chmod", NULL};
    const char *name = *word == '/' ? strrchr(word, '/') + 1 : word;
    for (size_t i = 0; i < CS_COUNT_OF(usual_tools); i++) {
        if (strcmp(name, usual_tools[i].tool) == 0) {
            need(job, usual_tools[i].package, usual_tools[i].stem);
            return;
        }
    }
    if (is_program && *name && !strchr(name, '/') && cs_word_index(name, in_every_image) < 0) {
        need(job, name, name);
    }
}

static void survey_command(const survey *job, const cs_words *command) {
    for (size_t i = 0; i < command->count; i++) {
        for (const char *at = command->words[i]; *(at += strspn(at, " ;&|"));) {
            size_t length = strcspn(at, " ;&|");
            survey_word(job, cs_excerpt_of(at, length).text, at == command->words[0]);
            at += length;
        }
    }
}

/* A makefile, or a script's first line, may be all that names its language's tool. */
static void survey_files(const survey *job, const cs_words *files) {
    for (size_t file = 0; file < files->count; file++) {
        for (size_t i = 0; i < CS_COUNT_OF(usual_tools); i++) {
            if (usual_tools[i].suffix && cs_ends_with(files->words[file], usual_tools[i].suffix)) {
                need(job, usual_tools[i].package, usual_tools[i].stem);
            }
        }
    }
}

void grade_warn_of_packages(const grade_assignment *assignment, cs_text *out) {
    survey job = {assignment, out};
    for (const grade_test *test = assignment->tests;
         test < assignment->tests + assignment->test_count; test++) {
        const grade_task *task = test->task;
        survey_word(&job, compiler_of(task), true);
        if (task->kind == &grade_simulator_kind) {
            survey_command(&job, &task->build);
            survey_command(&job, &((const grade_case *)test->detail)->command);
            survey_files(&job, &task->files);
            survey_files(&job, &task->provided);
        }
    }
}
