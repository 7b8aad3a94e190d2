#include "grade/class/copy_files.h"

#include "grade/class/submissions.h"

#include <errno.h>
#include <fnmatch.h>

enum { MOST_FILES = 1000, MOST_BYTES = 32 << 20 };

typedef struct {
    grade_attempt *attempt;
    size_t files, bytes;
    bool is_our_fault;
} copying;

static bool copy_in(copying *job, const char *path, const char *name, cs_error *error) {
    cs_auto_text contents = {0};
    bool ok = cs_text_read_file(&contents, path, MOST_BYTES, error);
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

/* What is there already is the lecturer's, or was asked for. Some platforms put the assignment
 * within the submission. */
static bool copy_if_allowed(void *context, const char *path, const char *name,
                            const struct stat *status, cs_error *error) {
    (void)status;
    copying *job = context;
    const cs_words *patterns = &job->attempt->task->also;
    bool is_allowed = false;
    for (size_t i = 0; i < patterns->count; i++) {
        is_allowed |= fnmatch(patterns->words[i], name, 0) == 0;
    }
    is_allowed &= !cs_words_have(&job->attempt->found, name);
    const char *keys = job->attempt->task->assignment->folder.text;
    bool is_key =
        is_allowed && grade_lies_in(path, keys) && !grade_lies_in(job->attempt->folder.text, keys);
    return !is_allowed || is_key ||
           access(grade_join(job->attempt->sandbox.work.text, name).text, F_OK) == 0 ||
           copy_in(job, path, name, error);
}

bool grade_copy_files(grade_attempt *attempt, cs_error *error) {
    const grade_task *task = attempt->task;
    copying job = {attempt};
    bool ok = true;
    for (size_t i = 0; i < task->provided.count; i++) {
        const char *name = task->provided.words[i];
        if (!copy_in(&job, grade_join(task->assignment->folder.text, name).text, name, error)) {
            return false;
        }
    }
    job = (copying){attempt};
    for (size_t i = 0; ok && i < task->files.count; i++) {
        const char *name = task->files.words[i];
        ok = copy_in(&job, grade_handed_in(attempt, name).text, name, error);
    }
    if (ok && task->also.count && grade_is_folder(attempt->folder.text)) {
        ok = grade_walk(attempt->folder.text, copy_if_allowed, &job, error);
    }
    if (!ok) {
        cs_text_printf(&attempt->obstacle, "The submission cannot be used: %s\n", error->message);
    }
    return !job.is_our_fault;
}
