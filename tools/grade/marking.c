#include "grade/marking.h"

#include "base/file.h"
#include "grade/submission/find_files.h"
#include "grade/text_cleanup.h"

#include <math.h>

enum { MOST_FEEDBACK_BYTES = 400000 };

/* Tasks share a submission, and would each say the same of it. */
static void add_once(cs_text *lines, const char *note) {
    CS_EACH_LINE (line, cs_text_string(lines)) {
        if (cs_span_length(line) == strlen(note) && cs_starts_with(line.at, note)) {
            return;
        }
    }
    cs_text_printf(lines, "%s\n", note);
}

void grade_report(grade_attempt *attempt, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (attempt->file_notes) {
        add_once(attempt->file_notes, cs_string_vof(format, arguments).text);
    }
    va_end(arguments);
}

void grade_report_match(grade_attempt *attempt, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (attempt->matches) {
        add_once(attempt->matches, cs_string_vof(format, arguments).text);
    }
    va_end(arguments);
}

void grade_report_trouble(grade_attempt *attempt, const char *trouble) {
    if (attempt->troubles) {
        add_once(attempt->troubles, cs_string_of("%s: %s", attempt->task->name, trouble).text);
    }
}

static bool begin(grade_attempt *attempt, cs_error *error) {
    const grade_kind *kind = attempt->task->kind;
    grade_find_files(attempt);
    if (attempt->is_withheld && attempt->listing->failure.code) {
        *error = attempt->listing->failure;
        return false;
    }
    return (!kind->check_tools || kind->check_tools(attempt->task, error)) &&
           (attempt->obstacle.length || kind->begin(attempt, error));
}

void grade_end_attempt(grade_attempt *attempt) {
    free(attempt->found.items);
    grade_file_listing_free(&attempt->own_listing);
    grade_sandbox_close(&attempt->sandbox);
    grade_answers_free(&attempt->answers);
    cs_text_free(&attempt->obstacle);
}

/* To hundredths, but never up to full marks. */
static double score_of(const grade_test *test, double share) {
    double score = round(share * test->points * 100) / 100;
    return share >= 1 ? test->points : score < test->points ? score : fmax(test->points - 0.01, 0);
}

static bool mark_test(grade_attempt *attempt, const grade_test *test, grade_mark *mark,
                      cs_error *error) {
    bool was_blocked = attempt->obstacle.length;
    if (!was_blocked && !attempt->task->kind->mark(attempt, test, mark, error)) {
        return false;
    }
    if (test->hidden && !was_blocked) {
        cs_text_truncate(&attempt->obstacle, 0);
        cs_text_truncate(&mark->feedback, 0);
        cs_text_add(&mark->feedback, mark->share < 1 ? "This case is hidden.\n" : "");
    } else if (attempt->obstacle.length) {
        const char *why = attempt->obstacle.bytes;
        cs_text_append(&mark->feedback, why,
                       attempt->is_explained ? strcspn(why, "\n") + 1 : strlen(why));
        mark->is_suspect = attempt->is_suspect;
        mark->has_obstacle = !attempt->is_explained;
        attempt->is_explained = true;
    }
    mark->score = score_of(test, mark->share);
    return !mark->feedback.failed || CS_OUT_OF_MEMORY(error);
}

static bool blame_solution(const grade_test *test, const grade_mark *mark, bool is_watched,
                           cs_error *error) {
    enum { ROOM = 700 }; /* that an error has left */
    const char *why = is_watched ? "" : cs_text_string(&mark->feedback);
    size_t length = cs_min(strlen(why), ROOM);
    while (why[length] && length && why[length - 1] != '\n') {
        length--;
    }
    return CS_BLAME(test->node, error, "the assignment's own solution fails '%s'%s%.*s%s",
                    test->name, is_watched ? "" : ":\n", (int)length, why,
                    why[length] ? "... To see the rest, mark solution/ as a submission" : "");
}

/* Marks one test of the solution, with its feedback even if it is hidden. */
static bool try_test(grade_attempt *attempt, const grade_test *test, bool is_watched,
                     cs_error *error) {
    grade_test shown = *test;
    grade_mark mark = {0};
    shown.hidden = false;
    bool ok = mark_test(attempt, &shown, &mark, error) &&
              (mark.share >= 1 || blame_solution(test, &mark, is_watched, error));
    cs_text_free(&mark.feedback);
    return ok;
}

/* Tries the solution on one test of a task or, if `only` is NULL, on all that are fixed. */
static bool try_task(const grade_task *task, const grade_test *only,
                     const grade_hidden_paths *hidden, bool is_watched, cs_error *error) {
    cs_auto_text remarks = {0};
    grade_submission solution = {task->assignment->solution.text, .hidden = hidden,
                                 .wants_feedback = !is_watched};
    grade_attempt attempt = {task, &solution, .remarks = &remarks};
    bool ok = begin(&attempt, error);
    for (const grade_test *test = task->tests; ok && test < task->tests + task->test_count;
         test++) {
        if (only ? test == only : !cs_node_get(test->node, "draw")) {
            ok = try_test(&attempt, test, is_watched, error);
        }
    }
    grade_end_attempt(&attempt);
    return ok;
}

bool grade_try_solution(const grade_assignment *assignment, const grade_hidden_paths *hidden,
                        cs_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && *assignment->solution.text && i < assignment->task_count; i++) {
        ok = try_task(&assignment->tasks[i], NULL, hidden, false, error);
    }
    return ok;
}

