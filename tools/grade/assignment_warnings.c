#include "grade/assignment_warnings.h"

#include "grade/platforms/packages.h"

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
        const cs_node *stack = cs_node_get(assignment->tasks[i].node, "stack");
        if (stack && strcmp(stack->text, "ignored") == 0) {
            cs_text_printf(
                out,
                "%s: the stack is ignored, so a kernel that copies its input into a local "
                "array can earn full marks; give the bytes that are free, as in 'stack: 192'\n",
                assignment->tasks[i].name);
        }
    }
}

void grade_warn_of_packages(const grade_assignment *assignment, cs_text *out) {
    cs_auto_words packages = {0};
    cs_auto_words unknown = {0};
    grade_imply_packages(assignment, &packages, &unknown);
    for (size_t i = 0; i < packages.count; i++) {
        cs_text_printf(out, "%s%s%s", i ? ", " : "for its tasks, the bundle installs ",
                       packages.words[i], i + 1 < packages.count ? "" : "\n");
    }
    for (size_t i = 0; i < unknown.count; i++) {
        cs_text_printf(out,
                       "the bundle does not install %s, which a task seems to need; add it, or the "
                       "package that has it, to 'packages'\n",
                       cs_excerpt_string(unknown.words[i]).text);
    }
}
