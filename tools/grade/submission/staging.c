#include "grade/submission/staging.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* The janitor is born with every signal blocked, so that none meant for our group can end it. */
static void hire_janitor(grade_staging *staging) {
    int ends[2];
    if (pipe(ends) != 0) {
        return;
    }
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    pid_t child = fork();
    if (child == 0) {
        char byte;
        close(ends[1]);
        if (read(ends[0], &byte, 1) == 0) {
            cs_remove_tree(staging->folder.text);
        }
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[0]);
    if (child < 0) {
        close(ends[1]);
        return;
    }
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    staging->janitor = child;
    staging->lifeline = ends[1];
}

bool grade_staging_open(grade_staging *staging, const grade_staging *outer, cs_error *error) {
    if (*staging->folder.text) {
        return true;
    }
    bool is_inner = outer && *outer->folder.text;
    grade_path folder =
        grade_join(is_inner ? outer->folder.text : cs_scratch_folder(), "cachesim-XXXXXX");
    if (!mkdtemp(folder.text)) {
        return cs_fail_errno(error, cs_scratch_folder(), errno);
    }
    staging->folder = folder;
    if (!is_inner) {
        hire_janitor(staging);
    }
    return true;
}

void grade_staging_close(grade_staging *staging) {
    if (*staging->folder.text) {
        cs_remove_tree(staging->folder.text);
    }
    if (staging->janitor) {
        kill(staging->janitor, SIGKILL);
        cs_process_wait(staging->janitor);
        close(staging->lifeline);
    }
    *staging->folder.text = '\0';
    staging->janitor = 0;
}
