#include "grade/sandbox/sandbox.h"

#include "base/file.h"
#include "grade/sandbox/isolation.h"
#include "grade/sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

enum { OUTPUT, ERRORS, REPORT, PIPES, REPORT_FD = 3, MOST_INHERITED = 1024 };

/* What a new process says if it cannot become the program. */
typedef struct {
    int failure; /* errno of exec; 0 if the sandbox itself failed */
    cs_error error;
} report;

static bool hand_over(const grade_sandbox *sandbox, const char *path, cs_error *error) {
    return !sandbox->user || lchown(path, sandbox->user, sandbox->user) == 0 ||
           cs_fail_errno(error, path, errno);
}

static bool lay_out(const grade_sandbox *sandbox, cs_error *error) {
    const char *root = sandbox->root.text;
    return grade_make_folder(root, 0700, error) &&
           (!sandbox->user || (chown(root, 0, sandbox->user) == 0 && chmod(root, 0710) == 0) ||
            cs_fail_errno(error, root, errno)) &&
           grade_make_folder(sandbox->work.text, 0700, error) &&
           hand_over(sandbox, sandbox->work.text, error);
}

static grade_path kept_folder(const grade_sandbox *sandbox) {
    return grade_join(sandbox->top.text, "kept");
}

bool grade_sandbox_open(grade_sandbox *sandbox, const grade_hidden_paths *hidden, cs_error *error) {
    /* Under root, their own users keep sandboxes from one another. */
    bool is_within = geteuid() != 0 && *hidden->scratch.text;
    grade_path pattern =
        grade_join(is_within ? hidden->scratch.text : cs_scratch_folder(), "cachesim-XXXXXX");
    sandbox->hidden = hidden;
    grade_hold_signals();
    if (!grade_claim_user(sandbox, error)) {
        return false;
    }
    if (!mkdtemp(pattern.text) || !realpath(pattern.text, sandbox->top.text)) {
        *sandbox->top.text = '\0';
        return cs_fail_errno(error, cs_scratch_folder(), errno);
    }
    const char *top = sandbox->top.text;
    sandbox->root = grade_join(top, "box");
    sandbox->work = grade_join(sandbox->root.text, "work");
    if (sandbox->user && (chown(top, 0, sandbox->user) != 0 || chmod(top, 0710) != 0)) {
        if (!hidden->is_lenient) {
            return CS_FAIL(error,
                           "there can be no user %u here for students' programs: %s\n  Give "
                           "--uncontained to run them as root",
                           sandbox->user, strerror(errno));
        }
        close(sandbox->claim);
        sandbox->user = 0;
    }
    return lay_out(sandbox, error);
}

void grade_sandbox_close(grade_sandbox *sandbox) {
    if (*sandbox->top.text) {
        cs_remove_tree(sandbox->top.text);
    }
    if (sandbox->user) {
        close(sandbox->claim);
    }
    if (sandbox->hidden) {
        grade_release_signals();
    }
    *sandbox = (grade_sandbox){0};
}

static bool create(const char *path, const cs_text *contents, mode_t mode, cs_error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool ok = ((fd >= 0 && fchmod(fd, mode) == 0) || cs_fail_errno(error, path, errno)) &&
              cs_write_all(fd, contents->bytes, contents->length, path, error);
    close(fd);
    return ok;
}

bool grade_sandbox_put(const grade_sandbox *sandbox, const char *name, const cs_text *contents,
                       cs_error *error) {
    grade_path path = grade_join(sandbox->work.text, name);
    bool ok = *path.text || cs_fail_errno(error, name, ENAMETOOLONG);
    GRADE_EACH_PARENT (path, sandbox->work.text) {
        ok =
            ok && grade_make_folder(path.text, 0755, error) && hand_over(sandbox, path.text, error);
    }
    return ok && create(path.text, contents, 0755, error) && hand_over(sandbox, path.text, error);
}

