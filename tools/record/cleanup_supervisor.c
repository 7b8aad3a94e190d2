#include "record/cleanup_supervisor.h"

#include "record/child_process.h"

#include <dirent.h>
#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FRONT_ENDED = SIGUSR1 };

static _Noreturn void end_like(int status) {
    if (WIFSIGNALED(status)) {
        sigset_t none;
        sigemptyset(&none);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* it would replace the worker's */
        (void)signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_SETMASK, &none, NULL);
        (void)raise(WTERMSIG(status));
    }
    _exit(cs_process_exit_status(status));
}

/* Passes signals on until the child ends, and gives its status. True if there were any. */
static bool relay_signals(pid_t child, const sigset_t *awaited, int *status) {
    bool interrupted = false;
    for (pid_t ended; (ended = waitpid(-1, status, WNOHANG)) != child;) {
        siginfo_t info;
        if (ended <= 0 && sigwaitinfo(awaited, &info) > 0 && info.si_signo != SIGCHLD) {
            interrupted = true;
            if (!child_heard_too(&info)) {
                kill(child, info.si_signo == FRONT_ENDED ? SIGKILL : info.si_signo);
            }
        }
    }
    return interrupted;
}

/* Those that die leave their own children to us, so go round until there are none. */
static void kill_descendants(void) {
    for (bool found = true; found;) {
        found = false;
        DIR *all = opendir("/proc");
        for (const struct dirent *entry; all && (entry = readdir(all));) {
            pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            siginfo_t news;
            bool is_our_child = process > 0 && waitid(P_PID, (id_t)process, &news,
                                                      WEXITED | WNOHANG | WNOWAIT) == 0;
            if (is_our_child && kill(process, SIGKILL) == 0) {
                waitpid(process, NULL, 0);
                found = true;
            }
        }
        if (all) {
            closedir(all);
        }
    }
}

/* Asks for a signal at the parent's death, which may have come already. */
static void follow_parent(pid_t parent, int number) {
    prctl(PR_SET_PDEATHSIG, number);
    if (getppid() != parent) {
        (void)raise(number);
    }
}

static _Noreturn void clean_up_after(pid_t worker, const sigset_t *awaited, cs_temp_folder *temp,
                                     const char *draft) {
    int status;
    prctl(PR_SET_NAME, "supervisor");
    setpgid(0, 0);
    /* A program that ends by itself may mean its children to live on. */
    if (relay_signals(worker, awaited, &status) || cs_process_exit_status(status) > 128) {
        kill_descendants();
    }
    if (draft) {
        unlink(draft);
    }
    cs_temp_folder_close(temp);
    end_like(status);
}

bool supervise(cs_temp_folder *temp, const char *draft, cs_error *error) {
    sigset_t awaited;
    sigset_t usual;
    child_ending_signals(&awaited);
    sigaddset(&awaited, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child can be waited for */
    sigprocmask(SIG_BLOCK, &awaited, &usual);

    pid_t front = getpid();
    pid_t child = fork();
    if (child > 0) {
        int status;
        relay_signals(child, &awaited, &status);
        end_like(status);
    }
    if (child == 0) {
        pid_t supervisor = getpid();
        sigaddset(&awaited, FRONT_ENDED);
        sigprocmask(SIG_BLOCK, &awaited, NULL);
        follow_parent(front, FRONT_ENDED);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        child = fork();
        if (child > 0) {
            clean_up_after(child, &awaited, temp, draft);
        } else if (child == 0) {
            follow_parent(supervisor, SIGKILL);
        }
    }
    bool ok = child == 0 || cs_fail_errno(error, "fork", errno);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return ok;
}