/* A driver that does not compile, or a wrong pattern, looks just like a student's mistake. */
static bool clear_suspicion(const grade_results *results, const grade_submission *submission,
                            cs_error *error) {
    const grade_assignment *assignment = results->assignment;
    const grade_task *cleared = NULL;
    if (!*assignment->solution.text || submission->hidden->is_proven ||
        cs_is_same_file(assignment->solution.text, submission->path)) {
        return true;
    }
    for (size_t i = 0; i < assignment->test_count; i++) {
        const grade_test *test = &assignment->tests[i];
        if (results->marks[i].is_suspect && test->task != cleared) {
            cleared = test->task;
            if (!try_task(cleared, test, submission->hidden, submission->is_watched, error)) {
                return false;
            }
        }
    }
    return true;
}

static void remark_on_strays(const grade_attempt *attempt) {
    const grade_answers *answers = &attempt->answers;
    size_t listed = 0;
    for (size_t i = 0; !attempt->obstacle.length && i < answers->count; i++) {
        if (!answers->entries[i].used && listed++ < GRADE_MOST_LISTED) {
            cs_text_printf(attempt->remarks, "%s:%u: nothing asks for '%s'\n",
                           attempt->task->files.words[0], answers->entries[i].line,
                           cs_excerpt_string(answers->entries[i].key).text);
        }
    }
}

static void clean(cs_text *text, size_t room) {
    cs_text kept = {.failed = text->failed};
    grade_add_clean(&kept, cs_text_string(text), text->length, room);
    cs_text_add(&kept, text->length > room ? "...\n" : "");
    cs_text_free(text);
    *text = kept;
}

static void add_up(grade_results *results) {
    size_t count = results->assignment->test_count;
    results->is_full = true;
    for (grade_mark *mark = results->marks; mark < results->marks + count; mark++) {
        results->score += mark->score;
        results->is_full &= mark->share >= 1;
        clean(&mark->feedback, MOST_FEEDBACK_BYTES / count);
    }
    clean(&results->file_notes, MOST_FEEDBACK_BYTES / GRADE_MOST_TASKS);
    clean(&results->matches, MOST_FEEDBACK_BYTES / GRADE_MOST_TASKS);
    cs_text remarks = {.failed = results->remarks.failed};
    cs_text_printf(&remarks, "%s%s%s", cs_text_string(&results->matches),
                   cs_text_string(&results->file_notes), cs_text_string(&results->remarks));
    cs_text_free(&results->remarks);
    results->remarks = remarks;
    clean(&results->remarks, MOST_FEEDBACK_BYTES / GRADE_MOST_TASKS);
}

static const grade_mark *marks_of(const grade_results *results, const grade_task *task) {
    return results->marks + (task->tests - results->assignment->tests);
}

static bool is_full(const grade_results *results, const grade_task *task) {
    bool is_full = true;
    for (size_t i = 0; i < task->test_count; i++) {
        is_full &= marks_of(results, task)[i].share >= 1;
    }
    return is_full;
}

/* Hidden cases run last of all, so that a program cannot keep one and print it later. */
static bool mark_listed(const grade_assignment *assignment, const grade_submission *submission,
                        grade_results *results, cs_error *error) {
    grade_attempt *attempts = calloc(assignment->task_count, sizeof *attempts);
    double deadline = submission->seconds > 0 ? cs_host_seconds() + submission->seconds : 0;
    bool ok = attempts || CS_OUT_OF_MEMORY(error);
    results->assignment = assignment;
    for (size_t i = 0; ok && i < assignment->task_count; i++) {
        attempts[i] = (grade_attempt){&assignment->tasks[i],
                                      submission,
                                      .remarks = &results->remarks,
                                      .file_notes = &results->file_notes,
                                      .matches = &results->matches,
                                      .troubles = &results->troubles,
                                      .sandbox.deadline = deadline > 0 ? &deadline : NULL};
        ok = begin(&attempts[i], error);
    }
    for (unsigned hidden = 0; hidden < 2; hidden++) {
        for (size_t i = 0; ok && i < assignment->test_count; i++) {
            const grade_test *test = &assignment->tests[i];
            ok = test->hidden != hidden || mark_test(&attempts[test->task - assignment->tasks],
                                                     test, &results->marks[i], error);
        }
    }
    for (size_t i = 0; attempts && i < assignment->task_count; i++) {
        results->is_gradable |= !attempts[i].obstacle.length;
        bool is_doubtful = attempts[i].is_doubtful || submission->listing->is_incomplete;
        results->is_withheld[i] =
            attempts[i].is_withheld || (is_doubtful && !is_full(results, &assignment->tasks[i]));
        remark_on_strays(&attempts[i]);
        grade_end_attempt(&attempts[i]);
    }
    free(attempts);
    add_up(results);
    return ok && clear_suspicion(results, submission, error);
}

bool grade_mark_submission(const grade_assignment *assignment, const grade_submission *submission,
                           grade_results *results, cs_error *error) {
    grade_file_listing listing = {assignment};
    grade_submission listed = *submission;
    if (!listed.listing) {
        grade_list_path(&listing, submission->path);
        listed.listing = &listing;
    }
    bool ok = mark_listed(assignment, &listed, results, error);
    grade_file_listing_free(&listing);
    return ok;
}

void grade_results_free(grade_results *results) {
    for (size_t i = 0; i < GRADE_MOST_TESTS; i++) {
        cs_text_free(&results->marks[i].feedback);
    }
    cs_text_free(&results->remarks);
    cs_text_free(&results->file_notes);
    cs_text_free(&results->matches);
    cs_text_free(&results->troubles);
}

double grade_task_score(const grade_results *results, const grade_task *task) {
    double score = 0;
    for (size_t i = 0; i < task->test_count; i++) {
        score += marks_of(results, task)[i].score;
    }
    return score;
}