/* It is ours from then on, so that no run can change it for the next. */
bool grade_sandbox_keep(const grade_sandbox *sandbox, cs_error *error) {
    grade_path kept = kept_folder(sandbox);
    struct stat status;
    cs_remove_tree(kept.text);
    chmod(sandbox->root.text, 0710);
    if (lstat(sandbox->work.text, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return true; /* a build has done away with its own folder */
    }
    return (chmod(sandbox->work.text, 0700) == 0 && rename(sandbox->work.text, kept.text) == 0 &&
            (!sandbox->user || chown(kept.text, 0, 0) == 0)) ||
           cs_fail_errno(error, kept.text, errno);
}

void grade_sandbox_clear(const grade_sandbox *sandbox) {
    cs_remove_tree(sandbox->root.text);
    grade_remove_strays(grade_stray_owner(sandbox));
}

/* The submission may have a file or a link where the assignment has a file or a folder. */
static bool put_in_place(const grade_sandbox *sandbox, const grade_file *file, cs_error *error) {
    grade_path path = grade_join(sandbox->work.text, file->name.text);
    GRADE_EACH_PARENT (path, sandbox->work.text) {
        unlink(path.text);
    }
    cs_remove_tree(path.text);
    return grade_sandbox_put(sandbox, file->name.text, &file->contents, error);
}

static bool start_afresh(const grade_sandbox *sandbox, const grade_job *job, cs_error *error) {
    grade_sandbox_clear(sandbox);
    bool ok = lay_out(sandbox, error) &&
              grade_copy_tree(kept_folder(sandbox).text, sandbox->work.text, sandbox->user, error);
    for (size_t i = 0; ok && i < job->file_count; i++) {
        ok = put_in_place(sandbox, &job->files[i], error);
    }
    return ok;
}

static void become_program(const grade_sandbox *sandbox, const grade_job *job, int input,
                           int pipes[PIPES][2]) {
    report told = {0};
    dup2(input, STDIN_FILENO);
    dup2(pipes[OUTPUT][1], STDOUT_FILENO);
    dup2(pipes[ERRORS][1], STDERR_FILENO);
    dup2(pipes[REPORT][1], REPORT_FD);
    fcntl(REPORT_FD, F_SETFD, FD_CLOEXEC);
    for (int fd = REPORT_FD + 1; fd < MOST_INHERITED; fd++) {
        close(fd);
    }
    for (int number = 1; number < NSIG; number++) {
        (void)signal(number, SIG_DFL);
    }
    if (grade_isolate(sandbox, &job->limits, &told.error)) {
        if (job->function) {
            close(REPORT_FD);
            _exit(job->function(job->command));
        }
        execvp(job->command->words[0], job->command->words);
        told.failure = errno;
    }
    _exit(write(REPORT_FD, &told, sizeof told) > 0 ? 127 : 126);
}

static int open_input(const grade_sandbox *sandbox, const grade_job *job, cs_error *error) {
    grade_path path = grade_join(sandbox->root.text, GRADE_INPUT);
    if (!start_afresh(sandbox, job, error) ||
        !create(path.text, job->input ? job->input : &(cs_text){0}, 0444, error)) {
        return -1;
    }
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        cs_fail_errno(error, path.text, errno);
    }
    return fd;
}

static bool follow(const grade_sandbox *sandbox, const grade_limits *limits, pid_t child,
                   int pipes[PIPES][2], grade_outcome *outcome, cs_error *error) {
    report told;
    if (read(pipes[REPORT][0], &told, sizeof told) == sizeof told) {
        waitpid(child, NULL, 0);
        *outcome = (grade_outcome){GRADE_NOT_STARTED, told.failure};
        return told.failure || CS_FAIL(error, "%s", told.error.message);
    }
    return (grade_watch(sandbox, child, (int[]){pipes[OUTPUT][0], pipes[ERRORS][0]}, limits,
                        outcome) ||
            CS_FAIL(error, "interrupted")) &&
           (!(outcome->output.failed || outcome->errors.failed) || CS_OUT_OF_MEMORY(error));
}

bool grade_sandbox_run(const grade_sandbox *sandbox, const grade_job *job, grade_outcome *outcome,
                       cs_error *error) {
    *outcome = (grade_outcome){GRADE_EXITED};
    if (sandbox->deadline && cs_host_seconds() > *sandbox->deadline) {
        outcome->ending = GRADE_PAST_DEADLINE;
        return true;
    }
    int pipes[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    int input =
        !job->command->failed || CS_OUT_OF_MEMORY(error) ? open_input(sandbox, job, error) : -1;
    bool ok = input >= 0;
    for (unsigned i = 0; ok && i < PIPES; i++) {
        /* A program may open /dev/stdout, which needs the pipe to be its own. */
        ok = (pipe(pipes[i]) == 0 &&
              (!sandbox->user || fchown(pipes[i][1], sandbox->user, sandbox->user) == 0)) ||
             cs_fail_errno(error, "pipe", errno);
    }
    grade_limits limits = job->limits;
    limits.disk += grade_folder_bytes(sandbox->root.text);
    pid_t child = ok ? fork() : -1;
    if (child == 0) {
        become_program(sandbox, job, input, pipes);
    }
    ok = ok && (child > 0 || cs_fail_errno(error, "fork", errno));
    for (unsigned i = 0; i < PIPES; i++) {
        close(pipes[i][1]);
    }
    ok = ok && follow(sandbox, &limits, child, pipes, outcome, error);
    for (unsigned i = 0; i < PIPES; i++) {
        close(pipes[i][0]);
    }
    close(input);
    return ok;
}

void grade_outcome_free(grade_outcome *outcome) {
    cs_text_free(&outcome->output);
    cs_text_free(&outcome->errors);
}
