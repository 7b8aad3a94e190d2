#include "grade/submission/copy_files.h"

#include "grade/submission/find_files.h"

#include <errno.h>

enum { MOST_FILES = 1000, MOST_BYTES = 32 << 20 };

typedef struct {
    grade_attempt *attempt;
    size_t files, bytes;
    bool is_our_fault;
} copying;

static bool copy_in(copying *job, const grade_listed_file *file, const char *name,
                    cs_error *error) {
    cs_auto_text contents = {0};
    bool ok = grade_read_handed_in(job->attempt, file, MOST_BYTES, &contents, error);
    job->bytes += contents.length;
    if (ok && (++job->files > MOST_FILES || job->bytes > MOST_BYTES)) {
        ok = CS_FAIL(error, "there are more than the limit of 1,000 files or 32 MiB");
    }
    if (ok && !grade_sandbox_put(&job->attempt->sandbox, name, &contents, error)) {
        job->is_our_fault = errno != ENAMETOOLONG && errno != EEXIST;
        ok = false;
    }
    return ok;
}

/* What is there already is the lecturer's, or was asked for. */
static bool copy_if_allowed(copying *job, const grade_listed_file *file, cs_error *error) {
    grade_attempt *attempt = job->attempt;
    const char *name = grade_name_as_extra(attempt->task, attempt->folder, file);
    bool is_earlier = true;
    for (size_t i = 0; i < attempt->found.count; i++) {
        name = attempt->found.items[i] == file ? NULL : name;
        is_earlier &= file->time < attempt->found.items[i]->time;
    }
    if (!name || access(grade_join(attempt->sandbox.work.text, name).text, F_OK) == 0) {
        return true;
    }
    if (is_earlier) {
        grade_report(attempt, "'%s' was used, though it is from an earlier upload",
                     cs_excerpt_string(file->name).text);
    }
    return copy_in(job, file, name, error);
}

static bool provide(grade_attempt *attempt, const char *name, cs_error *error) {
    cs_auto_text contents = {0};
    return cs_text_read_file(&contents,
                             grade_join(attempt->task->assignment->folder.text, name).text,
                             MOST_BYTES, error) &&
           grade_sandbox_put(&attempt->sandbox, name, &contents, error);
}

bool grade_copy_files(grade_attempt *attempt, cs_error *error) {
    const grade_task *task = attempt->task;
    for (size_t i = 0; i < task->provided.count; i++) {
        if (!provide(attempt, task->provided.words[i], error)) {
            return false;
        }
    }
    copying job = {attempt};
    bool ok = true;
    for (size_t i = 0; ok && i < task->files.count; i++) {
        ok = copy_in(&job, attempt->found.items[i], task->files.words[i], error);
    }
    for (size_t i = 0; ok && i < attempt->listing->files.count; i++) {
        ok = copy_if_allowed(&job, &attempt->listing->files.items[i], error);
    }
    if (!ok && !job.is_our_fault) {
        cs_text_printf(&attempt->obstacle, "The submission cannot be used: %s\n", error->message);
        grade_report(attempt, "%s", error->message);
    }
    return !job.is_our_fault;
}
