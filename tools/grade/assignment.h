/* An assignment, checked and with its right answers worked out: cachesim-assignment(5). */
#pragma once

#include "grade/sandbox/sandbox.h"
#include "grade/yaml_fields.h"

enum { GRADE_VERSION = 1, GRADE_MOST_TASKS = 32, GRADE_MOST_TESTS = 200 };

typedef struct grade_assignment grade_assignment;
typedef struct grade_task grade_task;
typedef struct grade_attempt grade_attempt;
typedef struct grade_mark grade_mark;

/* A question, or a case that a program runs. */
typedef struct {
    const grade_task *task;
    const cs_node *node;
    size_t number; /* in its task, from 1 */
    char name[160];
    double points;
    bool hidden, ranked, more_is_better;
    void *detail; /* its kind's */
} grade_test;

/* The hooks that mark are false only for a fault that is not the student's. */
typedef struct {
    const char *name;
    const char *list; /* the key of its tests */
    bool runs_code;
    size_t detail_bytes;
    bool (*read_task)(grade_task *task, cs_error *error);
    bool (*read_test)(grade_test *test, cs_error *error);
    void (*free_detail)(void *detail);
    bool (*check_tools)(const grade_task *task, cs_error *error); /* may be NULL */
    bool (*begin)(grade_attempt *attempt, cs_error *error);
    bool (*mark)(grade_attempt *attempt, const grade_test *test, grade_mark *mark, cs_error *error);
} grade_kind;

extern const grade_kind grade_answers_kind, grade_simulator_kind, grade_kernel_kind;

struct grade_task {
    const grade_assignment *assignment;
    const grade_kind *kind;
    const cs_node *node;
    char name[64];
    cs_words files, also; /* that a student must hand in, and patterns for those that they may */
    cs_words provided, build;
    const char *folder; /* a pattern for the one that has the work, among several; or NULL */
    grade_limits limits;
    unsigned feedback;
    grade_test *tests;
    size_t test_count;
};

/* Start it as {0}. */
struct grade_assignment {
    cs_node *root;
    const char *path;
    grade_path folder;
    bool is_piped;       /* so that its folder has none of its files */
    grade_path solution; /* empty if there is none */
    char name[128], secret[256];
    double seconds; /* for a whole submission; 0 if it does not say */
    cs_words packages;
    bool runs_code, is_personal;
    grade_task tasks[GRADE_MOST_TASKS];
    grade_test tests[GRADE_MOST_TESTS];
    size_t task_count, test_count;
    double points;
};

/* `path` is the file, or the folder of an assignment.yaml. NULL on failure. */
grade_assignment *grade_load(const char *path, cs_error *error);
void grade_assignment_free(grade_assignment *assignment);

/* Fails unless `name` is a file in the assignment's folder, so that bundles can hold it. */
bool grade_check_own_file(const grade_task *task, const cs_node *node, const char *name,
                          cs_error *error);

/* The map that gives a case its value of `key`: its own, or else its task's. */
static inline const cs_node *grade_holder(const grade_test *test, const char *key) {
    return cs_node_get(test->node, key) ? test->node : test->task->node;
}
