#include "grade/sandbox/hidden_paths.h"

#include "base/file.h"
#include "cli/console.h"
#include "grade/sandbox/isolation.h"

#include <sys/statvfs.h>

grade_path grade_own_path(void) {
    return grade_resolve("/proc/self/exe");
}

void grade_keep_secret(grade_hidden_paths *hidden, const char *path) {
    grade_path real = grade_resolve(path);
    if (*real.text && !cs_words_have(&hidden->secrets, real.text)) {
        cs_words_add(&hidden->secrets, real.text);
    }
}

static void keep_installation_secret(grade_hidden_paths *hidden, const char *programs) {
    static const char *const parts[] = {"cachesim", ".libs/libcachesim.so",
                                        "cachesim-source.tar.gz", "../lib/libcachesim.so",
                                        "../share/cachesim"};
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++) {
        grade_path path = grade_join(programs, parts[i]);
        if (i > 0 || !grade_is_folder(path.text)) {
            grade_keep_secret(hidden, path.text);
        }
    }
}

static int report_confinement(const cs_words *command) {
    (void)command;
    struct statvfs disk;
    return cs_is_same_file("..", GRADE_BOX) && statvfs("/", &disk) == 0 && disk.f_flag & ST_RDONLY;
}

static bool try_out(grade_hidden_paths *hidden, cs_error *error) {
    grade_sandbox sandbox = {0};
    grade_outcome outcome = {0};
    grade_job job = {&(cs_words){0}, report_confinement, .limits = {1, 60, UINT64_MAX, 0, 0, 1}};
    bool ok = grade_sandbox_open(&sandbox, hidden, error) &&
              grade_sandbox_run(&sandbox, &job, &outcome, error);
    hidden->has_own_tmp = ok && outcome.code == 1;
    grade_outcome_free(&outcome);
    grade_sandbox_close(&sandbox);
    return ok;
}

bool grade_find_hidden_paths(grade_hidden_paths *hidden, const grade_assignment *assignment,
                             const char *results, cs_error *error) {
    if (!assignment->runs_code) {
        return true;
    }
    cs_auto_text path = {0};
    cs_text_add(&path, getenv("PATH") ? getenv("PATH") : "");
    grade_keep_secret(hidden, assignment->path);
    grade_keep_secret(hidden, assignment->folder.text);
    grade_keep_secret(hidden, assignment->solution.text);
    grade_keep_secret(hidden, grade_own_path().text);
    keep_installation_secret(hidden, grade_folder_of(grade_own_path().text).text);
    for (char *rest = path.bytes; rest;) {
        keep_installation_secret(hidden, strsep(&rest, ":"));
    }
    hidden->results = grade_resolve(results ? grade_folder_of(results).text : NULL);
    bool ok = !(path.failed || hidden->secrets.failed) || CS_OUT_OF_MEMORY(error);
    if (!ok || try_out(hidden, error)) {
        return ok;
    }
    /* An ordinary user has no other remedy, and Moodle's and Autolab's jails run us as one. */
    cs_error first = *error;
    hidden->is_lenient = geteuid() != 0;
    if (!hidden->is_lenient || !try_out(hidden, error)) {
        return false;
    }
    cli_note("%.*s; they run with all of your rights", (int)strcspn(first.message, "\n") - 1,
             first.message);
    return true;
}
